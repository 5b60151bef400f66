# What real Python has and the prelude lacks. Using one of these is an UnsupportedError, where any other unknown name is
# the NameError, AttributeError or ModuleNotFoundError that Python would raise. "*" stands for every name.

in_builtins = (
    "aiter anext breakpoint bytearray bytes classmethod compile delattr dir eval exec getattr globals hasattr help id "
    "input locals memoryview object open property setattr staticmethod super vars __file__ __doc__ "
    "__import__ __debug__ Warning UserWarning RuntimeWarning DeprecationWarning FutureWarning GeneratorExit IOError "
    "SystemError PermissionError ConnectionError BufferError ExceptionGroup UnicodeDecodeError UnicodeEncodeError "
    "StopAsyncIteration FileExistsError"
)
in_modules = (
    "abc argparse array ast asyncio base64 binascii calendar codecs colorsys concurrent contextlib csv ctypes "
    "dataclasses datetime decimal difflib enum fnmatch fractions gc glob graphlib gzip hashlib html http importlib "
    "inspect io json locale logging multiprocessing numbers os pathlib pickle platform pprint queue re secrets shlex "
    "shutil signal socket sqlite3 statistics struct subprocess tempfile textwrap threading timeit tkinter tomllib "
    "traceback tracemalloc turtle types unicodedata unittest urllib uuid warnings weakref xml zipfile zlib"
)
in_str = "encode"
in_int = "from_bytes to_bytes"
in_float = "fromhex hex"
in_Random = "betavariate gammavariate getstate randbytes setstate vonmisesvariate"
in_TextIOWrapper = "*"
in__FloatInfo = "*"
in__lru_cache_wrapper = "*"
in_method = "*"
in_ndarray = "*"
in_generic = "*"
in_DeviceNDArray = "*"
in_NumbaType = "*"
in_function = "*"
in_generator = "close send throw gi_code gi_frame gi_running"
in_exception = "*"
in_type = "*"
in_ufunc = "*"
in_dtype = "*"
in_finfo = "*"
in_iinfo = "*"
in_flagsobj = "*"
in_flatiter = "*"
