// Three guards run at an intruder. Usage: guards MACHINE [SECONDS]
// With SECONDS it plays in real time, so that you can edit the machine while it runs.

#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "botchart.h"

#define GUARDS 3

static void check(BotchartCode code) {
    if (code != BOTCHART_OK) {
        fprintf(stderr, "%s\n", botchart_last_error());
        exit(1);
    }
}

static bool can_see(const BotchartCall *call) {
    return call->entity != 2;
}

static void shout(const BotchartCall *call) {
    printf("guard %d: %s\n", (int)call->entity, call->args[0].as.text);
}

static BotchartTaskStatus strike(const BotchartCall *call, float dt) {
    float *ranges = call->user;
    (void)dt;
    printf("guard %d strikes\n", (int)call->entity);
    ranges[call->entity] = 25;
    return BOTCHART_TASK_SUCCESS;
}

int main(int argc, char **argv) {
    float ranges[GUARDS] = {10, 15, 5}, speeds[GUARDS];
    const BotchartBinding bindings[] = {
        {.name = "can_see", .args = "", .condition = can_see},
        {.name = "shout", .args = "text", .action = shout},
        {.name = "strike", .args = "", .user = ranges, .tick = strike},
    };
    BotchartMachine machine;
    BotchartCrowd crowd;
    BotchartVariable range, speed;
    BotchartBot guards[GUARDS];

    check(botchart_load(argc > 1 ? argv[1] : "guard.json", &machine));
    check(botchart_new_crowd(machine, bindings, 3, 0, &crowd));
    check(botchart_variable(crowd, "range", &range));
    check(botchart_variable(crowd, "speed", &speed));
    for (int i = 0; i < GUARDS; i++) {
        check(botchart_spawn(crowd, i, NULL, 0, &guards[i]));
    }

    for (int tick = 0; tick < (argc > 2 ? 10 * atoi(argv[2]) : 40); tick++) {
        bool reloaded = false;
        if (botchart_hot_reload(crowd, &reloaded) != BOTCHART_OK || reloaded) {
            puts(reloaded ? "reloaded" : botchart_last_error());
        }
        check(botchart_write_column(crowd, range, BOTCHART_FLOAT, ranges, GUARDS));
        check(botchart_tick(crowd, 0.1f));
        check(botchart_read_column(crowd, speed, BOTCHART_FLOAT, speeds, GUARDS));
        for (int i = 0; i < GUARDS; i++) {
            ranges[i] -= 0.1f * speeds[i];
        }
        if (argc > 2) {
            nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        }
    }

    check(botchart_free_crowd(crowd));
    check(botchart_free_machine(machine));
    return 0;
}
