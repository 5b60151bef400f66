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
    show('float32[:0] << (np.float32(2))', float32[:0] << (np.float32(2)))
except IndexError:
    print('float32[:0] << (np.float32(2))', 'IndexError')
except OverflowError:
    print('float32[:0] << (np.float32(2))', 'OverflowError')
except TypeError:
    print('float32[:0] << (np.float32(2))', 'TypeError')
except ValueError:
    print('float32[:0] << (np.float32(2))', 'ValueError')
try:
    show('float64 * (np.uint64(3))', float64 * (np.uint64(3)))
except IndexError:
    print('float64 * (np.uint64(3))', 'IndexError')
except OverflowError:
    print('float64 * (np.uint64(3))', 'OverflowError')
except TypeError:
    print('float64 * (np.uint64(3))', 'TypeError')
except ValueError:
    print('float64 * (np.uint64(3))', 'ValueError')
try:
    show('(True) / int8', (True) / int8)
except IndexError:
    print('(True) / int8', 'IndexError')
except OverflowError:
    print('(True) / int8', 'OverflowError')
except TypeError:
    print('(True) / int8', 'TypeError')
except ValueError:
    print('(True) / int8', 'ValueError')
try:
    show('(300) >= int32', (300) >= int32)
except IndexError:
    print('(300) >= int32', 'IndexError')
except OverflowError:
    print('(300) >= int32', 'OverflowError')
except TypeError:
    print('(300) >= int32', 'TypeError')
except ValueError:
    print('(300) >= int32', 'ValueError')
try:
    show('complex128 < (300)', complex128 < (300))
except IndexError:
    print('complex128 < (300)', 'IndexError')
except OverflowError:
    print('complex128 < (300)', 'OverflowError')
except TypeError:
    print('complex128 < (300)', 'TypeError')
except ValueError:
    print('complex128 < (300)', 'ValueError')
try:
    show('(2j) << uint16', (2j) << uint16)
except IndexError:
    print('(2j) << uint16', 'IndexError')
except OverflowError:
    print('(2j) << uint16', 'OverflowError')
except TypeError:
    print('(2j) << uint16', 'TypeError')
except ValueError:
    print('(2j) << uint16', 'ValueError')
try:
    show('uint16 % (-2)', uint16 % (-2))
except IndexError:
    print('uint16 % (-2)', 'IndexError')
except OverflowError:
    print('uint16 % (-2)', 'OverflowError')
except TypeError:
    print('uint16 % (-2)', 'TypeError')
except ValueError:
    print('uint16 % (-2)', 'ValueError')
try:
    show('(3) * uint8', (3) * uint8)
except IndexError:
    print('(3) * uint8', 'IndexError')
except OverflowError:
    print('(3) * uint8', 'OverflowError')
except TypeError:
    print('(3) * uint8', 'TypeError')
except ValueError:
    print('(3) * uint8', 'ValueError')
try:
    show('complex64 - (np.uint64(3))', complex64 - (np.uint64(3)))
except IndexError:
    print('complex64 - (np.uint64(3))', 'IndexError')
except OverflowError:
    print('complex64 - (np.uint64(3))', 'OverflowError')
except TypeError:
    print('complex64 - (np.uint64(3))', 'TypeError')
except ValueError:
    print('complex64 - (np.uint64(3))', 'ValueError')
try:
    show('(True) > float64', (True) > float64)
except IndexError:
    print('(True) > float64', 'IndexError')
except OverflowError:
    print('(True) > float64', 'OverflowError')
except TypeError:
    print('(True) > float64', 'TypeError')
except ValueError:
    print('(True) > float64', 'ValueError')
try:
    show('float64 >> (np.int8(-2))', float64 >> (np.int8(-2)))
except IndexError:
    print('float64 >> (np.int8(-2))', 'IndexError')
except OverflowError:
    print('float64 >> (np.int8(-2))', 'OverflowError')
except TypeError:
    print('float64 >> (np.int8(-2))', 'TypeError')
except ValueError:
    print('float64 >> (np.int8(-2))', 'ValueError')
try:
    show('(np.float32(2)) * int32', (np.float32(2)) * int32)
except IndexError:
    print('(np.float32(2)) * int32', 'IndexError')
except OverflowError:
    print('(np.float32(2)) * int32', 'OverflowError')
except TypeError:
    print('(np.float32(2)) * int32', 'TypeError')
except ValueError:
    print('(np.float32(2)) * int32', 'ValueError')
