#include <limits>
#include <map>
#include <vector>

namespace geo {
struct Step {
    Step(int length);
    int size() { return 0; }
    int size() const { return 1; }
};
struct Turn { int size() { return 2; } };
Turn operator-(const Step&, const Step&);
inline void survey(const std::vector<Step>&) {}
}
using geo::Step;
#include "plain.h"

void draw(const Step&) {}
void draw(const geo::Turn&) {}
void keep(const Step&) {}
void keep(Step&&) {}
void scale(int) {}
void scale(double) {}

void run(Step a, Step b, std::map<int, Step> all, std::vector<Step> path, Survey made) {
    draw(a - b);
    keep(3);
    scale(std::numeric_limits<double>::max());
    std::map<int, Step>::const_iterator each = all.begin();
    each->second.size();
    survey(path);
    made.first.size();
}

void compare(const char*, const char*) {}
template <class T> void compare(T, T) {}

void check(const char* name) { compare(nullptr, name); }
