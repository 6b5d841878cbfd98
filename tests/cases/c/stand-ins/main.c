#include <stdio.h>
#include "pipe.h"

#ifdef TINY_BOARD
#define puts(text) 0
#endif

#ifdef PIPE_ALONE
int pipe_flush(struct pipe_end *end) { return 0; }
#endif

int main(void) {
    puts("flushing");
    return pipe_flush(0);
}