try:
    show('uint16 | (3)', uint16 | (3))
except IndexError:
    print('uint16 | (3)', 'IndexError')
except OverflowError:
    print('uint16 | (3)', 'OverflowError')
except TypeError:
    print('uint16 | (3)', 'TypeError')
except ValueError:
    print('uint16 | (3)', 'ValueError')
try:
    show('int64 >> (2j)', int64 >> (2j))
except IndexError:
    print('int64 >> (2j)', 'IndexError')
except OverflowError:
    print('int64 >> (2j)', 'OverflowError')
except TypeError:
    print('int64 >> (2j)', 'TypeError')
except ValueError:
    print('int64 >> (2j)', 'ValueError')
try:
    show('uint32 % (0.5)', uint32 % (0.5))
except IndexError:
    print('uint32 % (0.5)', 'IndexError')
except OverflowError:
    print('uint32 % (0.5)', 'OverflowError')
except TypeError:
    print('uint32 % (0.5)', 'TypeError')
except ValueError:
    print('uint32 % (0.5)', 'ValueError')
try:
    show('(0.5) / complex64', (0.5) / complex64)
except IndexError:
    print('(0.5) / complex64', 'IndexError')
except OverflowError:
    print('(0.5) / complex64', 'OverflowError')
except TypeError:
    print('(0.5) / complex64', 'TypeError')
except ValueError:
    print('(0.5) / complex64', 'ValueError')
try:
    show('int16 >= (np.uint64(3))', int16 >= (np.uint64(3)))
except IndexError:
    print('int16 >= (np.uint64(3))', 'IndexError')
except OverflowError:
    print('int16 >= (np.uint64(3))', 'OverflowError')
except TypeError:
    print('int16 >= (np.uint64(3))', 'TypeError')
except ValueError:
    print('int16 >= (np.uint64(3))', 'ValueError')
try:
    show('uint16[:0] / (0.5)', uint16[:0] / (0.5))
except IndexError:
    print('uint16[:0] / (0.5)', 'IndexError')
except OverflowError:
    print('uint16[:0] / (0.5)', 'OverflowError')
except TypeError:
    print('uint16[:0] / (0.5)', 'TypeError')
except ValueError:
    print('uint16[:0] / (0.5)', 'ValueError')
try:
    show('int8[:0] == (np.uint64(3))', int8[:0] == (np.uint64(3)))
except IndexError:
    print('int8[:0] == (np.uint64(3))', 'IndexError')
except OverflowError:
    print('int8[:0] == (np.uint64(3))', 'OverflowError')
except TypeError:
    print('int8[:0] == (np.uint64(3))', 'TypeError')
except ValueError:
    print('int8[:0] == (np.uint64(3))', 'ValueError')
try:
    show('(np.int8(-2)) - int32', (np.int8(-2)) - int32)
except IndexError:
    print('(np.int8(-2)) - int32', 'IndexError')
except OverflowError:
    print('(np.int8(-2)) - int32', 'OverflowError')
except TypeError:
    print('(np.int8(-2)) - int32', 'TypeError')
except ValueError:
    print('(np.int8(-2)) - int32', 'ValueError')
try:
    show('complex64[:0] % (3)', complex64[:0] % (3))
except IndexError:
    print('complex64[:0] % (3)', 'IndexError')
except OverflowError:
    print('complex64[:0] % (3)', 'OverflowError')
except TypeError:
    print('complex64[:0] % (3)', 'TypeError')
except ValueError:
    print('complex64[:0] % (3)', 'ValueError')
try:
    show('np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1)', np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1))
except IndexError:
    print('np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1)', 'IndexError')
except OverflowError:
    print('np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1)', 'OverflowError')
except TypeError:
    print('np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1)', 'TypeError')
except ValueError:
    print('np.isfinite(float32[:0] ** (np.int8(-2))) * (float32[:0] ** (np.int8(-2))).dtype.type(1)', 'ValueError')
try:
    show('int8[:0] >= (-2)', int8[:0] >= (-2))
except IndexError:
    print('int8[:0] >= (-2)', 'IndexError')
except OverflowError:
    print('int8[:0] >= (-2)', 'OverflowError')
except TypeError:
    print('int8[:0] >= (-2)', 'TypeError')
except ValueError:
    print('int8[:0] >= (-2)', 'ValueError')
try:
    show('uint32 * (np.array(2.0))', uint32 * (np.array(2.0)))
except IndexError:
    print('uint32 * (np.array(2.0))', 'IndexError')
