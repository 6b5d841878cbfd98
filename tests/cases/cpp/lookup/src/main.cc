#include "farm.h"

namespace acre = farm::field;
using Store = farm::Shed;

namespace {
int count(int) { return 3; }
}

CHECK_CASE(Store, fills) {
    fill("hay");
}

int main() {
    Store store;
    auto* named = new farm::Barn("red");
    farm::Barn counted{4};
    int total = store.fill(2);
    total += farm::Barn::main().fill(1);
    total += weigh(*named);
    total += acre::count();
    total += count(1);
    {
        using namespace farm;
        total += field::count();
    }
    struct Local { int fill(int) { return 1; } };
    auto weigh = [](Local each) { return each.fill(1); };
    return total + weigh(Local());
}
