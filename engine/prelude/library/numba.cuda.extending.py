from numba.extending import overload, overload_attribute, overload_method, register_jitable
