#define MOST_SACKS 12
#define PART_HEADER int weight; struct mill *home;
enum grain { WHEAT, RYE };

typedef struct wheel_s { PART_HEADER int turns; } wheel;
struct sack { int weight; int turns; };
struct mill {
    wheel wheels[2];
    union { struct { int depth; } pond; struct { int depth; } race; } water;
    int *turns;
};
extern int ground;
struct sack *next_sack(void);
#define AS_WHEEL(part) ((wheel *)(part))
#define CLEAR(place) ((place) = 0)
