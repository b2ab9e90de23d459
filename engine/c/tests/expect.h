// What the tests in C share.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "botchart.h"

#define EXPECT(truth) expect(truth, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == BOTCHART_OK)
#define FAILS(call, code, cause) EXPECT((call) == (code) && strstr(botchart_last_error(), cause))

static void expect(bool truth, const char *file, int line) {
    if (!truth) {
        fprintf(stderr, "%s:%d failed; the last error: %s\n", file, line, botchart_last_error());
        exit(1);
    }
}
