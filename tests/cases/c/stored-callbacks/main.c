#include <stdlib.h>
#include "loop.h"

static void chime(int hour) {}
static void rest(int hour) {}
static void wind(int hour) {}
static void oil(int hour) {}
static int earlier(const void *one, const void *other) { return 0; }

static tick_fn chores[] = { wind, oil };
static tick_fn chore_for(int day) { return day ? wind : rest; }

int main(int day, char **words) {
    timer clock;
    clock.on_stop = rest;
    timer_start(&clock, chime);
    chores[day](1);
    tick_fn chosen = chore_for(day);
    chosen(2);
    qsort(words, day, sizeof *words, earlier);
}
