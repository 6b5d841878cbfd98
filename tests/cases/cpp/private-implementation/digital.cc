#include "radio.h"
using namespace radio;

int digital::Tuner::band() { return 2; }
