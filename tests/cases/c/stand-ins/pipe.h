struct pipe_end
#ifdef PIPE_DOXYGEN
{}
#endif
;
#ifndef PIPE_ALONE
int pipe_flush(struct pipe_end *end);
#endif
