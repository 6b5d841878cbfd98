#include <kiln/kiln.h>

struct glaze { int coats; };

#if 0
int fire(kiln *k) { it's not code
#endif

cold int fire(kiln *k) { return k != 0; }

#ifdef _WIN32
int vent(struct glaze *g, int wide) {
#else
KILN_RESULT(int) vent(struct glaze *g) {
#endif
    return g->coats + stack(1);
}

int stack(count)
    int count;
{
    return count;
}
