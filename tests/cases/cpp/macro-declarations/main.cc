#include "kiln.h"

int main() {
    kiln::Clay clay(3);
    kiln::Clay* held = &clay;
    KILN_QUIET
    held->step_dry();
    return kiln::core::fire(clay);
}
