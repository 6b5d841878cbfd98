#include "bell.hpp"

int Gong::ring(int times) const { return times; }
