// Threads play with crowds of their own while another keeps shutting the library down. A call works, or finds its handle stale.

#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "expect.h"

static const char MACHINE[] = "{\"format\": 1, \"name\": \"m\", \"vars\": {\"word\": {\"type\": \"text\"}}, \"root\": {}}";

static atomic_int played, interrupted;
static atomic_bool is_over;

// Windows does not sleep for less than a millisecond.
static void rest(long milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

static bool read_file(void *user, BotchartFile *file) {
    file->bytes = user;
    file->size = strlen(user);
    return true;
}

static bool works(BotchartCode code) {
    EXPECT(code == BOTCHART_OK || code == BOTCHART_STALE_HANDLE);
    rest(rand() % 4);
    return code == BOTCHART_OK;
}

static void *play(void *name) {
    while (!is_over) {
        BotchartMachine machine;
        BotchartCrowd crowd;
        BotchartVariable word;
        BotchartBot bot;
        const char *saved;
        bool is_whole = works(botchart_load_with("m.json", read_file, (void *)MACHINE, &machine)) &&
                        works(botchart_new_crowd(machine, NULL, 0, 0, &crowd)) && works(botchart_variable(crowd, "word", &word)) &&
                        works(botchart_spawn(crowd, 1, NULL, 0, &bot)) &&
                        works(botchart_set(crowd, bot, word, &(BotchartValue){BOTCHART_TEXT, {.text = name}})) &&
                        works(botchart_snapshot(crowd, &saved));
        // The thread remembers this text from before the shutdown, and must not trust that.
        EXPECT(!is_whole || strstr(saved, name));
        is_whole ? played++ : interrupted++;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    EXPECT(!pthread_create(&threads[0], NULL, play, "first thread") && !pthread_create(&threads[1], NULL, play, "second thread"));
    for (int refused = 0; played < 20 || interrupted < 20 || refused < 20; rest(rand() % 20)) {
        BotchartCode code = botchart_shutdown();
        EXPECT(code == BOTCHART_OK || code == BOTCHART_BUSY);
        refused += code == BOTCHART_BUSY;
    }
    is_over = true;
    EXPECT(!pthread_join(threads[0], NULL) && !pthread_join(threads[1], NULL));
    OK(botchart_shutdown());
    return 0;
}
