def cut(size):
    return size
