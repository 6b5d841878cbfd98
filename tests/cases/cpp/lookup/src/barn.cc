#include "farm.h"

void farm::Lock::hold() {}

namespace farm {
struct Barn::Stall { int muck() { return 0; } };
Barn::Barn() {}
Barn::Barn(int stalls) {}
Barn::Barn(const char* name, int stalls) : Barn(stalls) {}
int Barn::fill(int bales) { return stall()->muck() + count(); }
Barn::Stall* Barn::stall() { return nullptr; }
Barn& Barn::main() { static Barn one; return one; }
}