except OverflowError:
    print('uint32 * (np.array(2.0))', 'OverflowError')
except TypeError:
    print('uint32 * (np.array(2.0))', 'TypeError')
except ValueError:
    print('uint32 * (np.array(2.0))', 'ValueError')
try:
    show('float64 ^ (-2)', float64 ^ (-2))
except IndexError:
    print('float64 ^ (-2)', 'IndexError')
except OverflowError:
    print('float64 ^ (-2)', 'OverflowError')
except TypeError:
    print('float64 ^ (-2)', 'TypeError')
except ValueError:
    print('float64 ^ (-2)', 'ValueError')
try:
    show('int32 > (-2)', int32 > (-2))
except IndexError:
    print('int32 > (-2)', 'IndexError')
except OverflowError:
    print('int32 > (-2)', 'OverflowError')
except TypeError:
    print('int32 > (-2)', 'TypeError')
except ValueError:
    print('int32 > (-2)', 'ValueError')
try:
    show('uint16 == (np.float32(2))', uint16 == (np.float32(2)))
except IndexError:
    print('uint16 == (np.float32(2))', 'IndexError')
except OverflowError:
    print('uint16 == (np.float32(2))', 'OverflowError')
except TypeError:
    print('uint16 == (np.float32(2))', 'TypeError')
except ValueError:
    print('uint16 == (np.float32(2))', 'ValueError')
try:
    show('(True) <= float32', (True) <= float32)
except IndexError:
    print('(True) <= float32', 'IndexError')
except OverflowError:
    print('(True) <= float32', 'OverflowError')
except TypeError:
    print('(True) <= float32', 'TypeError')
except ValueError:
    print('(True) <= float32', 'ValueError')
try:
    show('uint32[:0] - (np.uint64(3))', uint32[:0] - (np.uint64(3)))
except IndexError:
    print('uint32[:0] - (np.uint64(3))', 'IndexError')
except OverflowError:
    print('uint32[:0] - (np.uint64(3))', 'OverflowError')
except TypeError:
    print('uint32[:0] - (np.uint64(3))', 'TypeError')
except ValueError:
    print('uint32[:0] - (np.uint64(3))', 'ValueError')
try:
    show('int8[:0] | (np.float32(2))', int8[:0] | (np.float32(2)))
except IndexError:
    print('int8[:0] | (np.float32(2))', 'IndexError')
except OverflowError:
    print('int8[:0] | (np.float32(2))', 'OverflowError')
except TypeError:
    print('int8[:0] | (np.float32(2))', 'TypeError')
except ValueError:
    print('int8[:0] | (np.float32(2))', 'ValueError')
try:
    show('(np.array(2.0)) < int32[:0]', (np.array(2.0)) < int32[:0])
except IndexError:
    print('(np.array(2.0)) < int32[:0]', 'IndexError')
except OverflowError:
    print('(np.array(2.0)) < int32[:0]', 'OverflowError')
except TypeError:
    print('(np.array(2.0)) < int32[:0]', 'TypeError')
except ValueError:
    print('(np.array(2.0)) < int32[:0]', 'ValueError')
try:
    show('complex128[:0] <= (np.float32(2))', complex128[:0] <= (np.float32(2)))
except IndexError:
    print('complex128[:0] <= (np.float32(2))', 'IndexError')
except OverflowError:
    print('complex128[:0] <= (np.float32(2))', 'OverflowError')
except TypeError:
    print('complex128[:0] <= (np.float32(2))', 'TypeError')
except ValueError:
    print('complex128[:0] <= (np.float32(2))', 'ValueError')
try:
    show('(300) ^ float32[:0]', (300) ^ float32[:0])
except IndexError:
    print('(300) ^ float32[:0]', 'IndexError')
except OverflowError:
    print('(300) ^ float32[:0]', 'OverflowError')
except TypeError:
    print('(300) ^ float32[:0]', 'TypeError')
except ValueError:
    print('(300) ^ float32[:0]', 'ValueError')
try:
    show('(np.array(2.0)) >= bool_', (np.array(2.0)) >= bool_)
except IndexError:
    print('(np.array(2.0)) >= bool_', 'IndexError')
except OverflowError:
    print('(np.array(2.0)) >= bool_', 'OverflowError')
except TypeError:
    print('(np.array(2.0)) >= bool_', 'TypeError')
except ValueError:
    print('(np.array(2.0)) >= bool_', 'ValueError')
