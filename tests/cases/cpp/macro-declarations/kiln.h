#define KILN_OPEN namespace kiln { namespace core {
#define KILN_CLOSE } }
#define KILN_INLINE inline
#define KILN_QUIET
#define KILN_WHEN(test) int = 0
#define KILN_STEP(name) int step_##name();

namespace kiln {
struct Clay {
    Clay(int grams);
    int weigh() const { return grams; }
    int grams;
    KILN_STEP(dry)
};
KILN_INLINE Clay::Clay(int grams) : grams(grams) {}
inline int Clay::step_dry() { return 1; }
}

namespace shop {
struct Clay {
    int weigh() const { return 0; }
    int step_dry() { return 0; }
};
inline int fire(Clay clay) { return 0; }
}

KILN_OPEN
inline int fire(Clay clay) { return clay.weigh(); }
template <class T, KILN_WHEN(sizeof(T))> void glaze(T) {}
KILN_CLOSE
