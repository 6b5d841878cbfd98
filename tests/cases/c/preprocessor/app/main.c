#include <stdio.h>

#include "kiln/kiln.h"

static int cool(int degrees) { return degrees; }
static int (*hook)(int) = cool;

HANDLER(alarm)
{
    return vent(0);
}

int main(void)
{
    int i, total = 0, vent = 2;
    const char *text = "fire(0)"; /* stack(0) */
    each_shelf(i) {
        int (*stack)(int) = hook;
        total += stack(i);
    }
    total += stack(vent);
    total += hook(1);
    total += heat(fire(0));
    total += APPLY_ONE(cool);
    return puts(text) + total;
}