try:
    show('uint64[:0] * (np.uint64(3))', uint64[:0] * (np.uint64(3)))
except IndexError:
    print('uint64[:0] * (np.uint64(3))', 'IndexError')
except OverflowError:
    print('uint64[:0] * (np.uint64(3))', 'OverflowError')
except TypeError:
    print('uint64[:0] * (np.uint64(3))', 'TypeError')
except ValueError:
    print('uint64[:0] * (np.uint64(3))', 'ValueError')
try:
    show('int64 // (-2)', int64 // (-2))
except IndexError:
    print('int64 // (-2)', 'IndexError')
except OverflowError:
    print('int64 // (-2)', 'OverflowError')
except TypeError:
    print('int64 // (-2)', 'TypeError')
except ValueError:
    print('int64 // (-2)', 'ValueError')
try:
    show('(True) & uint16', (True) & uint16)
except IndexError:
    print('(True) & uint16', 'IndexError')
except OverflowError:
    print('(True) & uint16', 'OverflowError')
except TypeError:
    print('(True) & uint16', 'TypeError')
except ValueError:
    print('(True) & uint16', 'ValueError')
try:
    show('(3) & uint32[:0]', (3) & uint32[:0])
except IndexError:
    print('(3) & uint32[:0]', 'IndexError')
except OverflowError:
    print('(3) & uint32[:0]', 'OverflowError')
except TypeError:
    print('(3) & uint32[:0]', 'TypeError')
except ValueError:
    print('(3) & uint32[:0]', 'ValueError')
try:
    show('(np.array(2.0)) + complex128', (np.array(2.0)) + complex128)
except IndexError:
    print('(np.array(2.0)) + complex128', 'IndexError')
except OverflowError:
    print('(np.array(2.0)) + complex128', 'OverflowError')
except TypeError:
    print('(np.array(2.0)) + complex128', 'TypeError')
except ValueError:
    print('(np.array(2.0)) + complex128', 'ValueError')
try:
    show('complex64[:0] % (np.int8(-2))', complex64[:0] % (np.int8(-2)))
except IndexError:
    print('complex64[:0] % (np.int8(-2))', 'IndexError')
except OverflowError:
    print('complex64[:0] % (np.int8(-2))', 'OverflowError')
except TypeError:
    print('complex64[:0] % (np.int8(-2))', 'TypeError')
except ValueError:
    print('complex64[:0] % (np.int8(-2))', 'ValueError')
try:
    show('uint8 == (2j)', uint8 == (2j))
except IndexError:
    print('uint8 == (2j)', 'IndexError')
except OverflowError:
    print('uint8 == (2j)', 'OverflowError')
except TypeError:
    print('uint8 == (2j)', 'TypeError')
except ValueError:
    print('uint8 == (2j)', 'ValueError')
try:
    show('(True) == int64[:0]', (True) == int64[:0])
except IndexError:
    print('(True) == int64[:0]', 'IndexError')
except OverflowError:
    print('(True) == int64[:0]', 'OverflowError')
except TypeError:
    print('(True) == int64[:0]', 'TypeError')
except ValueError:
    print('(True) == int64[:0]', 'ValueError')
try:
    show('(np.float32(2)) % uint32[:0]', (np.float32(2)) % uint32[:0])
except IndexError:
    print('(np.float32(2)) % uint32[:0]', 'IndexError')
except OverflowError:
    print('(np.float32(2)) % uint32[:0]', 'OverflowError')
except TypeError:
    print('(np.float32(2)) % uint32[:0]', 'TypeError')
except ValueError:
    print('(np.float32(2)) % uint32[:0]', 'ValueError')
try:
    show('uint64 % (3)', uint64 % (3))
except IndexError:
    print('uint64 % (3)', 'IndexError')
except OverflowError:
    print('uint64 % (3)', 'OverflowError')
except TypeError:
    print('uint64 % (3)', 'TypeError')
except ValueError:
    print('uint64 % (3)', 'ValueError')
try:
    show('(np.int8(-2)) - int16', (np.int8(-2)) - int16)
except IndexError:
    print('(np.int8(-2)) - int16', 'IndexError')
except OverflowError:
    print('(np.int8(-2)) - int16', 'OverflowError')
except TypeError:
    print('(np.int8(-2)) - int16', 'TypeError')
except ValueError:
    print('(np.int8(-2)) - int16', 'ValueError')
try:
    show('(True) < uint32', (True) < uint32)
except IndexError:
    print('(True) < uint32', 'IndexError')
except OverflowError:
    print('(True) < uint32', 'OverflowError')
except TypeError:
    print('(True) < uint32', 'TypeError')
except ValueError:
    print('(True) < uint32', 'ValueError')
try:
    show('(3) >= complex128', (3) >= complex128)
except IndexError:
    print('(3) >= complex128', 'IndexError')
except OverflowError:
    print('(3) >= complex128', 'OverflowError')
except TypeError:
    print('(3) >= complex128', 'TypeError')
except ValueError:
    print('(3) >= complex128', 'ValueError')
try:
    show('uint8[:0] + (np.int8(-2))', uint8[:0] + (np.int8(-2)))
except IndexError:
    print('uint8[:0] + (np.int8(-2))', 'IndexError')
except OverflowError:
    print('uint8[:0] + (np.int8(-2))', 'OverflowError')
except TypeError:
    print('uint8[:0] + (np.int8(-2))', 'TypeError')
except ValueError:
    print('uint8[:0] + (np.int8(-2))', 'ValueError')
try:
    show('(np.int8(-2)) + uint16', (np.int8(-2)) + uint16)
except IndexError:
    print('(np.int8(-2)) + uint16', 'IndexError')
except OverflowError:
    print('(np.int8(-2)) + uint16', 'OverflowError')
except TypeError:
    print('(np.int8(-2)) + uint16', 'TypeError')
except ValueError:
    print('(np.int8(-2)) + uint16', 'ValueError')
try:
    show('complex128 > (np.int8(-2))', complex128 > (np.int8(-2)))
except IndexError:
    print('complex128 > (np.int8(-2))', 'IndexError')
except OverflowError:
    print('complex128 > (np.int8(-2))', 'OverflowError')
except TypeError:
    print('complex128 > (np.int8(-2))', 'TypeError')
except ValueError:
    print('complex128 > (np.int8(-2))', 'ValueError')
try:
    show('bool_[:0] / (np.uint64(3))', bool_[:0] / (np.uint64(3)))
except IndexError:
    print('bool_[:0] / (np.uint64(3))', 'IndexError')
except OverflowError:
    print('bool_[:0] / (np.uint64(3))', 'OverflowError')
except TypeError:
    print('bool_[:0] / (np.uint64(3))', 'TypeError')
except ValueError:
    print('bool_[:0] / (np.uint64(3))', 'ValueError')
try:
    show('uint64[:0] >> (0.5)', uint64[:0] >> (0.5))
except IndexError:
    print('uint64[:0] >> (0.5)', 'IndexError')
except OverflowError:
    print('uint64[:0] >> (0.5)', 'OverflowError')
except TypeError:
    print('uint64[:0] >> (0.5)', 'TypeError')
except ValueError:
    print('uint64[:0] >> (0.5)', 'ValueError')
try:
    show('bool_[:0] <= (3)', bool_[:0] <= (3))
except IndexError:
    print('bool_[:0] <= (3)', 'IndexError')
except OverflowError:
    print('bool_[:0] <= (3)', 'OverflowError')
except TypeError:
    print('bool_[:0] <= (3)', 'TypeError')
except ValueError:
    print('bool_[:0] <= (3)', 'ValueError')
try:
    show('int8 >> (3)', int8 >> (3))
except IndexError:
    print('int8 >> (3)', 'IndexError')
except OverflowError:
    print('int8 >> (3)', 'OverflowError')
except TypeError:
    print('int8 >> (3)', 'TypeError')
except ValueError:
    print('int8 >> (3)', 'ValueError')
try:
    show('complex128 // (-2)', complex128 // (-2))
except IndexError:
    print('complex128 // (-2)', 'IndexError')
except OverflowError:
    print('complex128 // (-2)', 'OverflowError')
except TypeError:
    print('complex128 // (-2)', 'TypeError')
except ValueError:
    print('complex128 // (-2)', 'ValueError')
try:
    show('(True) // bool_[:0]', (True) // bool_[:0])
except IndexError:
    print('(True) // bool_[:0]', 'IndexError')
except OverflowError:
    print('(True) // bool_[:0]', 'OverflowError')
except TypeError:
    print('(True) // bool_[:0]', 'TypeError')
except ValueError:
    print('(True) // bool_[:0]', 'ValueError')
try:
    show('uint16 - (300)', uint16 - (300))
except IndexError:
    print('uint16 - (300)', 'IndexError')
except OverflowError:
    print('uint16 - (300)', 'OverflowError')
except TypeError:
    print('uint16 - (300)', 'TypeError')
except ValueError:
    print('uint16 - (300)', 'ValueError')
try:
    show('(0.5) ^ float32', (0.5) ^ float32)
except IndexError:
    print('(0.5) ^ float32', 'IndexError')
except OverflowError:
    print('(0.5) ^ float32', 'OverflowError')
except TypeError:
    print('(0.5) ^ float32', 'TypeError')
except ValueError:
    print('(0.5) ^ float32', 'ValueError')
try:
    show('int32[:0] < (3)', int32[:0] < (3))
except IndexError:
    print('int32[:0] < (3)', 'IndexError')
except OverflowError:
    print('int32[:0] < (3)', 'OverflowError')
except TypeError:
    print('int32[:0] < (3)', 'TypeError')
except ValueError:
    print('int32[:0] < (3)', 'ValueError')
try:
    show('(3) >= int64[:0]', (3) >= int64[:0])
except IndexError:
    print('(3) >= int64[:0]', 'IndexError')
except OverflowError:
    print('(3) >= int64[:0]', 'OverflowError')
except TypeError:
    print('(3) >= int64[:0]', 'TypeError')
except ValueError:
    print('(3) >= int64[:0]', 'ValueError')
try:
    a = int32.copy(); a *= uint16[::-1]
    show('a = int32.copy(); a *= uint16[::-1]; a', a)
except IndexError:
    print('a = int32.copy(); a *= uint16[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int32.copy(); a *= uint16[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int32.copy(); a *= uint16[::-1]; a', 'TypeError')
except ValueError:
    print('a = int32.copy(); a *= uint16[::-1]; a', 'ValueError')
try:
    a = int64.copy(); a -= int8[::-1]
    show('a = int64.copy(); a -= int8[::-1]; a', a)
except IndexError:
    print('a = int64.copy(); a -= int8[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int64.copy(); a -= int8[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int64.copy(); a -= int8[::-1]; a', 'TypeError')
except ValueError:
    print('a = int64.copy(); a -= int8[::-1]; a', 'ValueError')
try:
    a = uint32.copy(); a //= uint8[::-1]
    show('a = uint32.copy(); a //= uint8[::-1]; a', a)
except IndexError:
    print('a = uint32.copy(); a //= uint8[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint32.copy(); a //= uint8[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint32.copy(); a //= uint8[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint32.copy(); a //= uint8[::-1]; a', 'ValueError')
try:
    a = complex64.copy(); a &= uint32[::-1]
    show('a = complex64.copy(); a &= uint32[::-1]; a', a)
except IndexError:
    print('a = complex64.copy(); a &= uint32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex64.copy(); a &= uint32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex64.copy(); a &= uint32[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex64.copy(); a &= uint32[::-1]; a', 'ValueError')
try:
    a = uint8.copy(); a += float32[::-1]
    show('a = uint8.copy(); a += float32[::-1]; a', a)
except IndexError:
    print('a = uint8.copy(); a += float32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint8.copy(); a += float32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint8.copy(); a += float32[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint8.copy(); a += float32[::-1]; a', 'ValueError')
try:
    a = bool_.copy(); a *= int16[::-1]
    show('a = bool_.copy(); a *= int16[::-1]; a', a)
except IndexError:
    print('a = bool_.copy(); a *= int16[::-1]; a', 'IndexError')
except OverflowError:
    print('a = bool_.copy(); a *= int16[::-1]; a', 'OverflowError')
except TypeError:
    print('a = bool_.copy(); a *= int16[::-1]; a', 'TypeError')
except ValueError:
    print('a = bool_.copy(); a *= int16[::-1]; a', 'ValueError')
try:
    a = int16.copy(); a /= float32[::-1]
    show('a = int16.copy(); a /= float32[::-1]; a', a)
except IndexError:
    print('a = int16.copy(); a /= float32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int16.copy(); a /= float32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int16.copy(); a /= float32[::-1]; a', 'TypeError')
except ValueError:
    print('a = int16.copy(); a /= float32[::-1]; a', 'ValueError')
try:
    a = int16.copy(); a *= complex128[::-1]
    show('a = int16.copy(); a *= complex128[::-1]; a', a)
except IndexError:
    print('a = int16.copy(); a *= complex128[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int16.copy(); a *= complex128[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int16.copy(); a *= complex128[::-1]; a', 'TypeError')
except ValueError:
    print('a = int16.copy(); a *= complex128[::-1]; a', 'ValueError')
try:
    a = uint8.copy(); a *= int64[::-1]
    show('a = uint8.copy(); a *= int64[::-1]; a', a)
except IndexError:
    print('a = uint8.copy(); a *= int64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint8.copy(); a *= int64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint8.copy(); a *= int64[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint8.copy(); a *= int64[::-1]; a', 'ValueError')
try:
    a = uint16.copy(); a /= uint32[::-1]
    show('a = uint16.copy(); a /= uint32[::-1]; a', a)
except IndexError:
    print('a = uint16.copy(); a /= uint32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint16.copy(); a /= uint32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint16.copy(); a /= uint32[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint16.copy(); a /= uint32[::-1]; a', 'ValueError')
try:
    a = uint16.copy(); a += uint64[::-1]
    show('a = uint16.copy(); a += uint64[::-1]; a', a)
except IndexError:
    print('a = uint16.copy(); a += uint64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint16.copy(); a += uint64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint16.copy(); a += uint64[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint16.copy(); a += uint64[::-1]; a', 'ValueError')
try:
    a = uint32.copy(); a += int32[::-1]
    show('a = uint32.copy(); a += int32[::-1]; a', a)
except IndexError:
    print('a = uint32.copy(); a += int32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint32.copy(); a += int32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint32.copy(); a += int32[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint32.copy(); a += int32[::-1]; a', 'ValueError')
try:
    a = int8.copy(); a //= float64[::-1]
    show('a = int8.copy(); a //= float64[::-1]; a', a)
except IndexError:
    print('a = int8.copy(); a //= float64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int8.copy(); a //= float64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int8.copy(); a //= float64[::-1]; a', 'TypeError')
except ValueError:
    print('a = int8.copy(); a //= float64[::-1]; a', 'ValueError')
try:
    a = complex128.copy(); a /= int16[::-1]
    show('a = complex128.copy(); a /= int16[::-1]; a', a)
except IndexError:
    print('a = complex128.copy(); a /= int16[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex128.copy(); a /= int16[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex128.copy(); a /= int16[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex128.copy(); a /= int16[::-1]; a', 'ValueError')
try:
    a = bool_.copy(); a /= float32[::-1]
    show('a = bool_.copy(); a /= float32[::-1]; a', a)
except IndexError:
    print('a = bool_.copy(); a /= float32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = bool_.copy(); a /= float32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = bool_.copy(); a /= float32[::-1]; a', 'TypeError')
except ValueError:
    print('a = bool_.copy(); a /= float32[::-1]; a', 'ValueError')
try:
    a = bool_.copy(); a *= float64[::-1]
    show('a = bool_.copy(); a *= float64[::-1]; a', a)
except IndexError:
    print('a = bool_.copy(); a *= float64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = bool_.copy(); a *= float64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = bool_.copy(); a *= float64[::-1]; a', 'TypeError')
except ValueError:
    print('a = bool_.copy(); a *= float64[::-1]; a', 'ValueError')
try:
    a = complex128.copy(); a *= int64[::-1]
    show('a = complex128.copy(); a *= int64[::-1]; a', a)
except IndexError:
    print('a = complex128.copy(); a *= int64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex128.copy(); a *= int64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex128.copy(); a *= int64[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex128.copy(); a *= int64[::-1]; a', 'ValueError')
try:
    a = int32.copy(); a += int16[::-1]
    show('a = int32.copy(); a += int16[::-1]; a', a)
except IndexError:
    print('a = int32.copy(); a += int16[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int32.copy(); a += int16[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int32.copy(); a += int16[::-1]; a', 'TypeError')
except ValueError:
    print('a = int32.copy(); a += int16[::-1]; a', 'ValueError')
try:
    a = complex128.copy(); a /= uint8[::-1]
    show('a = complex128.copy(); a /= uint8[::-1]; a', a)
except IndexError:
    print('a = complex128.copy(); a /= uint8[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex128.copy(); a /= uint8[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex128.copy(); a /= uint8[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex128.copy(); a /= uint8[::-1]; a', 'ValueError')
try:
    a = complex64.copy(); a += uint16[::-1]
    show('a = complex64.copy(); a += uint16[::-1]; a', a)
except IndexError:
    print('a = complex64.copy(); a += uint16[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex64.copy(); a += uint16[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex64.copy(); a += uint16[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex64.copy(); a += uint16[::-1]; a', 'ValueError')
try:
    a = complex128.copy(); a &= uint64[::-1]
    show('a = complex128.copy(); a &= uint64[::-1]; a', a)
except IndexError:
    print('a = complex128.copy(); a &= uint64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = complex128.copy(); a &= uint64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = complex128.copy(); a &= uint64[::-1]; a', 'TypeError')
except ValueError:
    print('a = complex128.copy(); a &= uint64[::-1]; a', 'ValueError')
try:
    a = uint32.copy(); a /= int8[::-1]
    show('a = uint32.copy(); a /= int8[::-1]; a', a)
except IndexError:
    print('a = uint32.copy(); a /= int8[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint32.copy(); a /= int8[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint32.copy(); a /= int8[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint32.copy(); a /= int8[::-1]; a', 'ValueError')
try:
    a = uint32.copy(); a /= float64[::-1]
    show('a = uint32.copy(); a /= float64[::-1]; a', a)
except IndexError:
    print('a = uint32.copy(); a /= float64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint32.copy(); a /= float64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint32.copy(); a /= float64[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint32.copy(); a /= float64[::-1]; a', 'ValueError')
try:
    a = float64.copy(); a += float64[::-1]
    show('a = float64.copy(); a += float64[::-1]; a', a)
except IndexError:
    print('a = float64.copy(); a += float64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = float64.copy(); a += float64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = float64.copy(); a += float64[::-1]; a', 'TypeError')
except ValueError:
    print('a = float64.copy(); a += float64[::-1]; a', 'ValueError')
try:
    a = int16.copy(); a *= uint32[::-1]
    show('a = int16.copy(); a *= uint32[::-1]; a', a)
except IndexError:
    print('a = int16.copy(); a *= uint32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int16.copy(); a *= uint32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int16.copy(); a *= uint32[::-1]; a', 'TypeError')
except ValueError:
    print('a = int16.copy(); a *= uint32[::-1]; a', 'ValueError')
try:
    a = uint8.copy(); a *= float64[::-1]
    show('a = uint8.copy(); a *= float64[::-1]; a', a)
except IndexError:
    print('a = uint8.copy(); a *= float64[::-1]; a', 'IndexError')
except OverflowError:
    print('a = uint8.copy(); a *= float64[::-1]; a', 'OverflowError')
except TypeError:
    print('a = uint8.copy(); a *= float64[::-1]; a', 'TypeError')
except ValueError:
    print('a = uint8.copy(); a *= float64[::-1]; a', 'ValueError')
try:
    a = int16.copy(); a &= int32[::-1]
    show('a = int16.copy(); a &= int32[::-1]; a', a)
except IndexError:
    print('a = int16.copy(); a &= int32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int16.copy(); a &= int32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int16.copy(); a &= int32[::-1]; a', 'TypeError')
except ValueError:
    print('a = int16.copy(); a &= int32[::-1]; a', 'ValueError')
try:
    a = float32.copy(); a &= uint8[::-1]
    show('a = float32.copy(); a &= uint8[::-1]; a', a)
except IndexError:
    print('a = float32.copy(); a &= uint8[::-1]; a', 'IndexError')
except OverflowError:
    print('a = float32.copy(); a &= uint8[::-1]; a', 'OverflowError')
except TypeError:
    print('a = float32.copy(); a &= uint8[::-1]; a', 'TypeError')
except ValueError:
    print('a = float32.copy(); a &= uint8[::-1]; a', 'ValueError')
try:
    a = int64.copy(); a -= float32[::-1]
    show('a = int64.copy(); a -= float32[::-1]; a', a)
except IndexError:
    print('a = int64.copy(); a -= float32[::-1]; a', 'IndexError')
except OverflowError:
    print('a = int64.copy(); a -= float32[::-1]; a', 'OverflowError')
except TypeError:
    print('a = int64.copy(); a -= float32[::-1]; a', 'TypeError')
except ValueError:
    print('a = int64.copy(); a -= float32[::-1]; a', 'ValueError')
try:
    a = bool_.copy(); a -= complex128[::-1]
    show('a = bool_.copy(); a -= complex128[::-1]; a', a)
except IndexError:
    print('a = bool_.copy(); a -= complex128[::-1]; a', 'IndexError')
except OverflowError:
    print('a = bool_.copy(); a -= complex128[::-1]; a', 'OverflowError')
except TypeError:
    print('a = bool_.copy(); a -= complex128[::-1]; a', 'TypeError')
except ValueError:
    print('a = bool_.copy(); a -= complex128[::-1]; a', 'ValueError')
