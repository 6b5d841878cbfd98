#ifndef KILN_H
#define KILN_H

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_API extern
#define KILN_RESULT(type) type
#define cold
#define each_shelf(i) for (i = 0; i < 3; i++)
#define APPLY(f, x) f(x)
#define APPLY_ONE(f) APPLY(f, 1)
#define HANDLER(name) int handle_##name(void)
#define FIRE_TWICE(k) (fire(k) + fire(k))

typedef struct kiln kiln;
struct glaze;

KILN_API int (fire) (kiln *k);
KILN_RESULT(int) vent(struct glaze *g);
int stack(int count);

#if 'A' == 65 && !defined(KILN_SLOW)
#define heat(x) ((x) * 2)
#else
#define heat(x) ((x) + (x))
#endif

#ifdef __cplusplus
}
#endif
#endif
