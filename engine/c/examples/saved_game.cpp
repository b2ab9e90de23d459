// A game that reads its own files, ends a task from outside, and saves and loads. Usage: saved_game MACHINE

#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>

#include "botchart.h"

static void check(BotchartCode code) {
    if (code != BOTCHART_OK) throw std::runtime_error(botchart_last_error());
}

static BotchartNamed number(const char *name, float value) {
    BotchartNamed named{name, {BOTCHART_FLOAT, {}}};
    named.value.as.number = value;
    return named;
}

class Guards {
public:
    explicit Guards(const std::string &json) {
        BotchartBinding bindings[3]{};
        bindings[0].name = "can_see";
        bindings[0].condition = [](const BotchartCall *) { return true; };
        bindings[1].name = "shout";
        bindings[1].action = [](const BotchartCall *call) { std::cout << call->args[0].as.text << '\n'; };
        bindings[2].name = "strike";
        bindings[2].user = this;
        bindings[2].start = [](const BotchartCall *call) { static_cast<Guards *>(call->user)->strike = call->task; };

        const BotchartFile file{"guard.json", json.data(), json.size()};
        BotchartMachine machine;
        check(botchart_load_files(&file, 1, &machine));
        const BotchartCode code = botchart_new_crowd(machine, bindings, 3, 0, &crowd);
        botchart_free_machine(machine);
        check(code);
    }
    Guards(const Guards &) = delete;
    Guards &operator=(const Guards &) = delete;
    ~Guards() { botchart_free_crowd(crowd); }

    void tick(BotchartBot shown) {
        const char *leaves;
        check(botchart_tick(crowd, 0.1f));
        check(botchart_leaves(crowd, shown, &leaves));
        std::cout << "the guard is in " << leaves << '\n';
    }

    std::string save() const {
        const char *snapshot;
        check(botchart_snapshot(crowd, &snapshot));
        return snapshot;
    }

    BotchartCrowd crowd{};
    uint64_t strike = 0;
};

int main(int argc, char **argv) try {
    std::ifstream file(argc > 1 ? argv[1] : "guard.json", std::ios::binary);
    const std::string json(std::istreambuf_iterator<char>(file), {});

    Guards game(json);
    BotchartBot guard;
    const BotchartNamed near = number("range", 1), blow = number("amount", 100);
    check(botchart_spawn(game.crowd, BOTCHART_NOBODY, &near, 1, &guard));
    game.tick(guard);
    game.tick(guard);
    const std::string saved = game.save();
    check(botchart_send(game.crowd, guard, "hit", BOTCHART_NOBODY, &blow, 1));
    game.tick(guard);

    Guards loaded(json);
    check(botchart_restore(loaded.crowd, saved.c_str()));
    loaded.tick(guard);
    check(botchart_finish_task(loaded.crowd, guard, game.strike, BOTCHART_TASK_SUCCESS));
    loaded.tick(guard);
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
