# Written by tests/differential.py.
import numpy as np


def show(case, result):
    print(case, "->", result.dtype, result.shape, str(result).replace("\n", ""))


bool_ = np.array([True, False, True, False, True], np.bool_)
int8 = np.array([-128, 127, 0, -7, 3], np.int8)
int16 = np.array([-32768, 300, 0, -7, 3], np.int16)
int32 = np.array([-2147483648, 70000, 0, -1, 3], np.int32)
int64 = np.array([-9223372036854775807, 9007199254740993, 0, -1, 3], np.int64)
uint8 = np.array([255, 128, 0, 7, 3], np.uint8)
uint16 = np.array([65535, 300, 0, 7, 3], np.uint16)
uint32 = np.array([4294967295, 70000, 0, 7, 3], np.uint32)
uint64 = np.array([9223372036854775807, 9007199254740992, 0, 7, 3], np.uint64)
float32 = np.array([np.nan, -np.inf, -0.0, -7.5, 4.0], np.float32)
float64 = np.array([np.inf, np.nan, 0.0, -1.0, 0.25], np.float64)
complex64 = np.array([1 + 2j, -0.5j, 0j, -4 + 0j, 2 + 2j], np.complex64)
complex128 = np.array([2 - 2j, 8j, 0j, 0.5 + 0j, -1 + 1j], np.complex128)
try:
    show('float32 + int8', float32 + int8)
except IndexError:
    print('float32 + int8', 'IndexError')
except OverflowError:
    print('float32 + int8', 'OverflowError')
except TypeError:
    print('float32 + int8', 'TypeError')
except ValueError:
    print('float32 + int8', 'ValueError')
try:
    show('float64 - complex128[::-1]', float64 - complex128[::-1])
except IndexError:
    print('float64 - complex128[::-1]', 'IndexError')
except OverflowError:
    print('float64 - complex128[::-1]', 'OverflowError')
except TypeError:
    print('float64 - complex128[::-1]', 'TypeError')
except ValueError:
    print('float64 - complex128[::-1]', 'ValueError')
try:
    show('float64 * uint32[::-1]', float64 * uint32[::-1])
except IndexError:
    print('float64 * uint32[::-1]', 'IndexError')
except OverflowError:
    print('float64 * uint32[::-1]', 'OverflowError')
except TypeError:
    print('float64 * uint32[::-1]', 'TypeError')
except ValueError:
    print('float64 * uint32[::-1]', 'ValueError')
try:
    show('uint8 / float32[::-1]', uint8 / float32[::-1])
except IndexError:
    print('uint8 / float32[::-1]', 'IndexError')
except OverflowError:
    print('uint8 / float32[::-1]', 'OverflowError')
except TypeError:
    print('uint8 / float32[::-1]', 'TypeError')
except ValueError:
    print('uint8 / float32[::-1]', 'ValueError')
try:
    show('uint16 // complex64[::-1]', uint16 // complex64[::-1])
except IndexError:
    print('uint16 // complex64[::-1]', 'IndexError')
except OverflowError:
    print('uint16 // complex64[::-1]', 'OverflowError')
except TypeError:
    print('uint16 // complex64[::-1]', 'TypeError')
except ValueError:
    print('uint16 // complex64[::-1]', 'ValueError')
try:
    show('uint64 % bool_[::-1]', uint64 % bool_[::-1])
except IndexError:
    print('uint64 % bool_[::-1]', 'IndexError')
except OverflowError:
    print('uint64 % bool_[::-1]', 'OverflowError')
except TypeError:
    print('uint64 % bool_[::-1]', 'TypeError')
except ValueError:
    print('uint64 % bool_[::-1]', 'ValueError')
try:
    show('np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1)', np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1))
except IndexError:
    print('np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(int16 ** uint16) * (int16 ** uint16).dtype.type(1)', 'ValueError')
try:
    show('complex128 << int32[::-1]', complex128 << int32[::-1])
except IndexError:
    print('complex128 << int32[::-1]', 'IndexError')
except OverflowError:
    print('complex128 << int32[::-1]', 'OverflowError')
except TypeError:
    print('complex128 << int32[::-1]', 'TypeError')
except ValueError:
    print('complex128 << int32[::-1]', 'ValueError')
try:
    show('uint32 >> int8[::-1]', uint32 >> int8[::-1])
except IndexError:
    print('uint32 >> int8[::-1]', 'IndexError')
except OverflowError:
    print('uint32 >> int8[::-1]', 'OverflowError')
except TypeError:
    print('uint32 >> int8[::-1]', 'TypeError')
except ValueError:
    print('uint32 >> int8[::-1]', 'ValueError')
try:
    show('float32 & uint64', float32 & uint64)
except IndexError:
    print('float32 & uint64', 'IndexError')
except OverflowError:
    print('float32 & uint64', 'OverflowError')
except TypeError:
    print('float32 & uint64', 'TypeError')
except ValueError:
    print('float32 & uint64', 'ValueError')
try:
    show('complex64 | uint8[::-1]', complex64 | uint8[::-1])
except IndexError:
    print('complex64 | uint8[::-1]', 'IndexError')
except OverflowError:
    print('complex64 | uint8[::-1]', 'OverflowError')
except TypeError:
    print('complex64 | uint8[::-1]', 'TypeError')
except ValueError:
    print('complex64 | uint8[::-1]', 'ValueError')
try:
    show('int32 ^ complex128[::-1]', int32 ^ complex128[::-1])
except IndexError:
    print('int32 ^ complex128[::-1]', 'IndexError')
except OverflowError:
    print('int32 ^ complex128[::-1]', 'OverflowError')
except TypeError:
    print('int32 ^ complex128[::-1]', 'TypeError')
except ValueError:
    print('int32 ^ complex128[::-1]', 'ValueError')
try:
    show('int32 == int64', int32 == int64)
except IndexError:
    print('int32 == int64', 'IndexError')
except OverflowError:
    print('int32 == int64', 'OverflowError')
except TypeError:
    print('int32 == int64', 'TypeError')
except ValueError:
    print('int32 == int64', 'ValueError')
try:
    show('uint64 != int8[::-1]', uint64 != int8[::-1])
except IndexError:
    print('uint64 != int8[::-1]', 'IndexError')
except OverflowError:
    print('uint64 != int8[::-1]', 'OverflowError')
except TypeError:
    print('uint64 != int8[::-1]', 'TypeError')
except ValueError:
    print('uint64 != int8[::-1]', 'ValueError')
try:
    show('int64 < complex64[::-1]', int64 < complex64[::-1])
except IndexError:
    print('int64 < complex64[::-1]', 'IndexError')
except OverflowError:
    print('int64 < complex64[::-1]', 'OverflowError')
except TypeError:
    print('int64 < complex64[::-1]', 'TypeError')
except ValueError:
    print('int64 < complex64[::-1]', 'ValueError')
try:
    show('uint16 <= int64', uint16 <= int64)
except IndexError:
    print('uint16 <= int64', 'IndexError')
except OverflowError:
    print('uint16 <= int64', 'OverflowError')
except TypeError:
    print('uint16 <= int64', 'TypeError')
except ValueError:
    print('uint16 <= int64', 'ValueError')
try:
    show('int32 > uint16', int32 > uint16)
except IndexError:
    print('int32 > uint16', 'IndexError')
except OverflowError:
    print('int32 > uint16', 'OverflowError')
except TypeError:
    print('int32 > uint16', 'TypeError')
except ValueError:
    print('int32 > uint16', 'ValueError')
try:
    show('int64 >= int16', int64 >= int16)
except IndexError:
    print('int64 >= int16', 'IndexError')
