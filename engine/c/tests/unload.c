// Loads the library, starts all of its threads, shuts it down and unloads it, three times. Usage: unload LIBRARY MACHINE RECORDING

#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "botchart.h"

#define CALL(name, ...) assert(((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__) == BOTCHART_OK)

static void *library;

static int thread_count(void) {
    DIR *threads = opendir("/proc/self/task");
    int count = -2;
    while (readdir(threads)) {
        count++;
    }
    closedir(threads);
    return count;
}

static void *play(void *arguments) {
    char **paths = arguments;
    BotchartMachine machine;
    BotchartCrowd crowd;
    BotchartLink link;
    BotchartRecorder recorder;
    bool reloaded;
    CALL(botchart_load, paths[2], &machine);
    CALL(botchart_new_crowd, machine, NULL, 0, 0, &crowd);
    CALL(botchart_hot_reload, crowd, &reloaded);
    CALL(botchart_listen, 0, "word", &link);
    CALL(botchart_record_to_file, paths[3], &recorder);
    CALL(botchart_record, crowd, recorder);
    CALL(botchart_tick, crowd, 0.1f);
    assert(thread_count() >= 6);
    CALL(botchart_shutdown, );
    return NULL;
}

int main(int argc, char **argv) {
    assert(argc == 4);
    for (int round = 0; round < 3; round++) {
        // glibc keeps a library mapped for as long as a thread lives that has used it.
        pthread_t game;
        assert((library = dlopen(argv[1], RTLD_NOW)));
        assert(!pthread_create(&game, NULL, play, argv) && !pthread_join(game, NULL));
        // The kernel lists a thread for a moment after it was joined.
        for (int tries = 0; thread_count() > 1; tries++) {
            assert(tries < 500 && !usleep(10000));
        }
        assert(!dlclose(library) && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
    }
    return 0;
}
