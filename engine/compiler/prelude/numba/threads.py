# The iterations of a `prange` run in order, on the caller's thread.

prange = range


def set_num_threads(n):
    _guard(_index(n) >= 1, ValueError, "The number of threads must be at least 1")


def get_num_threads():
    return 1


def get_thread_id():
    return 0
