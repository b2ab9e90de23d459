// Games, queues, populations and the rest as C sees them, and what only C can get wrong. The tests in C# go on from here.

#include "expect.h"

static const char WASP[] =
    "{\"format\": 1, \"name\": \"wasp\", \"vars\": {\"pace\": {\"type\": \"float\", \"default\": 2, \"role\": \"param\"}},"
    "\"game\": {\"functions\": {\"mood\": {\"returns\": \"text\"}}, \"lists\": {\"prey\": {\"item\": {\"who\": \"entity\"}}}},"
    "\"rules\": {\"tame\": {\"never\": \"in('hunt')\"}},"
    "\"root\": {\"queries\": {\"target\": {\"from\": \"prey()\"}}, \"states\": ["
    "{\"name\": \"rest\", \"transitions\": [{\"when\": \"mood == 'cross'\", \"do\": [\"buzz(3)\", \"breed()\"], \"to\": \"hunt\"}]},"
    "{\"name\": \"hunt\", \"task\": \"sting(target.who)\"}]}}";

static BotchartPopulation population;
static BotchartCrowd wasps;
static BotchartVariable pace;

static bool read_file(void *user, BotchartFile *file) {
    file->bytes = user;
    file->size = strlen(user);
    return !strcmp(file->name, "wasp.json");
}

static void mood(const BotchartCall *call, BotchartContent *result) {
    BotchartValue value;
    OK(botchart_get(wasps, call->bot, pace, &value));
    FAILS(botchart_request_remove(population, call->entity), BOTCHART_BAD_ARGUMENT, "only an action");
    result->text = value.as.number > 2 ? "cross" : NULL;
}

static void prey(const BotchartCall *call, void *list) {
    const BotchartValue item[] = {{BOTCHART_ENTITY, {.entity = call->entity + 100}}, {BOTCHART_INT, {.integer = 1}}};
    FAILS(botchart_add_item(list, item, 1), BOTCHART_BAD_ARGUMENT, "2 fields, not 1");
    FAILS(botchart_add_item(NULL, item, 2), BOTCHART_BAD_ARGUMENT, "`list` is null");
    OK(botchart_add_item(list, item, 2));
}

static void breed(const BotchartCall *call) {
    OK(botchart_request_spawn(population, "wasp", call->entity + 1, NULL, 0));
    FAILS(botchart_free_population(population), BOTCHART_BUSY, "callback");
}

static void run_jobs(void *user, const void *jobs, size_t count) {
    FAILS(botchart_shutdown(), BOTCHART_BUSY, "callback");
    *(size_t *)user += count;
    while (count-- > 0) {
        OK(botchart_run_job(jobs, count));
    }
}

static BotchartGame make_game(void) {
    BotchartGame game;
    OK(botchart_new_game(&game));
    OK(botchart_bind(game, &(BotchartBinding){.name = "breed", .action = breed}, 1));
    OK(botchart_bind_queued_action(game, "buzz", "float", &pace));
    OK(botchart_bind_queued_task(game, "sting", NULL, NULL));
    OK(botchart_bind_function(game, "mood", "", BOTCHART_TEXT, mood, NULL));
    OK(botchart_bind_list(game, "prey", "", "who: entity, size: float", prey, NULL));
    FAILS(botchart_bind_function(game, "mood", "", 0, mood, NULL), BOTCHART_BAD_ARGUMENT, "not a type");
    FAILS(botchart_bind_function(game, "mood", "", BOTCHART_INT, NULL, NULL), BOTCHART_BAD_ARGUMENT, "null");
    FAILS(botchart_bind_list(game, "prey", "", "a: int, a: int", prey, NULL), BOTCHART_BAD_ARGUMENT, "twice");
    return game;
}

// Whatever the fields of a list are, they are taken or refused.
static void fuzz_fields(void) {
    const char *const parts[] = {"a", "b", ":", ",", " ", "int", "vec3", "a: int", ", c: text", "\xc3\xa4", "\xff"};
    BotchartGame game;
    int taken = 0;
    OK(botchart_new_game(&game));
    srand(1);
    for (int round = 0; round < 1000; round++) {
        char fields[128] = "";
        for (int count = rand() % 5; count > 0; count--) {
            strcat(fields, parts[rand() % 11]);
        }
        BotchartCode code = botchart_bind_list(game, "list", fields, fields, prey, NULL);
        EXPECT(code == BOTCHART_OK || code == BOTCHART_BAD_ARGUMENT);
        taken += code == BOTCHART_OK;
    }
    EXPECT(taken > 10 && taken < 500);
}

