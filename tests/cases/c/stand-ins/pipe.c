#include "pipe.h"
struct pipe_end { int waiting; };
int pipe_flush(struct pipe_end *end) { return end->waiting; }
