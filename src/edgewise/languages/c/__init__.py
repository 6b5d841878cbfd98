"""C and C++, which share their headers and so are one family."""
