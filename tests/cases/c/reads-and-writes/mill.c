#include <stddef.h>
#include "mill.h"

static struct sack spare = { .weight = MOST_SACKS };

int grind(struct mill *mill, void *part) {
    mill->wheels[0].turns++;
    mill->water.race.depth = RYE;
    *mill->turns = 2 * MOST_SACKS;
    next_sack()->turns = 1;
    AS_WHEEL(part)->weight += 1;
    CLEAR(spare.turns);
    ground = ((struct sack *)part)->weight;
    {
        struct sack *mill = next_sack();
        --mill->turns;
    }
    return *mill->turns + offsetof(wheel, turns);
}
