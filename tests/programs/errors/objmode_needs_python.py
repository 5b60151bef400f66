# A block needs CPython.
from numba import njit, objmode


@njit
def f():
    with objmode():
        pass


f()