except OverflowError:
    print('int64 >= int16', 'OverflowError')
except TypeError:
    print('int64 >= int16', 'TypeError')
except ValueError:
    print('int64 >= int16', 'ValueError')
try:
    show('int16 + int32[::-1]', int16 + int32[::-1])
except IndexError:
    print('int16 + int32[::-1]', 'IndexError')
except OverflowError:
    print('int16 + int32[::-1]', 'OverflowError')
except TypeError:
    print('int16 + int32[::-1]', 'TypeError')
except ValueError:
    print('int16 + int32[::-1]', 'ValueError')
try:
    show('complex128 - complex64', complex128 - complex64)
except IndexError:
    print('complex128 - complex64', 'IndexError')
except OverflowError:
    print('complex128 - complex64', 'OverflowError')
except TypeError:
    print('complex128 - complex64', 'TypeError')
except ValueError:
    print('complex128 - complex64', 'ValueError')
try:
    show('int16 * uint64', int16 * uint64)
except IndexError:
    print('int16 * uint64', 'IndexError')
except OverflowError:
    print('int16 * uint64', 'OverflowError')
except TypeError:
    print('int16 * uint64', 'TypeError')
except ValueError:
    print('int16 * uint64', 'ValueError')
try:
    show('uint32 / int64[::-1]', uint32 / int64[::-1])
except IndexError:
    print('uint32 / int64[::-1]', 'IndexError')
except OverflowError:
    print('uint32 / int64[::-1]', 'OverflowError')
except TypeError:
    print('uint32 / int64[::-1]', 'TypeError')
except ValueError:
    print('uint32 / int64[::-1]', 'ValueError')
