static inline int puts(const char *text) { return 0; }
