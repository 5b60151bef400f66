from numba.extending import overload, overload_attribute, overload_classmethod, overload_method, register_jitable