try:
    show('uint8 // int32', uint8 // int32)
except IndexError:
    print('uint8 // int32', 'IndexError')
except OverflowError:
    print('uint8 // int32', 'OverflowError')
except TypeError:
    print('uint8 // int32', 'TypeError')
except ValueError:
    print('uint8 // int32', 'ValueError')
try:
    show('complex128 % bool_', complex128 % bool_)
except IndexError:
    print('complex128 % bool_', 'IndexError')
except OverflowError:
    print('complex128 % bool_', 'OverflowError')
except TypeError:
    print('complex128 % bool_', 'TypeError')
except ValueError:
    print('complex128 % bool_', 'ValueError')
try:
    show('np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1)', np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(uint16 ** float64[::-1]) * (uint16 ** float64[::-1]).dtype.type(1)', 'ValueError')
try:
    show('int32 << float32[::-1]', int32 << float32[::-1])
except IndexError:
    print('int32 << float32[::-1]', 'IndexError')
except OverflowError:
    print('int32 << float32[::-1]', 'OverflowError')
except TypeError:
    print('int32 << float32[::-1]', 'TypeError')
except ValueError:
    print('int32 << float32[::-1]', 'ValueError')
try:
    show('uint16 >> uint64', uint16 >> uint64)
except IndexError:
    print('uint16 >> uint64', 'IndexError')
except OverflowError:
    print('uint16 >> uint64', 'OverflowError')
except TypeError:
    print('uint16 >> uint64', 'TypeError')
except ValueError:
    print('uint16 >> uint64', 'ValueError')
try:
    show('int64 & uint16[::-1]', int64 & uint16[::-1])
except IndexError:
    print('int64 & uint16[::-1]', 'IndexError')
except OverflowError:
    print('int64 & uint16[::-1]', 'OverflowError')
except TypeError:
    print('int64 & uint16[::-1]', 'TypeError')
except ValueError:
    print('int64 & uint16[::-1]', 'ValueError')
try:
    show('float64 | uint64[::-1]', float64 | uint64[::-1])
except IndexError:
    print('float64 | uint64[::-1]', 'IndexError')
except OverflowError:
    print('float64 | uint64[::-1]', 'OverflowError')
except TypeError:
    print('float64 | uint64[::-1]', 'TypeError')
except ValueError:
    print('float64 | uint64[::-1]', 'ValueError')
try:
    show('uint64 ^ float64[::-1]', uint64 ^ float64[::-1])
except IndexError:
    print('uint64 ^ float64[::-1]', 'IndexError')
except OverflowError:
    print('uint64 ^ float64[::-1]', 'OverflowError')
except TypeError:
    print('uint64 ^ float64[::-1]', 'TypeError')
except ValueError:
    print('uint64 ^ float64[::-1]', 'ValueError')
try:
    show('uint32 == uint8[::-1]', uint32 == uint8[::-1])
except IndexError:
    print('uint32 == uint8[::-1]', 'IndexError')
except OverflowError:
    print('uint32 == uint8[::-1]', 'OverflowError')
except TypeError:
    print('uint32 == uint8[::-1]', 'TypeError')
except ValueError:
    print('uint32 == uint8[::-1]', 'ValueError')
try:
    show('bool_ != int16', bool_ != int16)
except IndexError:
    print('bool_ != int16', 'IndexError')
except OverflowError:
    print('bool_ != int16', 'OverflowError')
except TypeError:
    print('bool_ != int16', 'TypeError')
except ValueError:
    print('bool_ != int16', 'ValueError')
try:
    show('int32 < uint64', int32 < uint64)
except IndexError:
    print('int32 < uint64', 'IndexError')
except OverflowError:
    print('int32 < uint64', 'OverflowError')
except TypeError:
    print('int32 < uint64', 'TypeError')
except ValueError:
    print('int32 < uint64', 'ValueError')
try:
    show('bool_ <= float32[::-1]', bool_ <= float32[::-1])
except IndexError:
    print('bool_ <= float32[::-1]', 'IndexError')
except OverflowError:
    print('bool_ <= float32[::-1]', 'OverflowError')
except TypeError:
    print('bool_ <= float32[::-1]', 'TypeError')
except ValueError:
    print('bool_ <= float32[::-1]', 'ValueError')
try:
    show('bool_ > uint16[::-1]', bool_ > uint16[::-1])
except IndexError:
    print('bool_ > uint16[::-1]', 'IndexError')
except OverflowError:
    print('bool_ > uint16[::-1]', 'OverflowError')
except TypeError:
    print('bool_ > uint16[::-1]', 'TypeError')
except ValueError:
    print('bool_ > uint16[::-1]', 'ValueError')
try:
    show('float64 >= int16', float64 >= int16)
except IndexError:
    print('float64 >= int16', 'IndexError')
except OverflowError:
    print('float64 >= int16', 'OverflowError')
except TypeError:
    print('float64 >= int16', 'TypeError')
except ValueError:
    print('float64 >= int16', 'ValueError')
try:
    show('complex64 + uint64[::-1]', complex64 + uint64[::-1])
except IndexError:
    print('complex64 + uint64[::-1]', 'IndexError')
except OverflowError:
    print('complex64 + uint64[::-1]', 'OverflowError')
except TypeError:
    print('complex64 + uint64[::-1]', 'TypeError')
except ValueError:
    print('complex64 + uint64[::-1]', 'ValueError')
try:
    show('int32 - uint32', int32 - uint32)
except IndexError:
    print('int32 - uint32', 'IndexError')
except OverflowError:
    print('int32 - uint32', 'OverflowError')
except TypeError:
    print('int32 - uint32', 'TypeError')
except ValueError:
    print('int32 - uint32', 'ValueError')
try:
    show('uint8 * uint16[::-1]', uint8 * uint16[::-1])
except IndexError:
    print('uint8 * uint16[::-1]', 'IndexError')
except OverflowError:
    print('uint8 * uint16[::-1]', 'OverflowError')
except TypeError:
    print('uint8 * uint16[::-1]', 'TypeError')
except ValueError:
    print('uint8 * uint16[::-1]', 'ValueError')
try:
    show('uint16 / int32', uint16 / int32)
except IndexError:
    print('uint16 / int32', 'IndexError')
except OverflowError:
    print('uint16 / int32', 'OverflowError')
except TypeError:
    print('uint16 / int32', 'TypeError')
except ValueError:
    print('uint16 / int32', 'ValueError')
try:
    show('int8 // int8[::-1]', int8 // int8[::-1])
except IndexError:
    print('int8 // int8[::-1]', 'IndexError')
except OverflowError:
    print('int8 // int8[::-1]', 'OverflowError')
except TypeError:
    print('int8 // int8[::-1]', 'TypeError')
except ValueError:
    print('int8 // int8[::-1]', 'ValueError')
try:
    show('complex128 % int8[::-1]', complex128 % int8[::-1])
except IndexError:
    print('complex128 % int8[::-1]', 'IndexError')
except OverflowError:
    print('complex128 % int8[::-1]', 'OverflowError')
except TypeError:
    print('complex128 % int8[::-1]', 'TypeError')
except ValueError:
    print('complex128 % int8[::-1]', 'ValueError')
try:
    show('np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1)', np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(int64 ** float32[::-1]) * (int64 ** float32[::-1]).dtype.type(1)', 'ValueError')
try:
    show('bool_ << int8[::-1]', bool_ << int8[::-1])
except IndexError:
    print('bool_ << int8[::-1]', 'IndexError')
except OverflowError:
    print('bool_ << int8[::-1]', 'OverflowError')
except TypeError:
    print('bool_ << int8[::-1]', 'TypeError')
except ValueError:
    print('bool_ << int8[::-1]', 'ValueError')
try:
    show('uint32 >> float32', uint32 >> float32)
except IndexError:
    print('uint32 >> float32', 'IndexError')
except OverflowError:
    print('uint32 >> float32', 'OverflowError')
except TypeError:
    print('uint32 >> float32', 'TypeError')
except ValueError:
    print('uint32 >> float32', 'ValueError')
try:
    show('bool_ & complex128[::-1]', bool_ & complex128[::-1])
except IndexError:
    print('bool_ & complex128[::-1]', 'IndexError')
except OverflowError:
    print('bool_ & complex128[::-1]', 'OverflowError')
except TypeError:
    print('bool_ & complex128[::-1]', 'TypeError')
except ValueError:
    print('bool_ & complex128[::-1]', 'ValueError')
try:
    show('int8 | uint64[::-1]', int8 | uint64[::-1])
except IndexError:
    print('int8 | uint64[::-1]', 'IndexError')
except OverflowError:
    print('int8 | uint64[::-1]', 'OverflowError')
except TypeError:
    print('int8 | uint64[::-1]', 'TypeError')
except ValueError:
    print('int8 | uint64[::-1]', 'ValueError')
try:
    show('uint16 ^ float32[::-1]', uint16 ^ float32[::-1])
except IndexError:
    print('uint16 ^ float32[::-1]', 'IndexError')
except OverflowError:
    print('uint16 ^ float32[::-1]', 'OverflowError')
except TypeError:
    print('uint16 ^ float32[::-1]', 'TypeError')
except ValueError:
    print('uint16 ^ float32[::-1]', 'ValueError')
try:
    show('uint64 == int16', uint64 == int16)
except IndexError:
    print('uint64 == int16', 'IndexError')
except OverflowError:
    print('uint64 == int16', 'OverflowError')
except TypeError:
    print('uint64 == int16', 'TypeError')
except ValueError:
    print('uint64 == int16', 'ValueError')
try:
    show('int64 != uint32', int64 != uint32)
except IndexError:
    print('int64 != uint32', 'IndexError')
except OverflowError:
    print('int64 != uint32', 'OverflowError')
except TypeError:
    print('int64 != uint32', 'TypeError')
except ValueError:
    print('int64 != uint32', 'ValueError')
try:
    show('bool_ < uint32', bool_ < uint32)
except IndexError:
    print('bool_ < uint32', 'IndexError')
except OverflowError:
    print('bool_ < uint32', 'OverflowError')
except TypeError:
    print('bool_ < uint32', 'TypeError')
except ValueError:
    print('bool_ < uint32', 'ValueError')
try:
    show('int32 <= bool_', int32 <= bool_)
except IndexError:
    print('int32 <= bool_', 'IndexError')
except OverflowError:
    print('int32 <= bool_', 'OverflowError')
except TypeError:
    print('int32 <= bool_', 'TypeError')
except ValueError:
    print('int32 <= bool_', 'ValueError')
try:
    show('int8 > uint32[::-1]', int8 > uint32[::-1])
except IndexError:
    print('int8 > uint32[::-1]', 'IndexError')
except OverflowError:
    print('int8 > uint32[::-1]', 'OverflowError')
except TypeError:
    print('int8 > uint32[::-1]', 'TypeError')
except ValueError:
    print('int8 > uint32[::-1]', 'ValueError')
try:
    show('bool_ >= uint8[::-1]', bool_ >= uint8[::-1])
except IndexError:
    print('bool_ >= uint8[::-1]', 'IndexError')
except OverflowError:
    print('bool_ >= uint8[::-1]', 'OverflowError')
except TypeError:
    print('bool_ >= uint8[::-1]', 'TypeError')
except ValueError:
    print('bool_ >= uint8[::-1]', 'ValueError')
try:
    show('int8 + float32', int8 + float32)
except IndexError:
    print('int8 + float32', 'IndexError')
except OverflowError:
    print('int8 + float32', 'OverflowError')
except TypeError:
    print('int8 + float32', 'TypeError')
except ValueError:
    print('int8 + float32', 'ValueError')
try:
    show('uint32 - int32[::-1]', uint32 - int32[::-1])
except IndexError:
    print('uint32 - int32[::-1]', 'IndexError')
except OverflowError:
    print('uint32 - int32[::-1]', 'OverflowError')
except TypeError:
    print('uint32 - int32[::-1]', 'TypeError')
except ValueError:
    print('uint32 - int32[::-1]', 'ValueError')
try:
    show('int32 * uint8[::-1]', int32 * uint8[::-1])
except IndexError:
    print('int32 * uint8[::-1]', 'IndexError')
except OverflowError:
    print('int32 * uint8[::-1]', 'OverflowError')
except TypeError:
    print('int32 * uint8[::-1]', 'TypeError')
except ValueError:
    print('int32 * uint8[::-1]', 'ValueError')
try:
    show('complex128 / uint32[::-1]', complex128 / uint32[::-1])
except IndexError:
    print('complex128 / uint32[::-1]', 'IndexError')
except OverflowError:
    print('complex128 / uint32[::-1]', 'OverflowError')
except TypeError:
    print('complex128 / uint32[::-1]', 'TypeError')
except ValueError:
    print('complex128 / uint32[::-1]', 'ValueError')
try:
    show('complex128 // complex128[::-1]', complex128 // complex128[::-1])
except IndexError:
    print('complex128 // complex128[::-1]', 'IndexError')
except OverflowError:
    print('complex128 // complex128[::-1]', 'OverflowError')
except TypeError:
    print('complex128 // complex128[::-1]', 'TypeError')
except ValueError:
    print('complex128 // complex128[::-1]', 'ValueError')
try:
    show('float32 % complex64', float32 % complex64)
except IndexError:
    print('float32 % complex64', 'IndexError')
except OverflowError:
    print('float32 % complex64', 'OverflowError')
except TypeError:
    print('float32 % complex64', 'TypeError')
except ValueError:
    print('float32 % complex64', 'ValueError')
try:
    show('np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1)', np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(float32 ** int16[::-1]) * (float32 ** int16[::-1]).dtype.type(1)', 'ValueError')
try:
    show('int8 << int64', int8 << int64)
except IndexError:
    print('int8 << int64', 'IndexError')
except OverflowError:
    print('int8 << int64', 'OverflowError')
except TypeError:
    print('int8 << int64', 'TypeError')
except ValueError:
    print('int8 << int64', 'ValueError')
try:
    show('complex64 >> int16', complex64 >> int16)
except IndexError:
    print('complex64 >> int16', 'IndexError')
except OverflowError:
    print('complex64 >> int16', 'OverflowError')
except TypeError:
    print('complex64 >> int16', 'TypeError')
except ValueError:
    print('complex64 >> int16', 'ValueError')
try:
    show('int64 & int8[::-1]', int64 & int8[::-1])
except IndexError:
    print('int64 & int8[::-1]', 'IndexError')
except OverflowError:
    print('int64 & int8[::-1]', 'OverflowError')
except TypeError:
    print('int64 & int8[::-1]', 'TypeError')
except ValueError:
    print('int64 & int8[::-1]', 'ValueError')
try:
    show('int16 | int8[::-1]', int16 | int8[::-1])
except IndexError:
    print('int16 | int8[::-1]', 'IndexError')
except OverflowError:
    print('int16 | int8[::-1]', 'OverflowError')
except TypeError:
    print('int16 | int8[::-1]', 'TypeError')
except ValueError:
    print('int16 | int8[::-1]', 'ValueError')
try:
    show('float32 ^ float64', float32 ^ float64)
except IndexError:
    print('float32 ^ float64', 'IndexError')
except OverflowError:
    print('float32 ^ float64', 'OverflowError')
except TypeError:
    print('float32 ^ float64', 'TypeError')
except ValueError:
    print('float32 ^ float64', 'ValueError')
try:
    show('float64 == int64[::-1]', float64 == int64[::-1])
except IndexError:
    print('float64 == int64[::-1]', 'IndexError')
except OverflowError:
    print('float64 == int64[::-1]', 'OverflowError')
except TypeError:
    print('float64 == int64[::-1]', 'TypeError')
except ValueError:
    print('float64 == int64[::-1]', 'ValueError')
try:
    show('complex64 != float64', complex64 != float64)
except IndexError:
    print('complex64 != float64', 'IndexError')
except OverflowError:
    print('complex64 != float64', 'OverflowError')
except TypeError:
    print('complex64 != float64', 'TypeError')
except ValueError:
    print('complex64 != float64', 'ValueError')
try:
    show('uint8 < int16[::-1]', uint8 < int16[::-1])
except IndexError:
    print('uint8 < int16[::-1]', 'IndexError')
except OverflowError:
    print('uint8 < int16[::-1]', 'OverflowError')
except TypeError:
    print('uint8 < int16[::-1]', 'TypeError')
except ValueError:
    print('uint8 < int16[::-1]', 'ValueError')
try:
    show('int32 <= complex64[::-1]', int32 <= complex64[::-1])
except IndexError:
    print('int32 <= complex64[::-1]', 'IndexError')
except OverflowError:
    print('int32 <= complex64[::-1]', 'OverflowError')
except TypeError:
    print('int32 <= complex64[::-1]', 'TypeError')
except ValueError:
    print('int32 <= complex64[::-1]', 'ValueError')
try:
    show('uint32 > uint16[::-1]', uint32 > uint16[::-1])
except IndexError:
    print('uint32 > uint16[::-1]', 'IndexError')
except OverflowError:
    print('uint32 > uint16[::-1]', 'OverflowError')
except TypeError:
    print('uint32 > uint16[::-1]', 'TypeError')
except ValueError:
    print('uint32 > uint16[::-1]', 'ValueError')
try:
    show('uint64 >= uint8[::-1]', uint64 >= uint8[::-1])
except IndexError:
    print('uint64 >= uint8[::-1]', 'IndexError')
except OverflowError:
    print('uint64 >= uint8[::-1]', 'OverflowError')
except TypeError:
    print('uint64 >= uint8[::-1]', 'TypeError')
except ValueError:
    print('uint64 >= uint8[::-1]', 'ValueError')
try:
    show('float64 + float32', float64 + float32)
except IndexError:
    print('float64 + float32', 'IndexError')
except OverflowError:
    print('float64 + float32', 'OverflowError')
except TypeError:
    print('float64 + float32', 'TypeError')
except ValueError:
    print('float64 + float32', 'ValueError')
try:
    show('int8 - uint16[::-1]', int8 - uint16[::-1])
except IndexError:
    print('int8 - uint16[::-1]', 'IndexError')
except OverflowError:
    print('int8 - uint16[::-1]', 'OverflowError')
except TypeError:
    print('int8 - uint16[::-1]', 'TypeError')
except ValueError:
    print('int8 - uint16[::-1]', 'ValueError')
try:
    show('int8 * int32', int8 * int32)
except IndexError:
    print('int8 * int32', 'IndexError')
except OverflowError:
    print('int8 * int32', 'OverflowError')
except TypeError:
    print('int8 * int32', 'TypeError')
except ValueError:
    print('int8 * int32', 'ValueError')
try:
    show('uint32 / float64', uint32 / float64)
except IndexError:
    print('uint32 / float64', 'IndexError')
except OverflowError:
    print('uint32 / float64', 'OverflowError')
except TypeError:
    print('uint32 / float64', 'TypeError')
except ValueError:
    print('uint32 / float64', 'ValueError')
try:
    show('float32 // int64', float32 // int64)
except IndexError:
    print('float32 // int64', 'IndexError')
except OverflowError:
    print('float32 // int64', 'OverflowError')
except TypeError:
    print('float32 // int64', 'TypeError')
except ValueError:
    print('float32 // int64', 'ValueError')
try:
    show('int64 % uint64[::-1]', int64 % uint64[::-1])
except IndexError:
    print('int64 % uint64[::-1]', 'IndexError')
except OverflowError:
    print('int64 % uint64[::-1]', 'OverflowError')
except TypeError:
    print('int64 % uint64[::-1]', 'TypeError')
except ValueError:
    print('int64 % uint64[::-1]', 'ValueError')
try:
    show('np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1)', np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(int16 ** uint32[::-1]) * (int16 ** uint32[::-1]).dtype.type(1)', 'ValueError')
try:
    show('uint16 << bool_[::-1]', uint16 << bool_[::-1])
except IndexError:
    print('uint16 << bool_[::-1]', 'IndexError')
except OverflowError:
    print('uint16 << bool_[::-1]', 'OverflowError')
except TypeError:
    print('uint16 << bool_[::-1]', 'TypeError')
except ValueError:
    print('uint16 << bool_[::-1]', 'ValueError')
try:
    show('bool_ >> int64', bool_ >> int64)
except IndexError:
    print('bool_ >> int64', 'IndexError')
except OverflowError:
    print('bool_ >> int64', 'OverflowError')
except TypeError:
    print('bool_ >> int64', 'TypeError')
except ValueError:
    print('bool_ >> int64', 'ValueError')
try:
    show('uint16 & uint8', uint16 & uint8)
except IndexError:
    print('uint16 & uint8', 'IndexError')
except OverflowError:
    print('uint16 & uint8', 'OverflowError')
except TypeError:
    print('uint16 & uint8', 'TypeError')
except ValueError:
    print('uint16 & uint8', 'ValueError')
try:
    show('complex64 | int8', complex64 | int8)
except IndexError:
    print('complex64 | int8', 'IndexError')
except OverflowError:
    print('complex64 | int8', 'OverflowError')
except TypeError:
    print('complex64 | int8', 'TypeError')
except ValueError:
    print('complex64 | int8', 'ValueError')
try:
    show('float64 ^ int8[::-1]', float64 ^ int8[::-1])
except IndexError:
    print('float64 ^ int8[::-1]', 'IndexError')
except OverflowError:
    print('float64 ^ int8[::-1]', 'OverflowError')
except TypeError:
    print('float64 ^ int8[::-1]', 'TypeError')
except ValueError:
    print('float64 ^ int8[::-1]', 'ValueError')
try:
    show('complex64 == uint32', complex64 == uint32)
except IndexError:
    print('complex64 == uint32', 'IndexError')
except OverflowError:
    print('complex64 == uint32', 'OverflowError')
except TypeError:
    print('complex64 == uint32', 'TypeError')
except ValueError:
    print('complex64 == uint32', 'ValueError')
try:
    show('uint64 != complex128', uint64 != complex128)
except IndexError:
    print('uint64 != complex128', 'IndexError')
except OverflowError:
    print('uint64 != complex128', 'OverflowError')
except TypeError:
    print('uint64 != complex128', 'TypeError')
except ValueError:
    print('uint64 != complex128', 'ValueError')
try:
    show('uint8 < uint64[::-1]', uint8 < uint64[::-1])
except IndexError:
    print('uint8 < uint64[::-1]', 'IndexError')
except OverflowError:
    print('uint8 < uint64[::-1]', 'OverflowError')
except TypeError:
    print('uint8 < uint64[::-1]', 'TypeError')
except ValueError:
    print('uint8 < uint64[::-1]', 'ValueError')
try:
    show('uint64 <= int64', uint64 <= int64)
except IndexError:
    print('uint64 <= int64', 'IndexError')
except OverflowError:
    print('uint64 <= int64', 'OverflowError')
except TypeError:
    print('uint64 <= int64', 'TypeError')
except ValueError:
    print('uint64 <= int64', 'ValueError')
try:
    show('int32 > float64', int32 > float64)
except IndexError:
    print('int32 > float64', 'IndexError')
except OverflowError:
    print('int32 > float64', 'OverflowError')
except TypeError:
    print('int32 > float64', 'TypeError')
except ValueError:
    print('int32 > float64', 'ValueError')
try:
    show('uint8 >= complex64[::-1]', uint8 >= complex64[::-1])
except IndexError:
    print('uint8 >= complex64[::-1]', 'IndexError')
except OverflowError:
    print('uint8 >= complex64[::-1]', 'OverflowError')
except TypeError:
    print('uint8 >= complex64[::-1]', 'TypeError')
except ValueError:
    print('uint8 >= complex64[::-1]', 'ValueError')
try:
    show('uint64 + uint16', uint64 + uint16)
except IndexError:
    print('uint64 + uint16', 'IndexError')
except OverflowError:
    print('uint64 + uint16', 'OverflowError')
except TypeError:
    print('uint64 + uint16', 'TypeError')
except ValueError:
    print('uint64 + uint16', 'ValueError')
try:
    show('int64 - int64[::-1]', int64 - int64[::-1])
except IndexError:
    print('int64 - int64[::-1]', 'IndexError')
except OverflowError:
    print('int64 - int64[::-1]', 'OverflowError')
except TypeError:
    print('int64 - int64[::-1]', 'TypeError')
except ValueError:
    print('int64 - int64[::-1]', 'ValueError')
try:
    show('int16 * float64[::-1]', int16 * float64[::-1])
except IndexError:
    print('int16 * float64[::-1]', 'IndexError')
except OverflowError:
    print('int16 * float64[::-1]', 'OverflowError')
except TypeError:
    print('int16 * float64[::-1]', 'TypeError')
except ValueError:
    print('int16 * float64[::-1]', 'ValueError')
try:
    show('uint8 / float64', uint8 / float64)
except IndexError:
    print('uint8 / float64', 'IndexError')
except OverflowError:
    print('uint8 / float64', 'OverflowError')
except TypeError:
    print('uint8 / float64', 'TypeError')
except ValueError:
    print('uint8 / float64', 'ValueError')
try:
    show('uint32 // uint64[::-1]', uint32 // uint64[::-1])
except IndexError:
    print('uint32 // uint64[::-1]', 'IndexError')
except OverflowError:
    print('uint32 // uint64[::-1]', 'OverflowError')
except TypeError:
    print('uint32 // uint64[::-1]', 'TypeError')
except ValueError:
    print('uint32 // uint64[::-1]', 'ValueError')
try:
    show('complex128 % uint8', complex128 % uint8)
except IndexError:
    print('complex128 % uint8', 'IndexError')
except OverflowError:
    print('complex128 % uint8', 'OverflowError')
except TypeError:
    print('complex128 % uint8', 'TypeError')
except ValueError:
    print('complex128 % uint8', 'ValueError')
try:
    show('np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1)', np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1))
except IndexError:
    print('np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(int16 ** bool_) * (int16 ** bool_).dtype.type(1)', 'ValueError')
try:
    show('uint64 << uint64[::-1]', uint64 << uint64[::-1])
except IndexError:
    print('uint64 << uint64[::-1]', 'IndexError')
except OverflowError:
    print('uint64 << uint64[::-1]', 'OverflowError')
except TypeError:
    print('uint64 << uint64[::-1]', 'TypeError')
except ValueError:
    print('uint64 << uint64[::-1]', 'ValueError')
try:
    show('int32 >> int32[::-1]', int32 >> int32[::-1])
except IndexError:
    print('int32 >> int32[::-1]', 'IndexError')
except OverflowError:
    print('int32 >> int32[::-1]', 'OverflowError')
except TypeError:
    print('int32 >> int32[::-1]', 'TypeError')
except ValueError:
    print('int32 >> int32[::-1]', 'ValueError')
try:
    show('complex128 & uint16', complex128 & uint16)
except IndexError:
    print('complex128 & uint16', 'IndexError')
except OverflowError:
    print('complex128 & uint16', 'OverflowError')
except TypeError:
    print('complex128 & uint16', 'TypeError')
except ValueError:
    print('complex128 & uint16', 'ValueError')
try:
    show('float64 | uint8', float64 | uint8)
except IndexError:
    print('float64 | uint8', 'IndexError')
except OverflowError:
    print('float64 | uint8', 'OverflowError')
except TypeError:
    print('float64 | uint8', 'TypeError')
except ValueError:
    print('float64 | uint8', 'ValueError')
try:
    show('float32 ^ uint16[::-1]', float32 ^ uint16[::-1])
except IndexError:
    print('float32 ^ uint16[::-1]', 'IndexError')
except OverflowError:
    print('float32 ^ uint16[::-1]', 'OverflowError')
except TypeError:
    print('float32 ^ uint16[::-1]', 'TypeError')
except ValueError:
    print('float32 ^ uint16[::-1]', 'ValueError')
try:
    show('complex128 == int16', complex128 == int16)
except IndexError:
    print('complex128 == int16', 'IndexError')
except OverflowError:
    print('complex128 == int16', 'OverflowError')
except TypeError:
    print('complex128 == int16', 'TypeError')
except ValueError:
    print('complex128 == int16', 'ValueError')
try:
    show('uint8 != uint8[::-1]', uint8 != uint8[::-1])
except IndexError:
    print('uint8 != uint8[::-1]', 'IndexError')
except OverflowError:
    print('uint8 != uint8[::-1]', 'OverflowError')
except TypeError:
    print('uint8 != uint8[::-1]', 'TypeError')
except ValueError:
    print('uint8 != uint8[::-1]', 'ValueError')
try:
    show('int16 < complex128', int16 < complex128)
except IndexError:
    print('int16 < complex128', 'IndexError')
except OverflowError:
    print('int16 < complex128', 'OverflowError')
except TypeError:
    print('int16 < complex128', 'TypeError')
except ValueError:
    print('int16 < complex128', 'ValueError')
try:
    show('int8 <= bool_[::-1]', int8 <= bool_[::-1])
except IndexError:
    print('int8 <= bool_[::-1]', 'IndexError')
except OverflowError:
    print('int8 <= bool_[::-1]', 'OverflowError')
except TypeError:
    print('int8 <= bool_[::-1]', 'TypeError')
except ValueError:
    print('int8 <= bool_[::-1]', 'ValueError')
try:
    show('int64 > float64[::-1]', int64 > float64[::-1])
except IndexError:
    print('int64 > float64[::-1]', 'IndexError')
except OverflowError:
    print('int64 > float64[::-1]', 'OverflowError')
except TypeError:
    print('int64 > float64[::-1]', 'TypeError')
except ValueError:
    print('int64 > float64[::-1]', 'ValueError')
try:
    show('uint8 >= bool_[::-1]', uint8 >= bool_[::-1])
except IndexError:
    print('uint8 >= bool_[::-1]', 'IndexError')
except OverflowError:
    print('uint8 >= bool_[::-1]', 'OverflowError')
except TypeError:
    print('uint8 >= bool_[::-1]', 'TypeError')
except ValueError:
    print('uint8 >= bool_[::-1]', 'ValueError')
try:
    show('int32 + int8[::-1]', int32 + int8[::-1])
except IndexError:
    print('int32 + int8[::-1]', 'IndexError')
except OverflowError:
    print('int32 + int8[::-1]', 'OverflowError')
except TypeError:
    print('int32 + int8[::-1]', 'TypeError')
except ValueError:
    print('int32 + int8[::-1]', 'ValueError')
try:
    show('complex128 - float64', complex128 - float64)
except IndexError:
    print('complex128 - float64', 'IndexError')
except OverflowError:
    print('complex128 - float64', 'OverflowError')
except TypeError:
    print('complex128 - float64', 'TypeError')
except ValueError:
    print('complex128 - float64', 'ValueError')
try:
    show('bool_ * complex64', bool_ * complex64)
except IndexError:
    print('bool_ * complex64', 'IndexError')
except OverflowError:
    print('bool_ * complex64', 'OverflowError')
except TypeError:
    print('bool_ * complex64', 'TypeError')
except ValueError:
    print('bool_ * complex64', 'ValueError')
try:
    show('int64 / uint8[::-1]', int64 / uint8[::-1])
except IndexError:
    print('int64 / uint8[::-1]', 'IndexError')
except OverflowError:
    print('int64 / uint8[::-1]', 'OverflowError')
except TypeError:
    print('int64 / uint8[::-1]', 'TypeError')
except ValueError:
    print('int64 / uint8[::-1]', 'ValueError')
try:
    show('uint8 // int64', uint8 // int64)
except IndexError:
    print('uint8 // int64', 'IndexError')
except OverflowError:
    print('uint8 // int64', 'OverflowError')
except TypeError:
    print('uint8 // int64', 'TypeError')
except ValueError:
    print('uint8 // int64', 'ValueError')
try:
    show('uint64 % complex64', uint64 % complex64)
except IndexError:
    print('uint64 % complex64', 'IndexError')
except OverflowError:
    print('uint64 % complex64', 'OverflowError')
except TypeError:
    print('uint64 % complex64', 'TypeError')
except ValueError:
    print('uint64 % complex64', 'ValueError')
try:
    show('np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1)', np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(complex64 ** int32[::-1]) * (complex64 ** int32[::-1]).dtype.type(1)', 'ValueError')
try:
    show('complex128 << uint64', complex128 << uint64)
except IndexError:
    print('complex128 << uint64', 'IndexError')
except OverflowError:
    print('complex128 << uint64', 'OverflowError')
except TypeError:
    print('complex128 << uint64', 'TypeError')
except ValueError:
    print('complex128 << uint64', 'ValueError')
try:
    show('int16 >> int64[::-1]', int16 >> int64[::-1])
except IndexError:
    print('int16 >> int64[::-1]', 'IndexError')
except OverflowError:
    print('int16 >> int64[::-1]', 'OverflowError')
except TypeError:
    print('int16 >> int64[::-1]', 'TypeError')
except ValueError:
    print('int16 >> int64[::-1]', 'ValueError')
try:
    show('int16 & int16[::-1]', int16 & int16[::-1])
except IndexError:
    print('int16 & int16[::-1]', 'IndexError')
except OverflowError:
    print('int16 & int16[::-1]', 'OverflowError')
except TypeError:
    print('int16 & int16[::-1]', 'TypeError')
except ValueError:
    print('int16 & int16[::-1]', 'ValueError')
try:
    show('complex64 | complex64[::-1]', complex64 | complex64[::-1])
except IndexError:
    print('complex64 | complex64[::-1]', 'IndexError')
except OverflowError:
    print('complex64 | complex64[::-1]', 'OverflowError')
except TypeError:
    print('complex64 | complex64[::-1]', 'TypeError')
except ValueError:
    print('complex64 | complex64[::-1]', 'ValueError')
try:
    show('float32 ^ bool_', float32 ^ bool_)
except IndexError:
    print('float32 ^ bool_', 'IndexError')
except OverflowError:
    print('float32 ^ bool_', 'OverflowError')
except TypeError:
    print('float32 ^ bool_', 'TypeError')
except ValueError:
    print('float32 ^ bool_', 'ValueError')
try:
    show('complex64 == float32', complex64 == float32)
except IndexError:
    print('complex64 == float32', 'IndexError')
except OverflowError:
    print('complex64 == float32', 'OverflowError')
except TypeError:
    print('complex64 == float32', 'TypeError')
except ValueError:
    print('complex64 == float32', 'ValueError')
try:
    show('bool_ != uint64', bool_ != uint64)
except IndexError:
    print('bool_ != uint64', 'IndexError')
except OverflowError:
    print('bool_ != uint64', 'OverflowError')
except TypeError:
    print('bool_ != uint64', 'TypeError')
except ValueError:
    print('bool_ != uint64', 'ValueError')
try:
    show('float64 < float64', float64 < float64)
except IndexError:
    print('float64 < float64', 'IndexError')
except OverflowError:
    print('float64 < float64', 'OverflowError')
except TypeError:
    print('float64 < float64', 'TypeError')
except ValueError:
    print('float64 < float64', 'ValueError')
try:
    show('float64 <= complex64', float64 <= complex64)
except IndexError:
    print('float64 <= complex64', 'IndexError')
except OverflowError:
    print('float64 <= complex64', 'OverflowError')
except TypeError:
    print('float64 <= complex64', 'TypeError')
except ValueError:
    print('float64 <= complex64', 'ValueError')
try:
    show('int32 > int16[::-1]', int32 > int16[::-1])
except IndexError:
    print('int32 > int16[::-1]', 'IndexError')
except OverflowError:
    print('int32 > int16[::-1]', 'OverflowError')
except TypeError:
    print('int32 > int16[::-1]', 'TypeError')
except ValueError:
    print('int32 > int16[::-1]', 'ValueError')
try:
    show('uint32 >= int16', uint32 >= int16)
except IndexError:
    print('uint32 >= int16', 'IndexError')
except OverflowError:
    print('uint32 >= int16', 'OverflowError')
except TypeError:
    print('uint32 >= int16', 'TypeError')
except ValueError:
    print('uint32 >= int16', 'ValueError')
try:
    show('int16 + uint8', int16 + uint8)
except IndexError:
    print('int16 + uint8', 'IndexError')
except OverflowError:
    print('int16 + uint8', 'OverflowError')
except TypeError:
    print('int16 + uint8', 'TypeError')
except ValueError:
    print('int16 + uint8', 'ValueError')
try:
    show('uint16 - uint32', uint16 - uint32)
except IndexError:
    print('uint16 - uint32', 'IndexError')
except OverflowError:
    print('uint16 - uint32', 'OverflowError')
except TypeError:
    print('uint16 - uint32', 'TypeError')
except ValueError:
    print('uint16 - uint32', 'ValueError')
try:
    show('float32 * float32', float32 * float32)
except IndexError:
    print('float32 * float32', 'IndexError')
except OverflowError:
    print('float32 * float32', 'OverflowError')
except TypeError:
    print('float32 * float32', 'TypeError')
except ValueError:
    print('float32 * float32', 'ValueError')
try:
    show('bool_ / bool_', bool_ / bool_)
except IndexError:
    print('bool_ / bool_', 'IndexError')
except OverflowError:
    print('bool_ / bool_', 'OverflowError')
except TypeError:
    print('bool_ / bool_', 'TypeError')
except ValueError:
    print('bool_ / bool_', 'ValueError')
try:
    show('uint32 // complex64', uint32 // complex64)
except IndexError:
    print('uint32 // complex64', 'IndexError')
except OverflowError:
    print('uint32 // complex64', 'OverflowError')
except TypeError:
    print('uint32 // complex64', 'TypeError')
except ValueError:
    print('uint32 // complex64', 'ValueError')
try:
    show('int8 % float64[::-1]', int8 % float64[::-1])
except IndexError:
    print('int8 % float64[::-1]', 'IndexError')
except OverflowError:
    print('int8 % float64[::-1]', 'OverflowError')
except TypeError:
    print('int8 % float64[::-1]', 'TypeError')
except ValueError:
    print('int8 % float64[::-1]', 'ValueError')
try:
    show('np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1)', np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1))
except IndexError:
    print('np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(bool_ ** int32) * (bool_ ** int32).dtype.type(1)', 'ValueError')
try:
    show('int8 << int16[::-1]', int8 << int16[::-1])
except IndexError:
    print('int8 << int16[::-1]', 'IndexError')
except OverflowError:
    print('int8 << int16[::-1]', 'OverflowError')
except TypeError:
    print('int8 << int16[::-1]', 'TypeError')
except ValueError:
    print('int8 << int16[::-1]', 'ValueError')
try:
    show('complex128 >> float32', complex128 >> float32)
except IndexError:
    print('complex128 >> float32', 'IndexError')
except OverflowError:
    print('complex128 >> float32', 'OverflowError')
except TypeError:
    print('complex128 >> float32', 'TypeError')
except ValueError:
    print('complex128 >> float32', 'ValueError')
try:
    show('float64 & int32[::-1]', float64 & int32[::-1])
except IndexError:
    print('float64 & int32[::-1]', 'IndexError')
except OverflowError:
    print('float64 & int32[::-1]', 'OverflowError')
except TypeError:
    print('float64 & int32[::-1]', 'TypeError')
except ValueError:
    print('float64 & int32[::-1]', 'ValueError')
try:
    show('uint64 | float32[::-1]', uint64 | float32[::-1])
except IndexError:
    print('uint64 | float32[::-1]', 'IndexError')
except OverflowError:
    print('uint64 | float32[::-1]', 'OverflowError')
except TypeError:
    print('uint64 | float32[::-1]', 'TypeError')
except ValueError:
    print('uint64 | float32[::-1]', 'ValueError')
try:
    show('complex128 ^ int64[::-1]', complex128 ^ int64[::-1])
except IndexError:
    print('complex128 ^ int64[::-1]', 'IndexError')
except OverflowError:
    print('complex128 ^ int64[::-1]', 'OverflowError')
except TypeError:
    print('complex128 ^ int64[::-1]', 'TypeError')
except ValueError:
    print('complex128 ^ int64[::-1]', 'ValueError')
try:
    show('int64 == bool_', int64 == bool_)
except IndexError:
    print('int64 == bool_', 'IndexError')
except OverflowError:
    print('int64 == bool_', 'OverflowError')
except TypeError:
    print('int64 == bool_', 'TypeError')
except ValueError:
    print('int64 == bool_', 'ValueError')
try:
    show('uint16 != int16', uint16 != int16)
except IndexError:
    print('uint16 != int16', 'IndexError')
except OverflowError:
    print('uint16 != int16', 'OverflowError')
except TypeError:
    print('uint16 != int16', 'TypeError')
except ValueError:
    print('uint16 != int16', 'ValueError')
try:
    show('uint64 < uint32[::-1]', uint64 < uint32[::-1])
except IndexError:
    print('uint64 < uint32[::-1]', 'IndexError')
except OverflowError:
    print('uint64 < uint32[::-1]', 'OverflowError')
except TypeError:
    print('uint64 < uint32[::-1]', 'TypeError')
except ValueError:
    print('uint64 < uint32[::-1]', 'ValueError')
try:
    show('uint16 <= complex128', uint16 <= complex128)
except IndexError:
    print('uint16 <= complex128', 'IndexError')
except OverflowError:
    print('uint16 <= complex128', 'OverflowError')
except TypeError:
    print('uint16 <= complex128', 'TypeError')
except ValueError:
    print('uint16 <= complex128', 'ValueError')
try:
    show('complex64 > int64[::-1]', complex64 > int64[::-1])
except IndexError:
    print('complex64 > int64[::-1]', 'IndexError')
except OverflowError:
    print('complex64 > int64[::-1]', 'OverflowError')
except TypeError:
    print('complex64 > int64[::-1]', 'TypeError')
except ValueError:
    print('complex64 > int64[::-1]', 'ValueError')
try:
    show('complex64 >= bool_[::-1]', complex64 >= bool_[::-1])
except IndexError:
    print('complex64 >= bool_[::-1]', 'IndexError')
except OverflowError:
    print('complex64 >= bool_[::-1]', 'OverflowError')
except TypeError:
    print('complex64 >= bool_[::-1]', 'TypeError')
except ValueError:
    print('complex64 >= bool_[::-1]', 'ValueError')
try:
    show('float32 + int32', float32 + int32)
except IndexError:
    print('float32 + int32', 'IndexError')
except OverflowError:
    print('float32 + int32', 'OverflowError')
except TypeError:
    print('float32 + int32', 'TypeError')
except ValueError:
    print('float32 + int32', 'ValueError')
try:
    show('uint16 - uint16[::-1]', uint16 - uint16[::-1])
except IndexError:
    print('uint16 - uint16[::-1]', 'IndexError')
except OverflowError:
    print('uint16 - uint16[::-1]', 'OverflowError')
except TypeError:
    print('uint16 - uint16[::-1]', 'TypeError')
except ValueError:
    print('uint16 - uint16[::-1]', 'ValueError')
try:
    show('int8 * uint8[::-1]', int8 * uint8[::-1])
except IndexError:
    print('int8 * uint8[::-1]', 'IndexError')
except OverflowError:
    print('int8 * uint8[::-1]', 'OverflowError')
except TypeError:
    print('int8 * uint8[::-1]', 'TypeError')
except ValueError:
    print('int8 * uint8[::-1]', 'ValueError')
try:
    show('int8 / complex128', int8 / complex128)
except IndexError:
    print('int8 / complex128', 'IndexError')
except OverflowError:
    print('int8 / complex128', 'OverflowError')
except TypeError:
    print('int8 / complex128', 'TypeError')
except ValueError:
    print('int8 / complex128', 'ValueError')
try:
    show('uint16 // int8[::-1]', uint16 // int8[::-1])
except IndexError:
    print('uint16 // int8[::-1]', 'IndexError')
except OverflowError:
    print('uint16 // int8[::-1]', 'OverflowError')
except TypeError:
    print('uint16 // int8[::-1]', 'TypeError')
except ValueError:
    print('uint16 // int8[::-1]', 'ValueError')
try:
    show('int16 % complex64[::-1]', int16 % complex64[::-1])
except IndexError:
    print('int16 % complex64[::-1]', 'IndexError')
except OverflowError:
    print('int16 % complex64[::-1]', 'OverflowError')
except TypeError:
    print('int16 % complex64[::-1]', 'TypeError')
except ValueError:
    print('int16 % complex64[::-1]', 'ValueError')
try:
    show('np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1)', np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1))
except IndexError:
    print('np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(float64 ** uint16[::-1]) * (float64 ** uint16[::-1]).dtype.type(1)', 'ValueError')
try:
    show('int64 << complex128[::-1]', int64 << complex128[::-1])
except IndexError:
    print('int64 << complex128[::-1]', 'IndexError')
except OverflowError:
    print('int64 << complex128[::-1]', 'OverflowError')
except TypeError:
    print('int64 << complex128[::-1]', 'TypeError')
except ValueError:
    print('int64 << complex128[::-1]', 'ValueError')
try:
    show('int8 >> complex64[::-1]', int8 >> complex64[::-1])
except IndexError:
    print('int8 >> complex64[::-1]', 'IndexError')
except OverflowError:
    print('int8 >> complex64[::-1]', 'OverflowError')
except TypeError:
    print('int8 >> complex64[::-1]', 'TypeError')
except ValueError:
    print('int8 >> complex64[::-1]', 'ValueError')
try:
    show('complex64 & complex128', complex64 & complex128)
except IndexError:
    print('complex64 & complex128', 'IndexError')
except OverflowError:
    print('complex64 & complex128', 'OverflowError')
except TypeError:
    print('complex64 & complex128', 'TypeError')
except ValueError:
    print('complex64 & complex128', 'ValueError')
try:
    show('uint8 | uint32[::-1]', uint8 | uint32[::-1])
except IndexError:
    print('uint8 | uint32[::-1]', 'IndexError')
except OverflowError:
    print('uint8 | uint32[::-1]', 'OverflowError')
except TypeError:
    print('uint8 | uint32[::-1]', 'TypeError')
except ValueError:
    print('uint8 | uint32[::-1]', 'ValueError')
try:
    show('int16 ^ float32[::-1]', int16 ^ float32[::-1])
except IndexError:
    print('int16 ^ float32[::-1]', 'IndexError')
except OverflowError:
    print('int16 ^ float32[::-1]', 'OverflowError')
except TypeError:
    print('int16 ^ float32[::-1]', 'TypeError')
except ValueError:
    print('int16 ^ float32[::-1]', 'ValueError')
try:
    show('float32 == complex128[::-1]', float32 == complex128[::-1])
except IndexError:
    print('float32 == complex128[::-1]', 'IndexError')
except OverflowError:
    print('float32 == complex128[::-1]', 'OverflowError')
except TypeError:
    print('float32 == complex128[::-1]', 'TypeError')
except ValueError:
    print('float32 == complex128[::-1]', 'ValueError')
try:
    show('int64 != int32[::-1]', int64 != int32[::-1])
except IndexError:
    print('int64 != int32[::-1]', 'IndexError')
except OverflowError:
    print('int64 != int32[::-1]', 'OverflowError')
except TypeError:
    print('int64 != int32[::-1]', 'TypeError')
except ValueError:
    print('int64 != int32[::-1]', 'ValueError')
try:
    show('complex64 < uint16[::-1]', complex64 < uint16[::-1])
except IndexError:
    print('complex64 < uint16[::-1]', 'IndexError')
except OverflowError:
    print('complex64 < uint16[::-1]', 'OverflowError')
except TypeError:
    print('complex64 < uint16[::-1]', 'TypeError')
except ValueError:
    print('complex64 < uint16[::-1]', 'ValueError')
try:
    show('uint32 <= bool_', uint32 <= bool_)
except IndexError:
    print('uint32 <= bool_', 'IndexError')
except OverflowError:
    print('uint32 <= bool_', 'OverflowError')
except TypeError:
    print('uint32 <= bool_', 'TypeError')
except ValueError:
    print('uint32 <= bool_', 'ValueError')
try:
    show('float32 > uint8[::-1]', float32 > uint8[::-1])
except IndexError:
    print('float32 > uint8[::-1]', 'IndexError')
except OverflowError:
    print('float32 > uint8[::-1]', 'OverflowError')
except TypeError:
    print('float32 > uint8[::-1]', 'TypeError')
except ValueError:
    print('float32 > uint8[::-1]', 'ValueError')
try:
    show('uint8 >= complex128', uint8 >= complex128)
except IndexError:
    print('uint8 >= complex128', 'IndexError')
except OverflowError:
    print('uint8 >= complex128', 'OverflowError')
except TypeError:
    print('uint8 >= complex128', 'TypeError')
except ValueError:
    print('uint8 >= complex128', 'ValueError')
try:
    show('uint32 + complex128', uint32 + complex128)
except IndexError:
    print('uint32 + complex128', 'IndexError')
except OverflowError:
    print('uint32 + complex128', 'OverflowError')
except TypeError:
    print('uint32 + complex128', 'TypeError')
except ValueError:
    print('uint32 + complex128', 'ValueError')
try:
    show('float32 - uint32[::-1]', float32 - uint32[::-1])
except IndexError:
    print('float32 - uint32[::-1]', 'IndexError')
except OverflowError:
    print('float32 - uint32[::-1]', 'OverflowError')
except TypeError:
    print('float32 - uint32[::-1]', 'TypeError')
except ValueError:
    print('float32 - uint32[::-1]', 'ValueError')
try:
    show('float64 * bool_[::-1]', float64 * bool_[::-1])
except IndexError:
    print('float64 * bool_[::-1]', 'IndexError')
except OverflowError:
    print('float64 * bool_[::-1]', 'OverflowError')
except TypeError:
    print('float64 * bool_[::-1]', 'TypeError')
except ValueError:
    print('float64 * bool_[::-1]', 'ValueError')
try:
    show('uint8 / int8', uint8 / int8)
except IndexError:
    print('uint8 / int8', 'IndexError')
except OverflowError:
    print('uint8 / int8', 'OverflowError')
except TypeError:
    print('uint8 / int8', 'TypeError')
except ValueError:
    print('uint8 / int8', 'ValueError')
try:
    show('bool_ // float64[::-1]', bool_ // float64[::-1])
except IndexError:
    print('bool_ // float64[::-1]', 'IndexError')
except OverflowError:
    print('bool_ // float64[::-1]', 'OverflowError')
except TypeError:
    print('bool_ // float64[::-1]', 'TypeError')
except ValueError:
    print('bool_ // float64[::-1]', 'ValueError')
try:
    show('uint64 % int32[::-1]', uint64 % int32[::-1])
except IndexError:
    print('uint64 % int32[::-1]', 'IndexError')
except OverflowError:
    print('uint64 % int32[::-1]', 'OverflowError')
except TypeError:
    print('uint64 % int32[::-1]', 'TypeError')
except ValueError:
    print('uint64 % int32[::-1]', 'ValueError')
try:
    show('np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1)', np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1))
except IndexError:
    print('np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(uint32 ** uint32) * (uint32 ** uint32).dtype.type(1)', 'ValueError')
