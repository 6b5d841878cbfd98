#include "loop.h"

void timer_start(timer *own, tick_fn tick) { own->on_tick = tick; }
void timer_fire(timer *own) { own->on_tick(1); }
