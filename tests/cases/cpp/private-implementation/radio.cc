#include "radio.h"
using namespace radio;

class Tuner::Parts {
public:
    Parts() {}
    Dial control;
};

Tuner::Tuner() : parts(new Parts()) {}

int Tuner::band() {
    parts->control.turn();
    return digital::Tuner().band();
}
