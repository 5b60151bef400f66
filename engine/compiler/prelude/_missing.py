# What real Python has and the prelude lacks. Using one of these is an UnsupportedError, where any other unknown name is
# the NameError, AttributeError or ModuleNotFoundError that Python would raise. "*" stands for every name.

in_builtins = (
    "abs aiter all anext any ascii bin breakpoint bytearray bytes callable chr classmethod compile complex delattr "
    "dict dir divmod enumerate eval exec exit filter format frozenset getattr globals hasattr hash help hex id input "
    "issubclass iter locals map memoryview next object oct open ord pow property quit reversed round set setattr "
    "sorted staticmethod sum super vars zip __file__ __doc__ __import__ Warning UserWarning RuntimeWarning "
    "DeprecationWarning GeneratorExit IOError SystemError"
)
in_modules = (
    "abc argparse array ast asyncio base64 bisect calendar cmath collections concurrent contextlib copy csv ctypes "
    "dataclasses datetime decimal difflib enum fractions functools gc glob graphlib gzip hashlib heapq importlib "
    "inspect io itertools json logging multiprocessing numbers os pathlib pickle platform pprint queue random re "
    "secrets shutil signal socket statistics string struct subprocess sys tempfile textwrap threading time timeit "
    "traceback types typing unicodedata unittest uuid warnings weakref zlib"
)
in_str = "*"
in_list = "*"
in_tuple = "*"
in_range = "*"
in_int = "*"
in_float = "*"
in_ndarray = "*"
in_generic = "*"
in_DeviceNDArray = "*"
in_NumbaType = "*"
in_function = "*"
in_generator = "*"
in_exception = "*"
in_type = "*"