static void commands(BotchartBot bot) {
    BotchartCommand taken[3];
    size_t count;
    FAILS(botchart_take_commands(wasps, taken, 3, &count), BOTCHART_BAD_ARGUMENT, "botchart_take_population_commands");
    FAILS(botchart_take_population_commands(population, NULL, 3, &count), BOTCHART_BAD_ARGUMENT, "null");
    OK(botchart_take_population_commands(population, taken, 1, &count));
    EXPECT(count == 1 && taken[0].verb == BOTCHART_ACT && taken[0].user == &pace && !strcmp(taken[0].kind, "wasp"));
    EXPECT(taken[0].arg_count == 1 && taken[0].args[0].type == BOTCHART_FLOAT && taken[0].args[0].as.number == 3);
    OK(botchart_take_population_commands(population, taken, 3, &count));
    EXPECT(count == 1 && taken[0].verb == BOTCHART_START && !strcmp(taken[0].name, "sting") && taken[0].args[0].as.entity == 107);
    OK(botchart_finish_task(wasps, bot, taken[0].task, BOTCHART_TASK_SUCCESS));
    OK(botchart_take_population_commands(population, taken, 3, &count));
    EXPECT(count == 1 && taken[0].verb == BOTCHART_STOP && taken[0].status == BOTCHART_TASK_SUCCESS);
}

static void news(BotchartBot bot) {
    BotchartChange changes[2];
    BotchartFault fault;
    BotchartPlace place;
    uint64_t spawned;
    size_t count, slot;
    OK(botchart_changes(wasps, changes, 2, &count));
    EXPECT(count == 7 && changes[1].what == BOTCHART_ENTERED && changes[1].bot.id == bot.id && !strcmp(changes[1].path, "rest"));
    OK(botchart_fault(wasps, 0, &fault));
    EXPECT(fault.entity == 7 && fault.tick == 1 && !strcmp(fault.rule, "tame"));
    FAILS(botchart_fault(wasps, 1, &fault), BOTCHART_BAD_ARGUMENT, "no fault 1");
    OK(botchart_spawned(population, &spawned, 1, &count));
    OK(botchart_find_in_population(population, spawned, &place));
    OK(botchart_slot(place.crowd, place.bot, &slot));
    EXPECT(spawned == 8 && place.crowd.id == wasps.id && slot == 1 && (place.bot.id & BOTCHART_SLOT_BITS) == slot);
}

static void fields(void) {
    struct { char tag; float pace; } units[2] = {{'a', 5}, {'b', 6}};
    OK(botchart_write_fields(wasps, pace, BOTCHART_FLOAT, &units[0].pace, sizeof *units, 2));
    units[1].pace = 0;
    OK(botchart_read_fields(wasps, pace, BOTCHART_FLOAT, &units[0].pace, sizeof *units, 2));
    EXPECT(units[1].pace == 6 && units[1].tag == 'b');
    FAILS(botchart_write_fields(wasps, pace, BOTCHART_FLOAT, &units[0].pace, 1, 2), BOTCHART_BAD_ARGUMENT, "stride");
    FAILS(botchart_read_fields(wasps, pace, BOTCHART_FLOAT, &units[0].pace, sizeof *units, 1), BOTCHART_WRONG_TYPE, "slot 1");
}

int main(void) {
    BotchartMachine machine;
    BotchartBot bot;
    size_t jobs = 0;
    FAILS(botchart_load_with("bee.json", read_file, (void *)WASP, &machine), BOTCHART_BAD_MACHINE, "no such file");
    OK(botchart_load_with("wasp.json", read_file, (void *)WASP, &machine));
    OK(botchart_new_population(0, &population));
    OK(botchart_add_kind(population, "wasp", machine, make_game(), &wasps));
    OK(botchart_variable(wasps, "pace", &pace));
    OK(botchart_observe(wasps, true));
    OK(botchart_check_rules(wasps, true));
    OK(botchart_spawn(wasps, 7, &(BotchartNamed){"pace", {BOTCHART_INT, {.integer = 3}}}, 1, &bot));
    OK(botchart_tick_population_jobs(population, 0.1f, run_jobs, &jobs));
    EXPECT(jobs == 1);
    news(bot);
    commands(bot);
    fields();
    fuzz_fields();
    FAILS(botchart_free_crowd(wasps), BOTCHART_BAD_ARGUMENT, "botchart_remove_kind");
    FAILS(botchart_run_job(NULL, 0), BOTCHART_BAD_ARGUMENT, "no job");
    OK(botchart_tick_population(population, 0.1f));
    OK(botchart_shutdown());
    FAILS(botchart_observe(wasps, false), BOTCHART_STALE_HANDLE, "no such crowd");
    return 0;
}
