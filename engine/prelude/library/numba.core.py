import numba.config as config
import numba.types as types
