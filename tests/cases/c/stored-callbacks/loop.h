typedef void (*tick_fn)(int);
typedef struct timer_s { tick_fn on_tick; tick_fn on_stop; } timer;
void timer_start(timer *own, tick_fn tick);
void timer_fire(timer *own);
