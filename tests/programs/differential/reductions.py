# Written by tests/differential.py.
import numpy as np


def show(case, result):
    print(case, "->", result.dtype, result.shape, str(result).replace("\n", ""))


a = np.repeat(np.arange(np.prod((5,))).reshape((5,)), 2, axis=-1)[..., ::-2] * 7 % 11
a = np.where(a == 3, np.nan, a / 4)
try:
    show('np.sum(a, axis=-1)', np.sum(a, axis=-1))
except IndexError:
    print('np.sum(a, axis=-1)', 'IndexError')
except OverflowError:
    print('np.sum(a, axis=-1)', 'OverflowError')
except TypeError:
    print('np.sum(a, axis=-1)', 'TypeError')
except ValueError:
    print('np.sum(a, axis=-1)', 'ValueError')
try:
    show('np.mean(a, axis=-1)', np.mean(a, axis=-1))
except IndexError:
    print('np.mean(a, axis=-1)', 'IndexError')
except OverflowError:
    print('np.mean(a, axis=-1)', 'OverflowError')
except TypeError:
    print('np.mean(a, axis=-1)', 'TypeError')
except ValueError:
    print('np.mean(a, axis=-1)', 'ValueError')
try:
    show('np.argmin(a, axis=None)', np.argmin(a, axis=None))
except IndexError:
    print('np.argmin(a, axis=None)', 'IndexError')
except OverflowError:
    print('np.argmin(a, axis=None)', 'OverflowError')
except TypeError:
    print('np.argmin(a, axis=None)', 'TypeError')
except ValueError:
    print('np.argmin(a, axis=None)', 'ValueError')
try:
    show('np.all(a, axis=-1)', np.all(a, axis=-1))
except IndexError:
    print('np.all(a, axis=-1)', 'IndexError')
except OverflowError:
    print('np.all(a, axis=-1)', 'OverflowError')
except TypeError:
    print('np.all(a, axis=-1)', 'TypeError')
except ValueError:
    print('np.all(a, axis=-1)', 'ValueError')
a = np.arange(np.prod((0,))).reshape((0,)) * 7 % 11
a = a.astype(np.int8)
try:
    show('np.argmax(a, axis=-1)', np.argmax(a, axis=-1))
except IndexError:
    print('np.argmax(a, axis=-1)', 'IndexError')
except OverflowError:
    print('np.argmax(a, axis=-1)', 'OverflowError')
except TypeError:
    print('np.argmax(a, axis=-1)', 'TypeError')
except ValueError:
    print('np.argmax(a, axis=-1)', 'ValueError')
try:
    show('np.mean(a, axis=None, keepdims=True)', np.mean(a, axis=None, keepdims=True))
except IndexError:
    print('np.mean(a, axis=None, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.mean(a, axis=None, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.mean(a, axis=None, keepdims=True)', 'TypeError')
except ValueError:
    print('np.mean(a, axis=None, keepdims=True)', 'ValueError')
try:
    show('np.argmin(a, axis=0)', np.argmin(a, axis=0))
except IndexError:
    print('np.argmin(a, axis=0)', 'IndexError')
except OverflowError:
    print('np.argmin(a, axis=0)', 'OverflowError')
except TypeError:
    print('np.argmin(a, axis=0)', 'TypeError')
except ValueError:
    print('np.argmin(a, axis=0)', 'ValueError')
try:
    show('np.nanmax(a, axis=0)', np.nanmax(a, axis=0))
except IndexError:
    print('np.nanmax(a, axis=0)', 'IndexError')
except OverflowError:
    print('np.nanmax(a, axis=0)', 'OverflowError')
except TypeError:
    print('np.nanmax(a, axis=0)', 'TypeError')
except ValueError:
    print('np.nanmax(a, axis=0)', 'ValueError')
a = np.arange(np.prod((3, 4))).reshape((3, 4)) * 7 % 11
a = np.where(a == 3, np.nan, a / 4)
try:
    show('np.any(a, axis=0)', np.any(a, axis=0))
except IndexError:
    print('np.any(a, axis=0)', 'IndexError')
except OverflowError:
    print('np.any(a, axis=0)', 'OverflowError')
except TypeError:
    print('np.any(a, axis=0)', 'TypeError')
except ValueError:
    print('np.any(a, axis=0)', 'ValueError')
try:
    show('np.std(a, axis=1, keepdims=True)', np.std(a, axis=1, keepdims=True))
except IndexError:
    print('np.std(a, axis=1, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.std(a, axis=1, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.std(a, axis=1, keepdims=True)', 'TypeError')
except ValueError:
    print('np.std(a, axis=1, keepdims=True)', 'ValueError')
try:
    show('np.argmax(a, axis=None)', np.argmax(a, axis=None))
except IndexError:
    print('np.argmax(a, axis=None)', 'IndexError')
except OverflowError:
    print('np.argmax(a, axis=None)', 'OverflowError')
except TypeError:
    print('np.argmax(a, axis=None)', 'TypeError')
except ValueError:
    print('np.argmax(a, axis=None)', 'ValueError')
try:
    show('np.max(a, axis=0, keepdims=True)', np.max(a, axis=0, keepdims=True))
except IndexError:
    print('np.max(a, axis=0, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.max(a, axis=0, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.max(a, axis=0, keepdims=True)', 'TypeError')
except ValueError:
    print('np.max(a, axis=0, keepdims=True)', 'ValueError')
a = np.arange(np.prod((1, 3))).reshape((1, 3)) * 7 % 11
a = a.astype(np.int8)
try:
    show('np.argmax(a, axis=1)', np.argmax(a, axis=1))
except IndexError:
    print('np.argmax(a, axis=1)', 'IndexError')
except OverflowError:
    print('np.argmax(a, axis=1)', 'OverflowError')
except TypeError:
    print('np.argmax(a, axis=1)', 'TypeError')
except ValueError:
    print('np.argmax(a, axis=1)', 'ValueError')
try:
    show('np.max(a, axis=(0, 1))', np.max(a, axis=(0, 1)))
except IndexError:
    print('np.max(a, axis=(0, 1))', 'IndexError')
except OverflowError:
    print('np.max(a, axis=(0, 1))', 'OverflowError')
except TypeError:
    print('np.max(a, axis=(0, 1))', 'TypeError')
except ValueError:
    print('np.max(a, axis=(0, 1))', 'ValueError')
try:
    show('np.median(a, axis=0)', np.median(a, axis=0))
except IndexError:
    print('np.median(a, axis=0)', 'IndexError')
except OverflowError:
    print('np.median(a, axis=0)', 'OverflowError')
except TypeError:
    print('np.median(a, axis=0)', 'TypeError')
except ValueError:
    print('np.median(a, axis=0)', 'ValueError')
try:
    show('np.min(a, axis=(0, 1))', np.min(a, axis=(0, 1)))
except IndexError:
    print('np.min(a, axis=(0, 1))', 'IndexError')
except OverflowError:
    print('np.min(a, axis=(0, 1))', 'OverflowError')
except TypeError:
    print('np.min(a, axis=(0, 1))', 'TypeError')
except ValueError:
    print('np.min(a, axis=(0, 1))', 'ValueError')
a = np.arange(np.prod((0, 3))).reshape((0, 3)) * 7 % 11
a = np.where(a == 3, np.nan, a / 4)
try:
    show('np.all(a, axis=-1, keepdims=True)', np.all(a, axis=-1, keepdims=True))
except IndexError:
    print('np.all(a, axis=-1, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.all(a, axis=-1, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.all(a, axis=-1, keepdims=True)', 'TypeError')
except ValueError:
    print('np.all(a, axis=-1, keepdims=True)', 'ValueError')
try:
    show('np.prod(a, axis=0)', np.prod(a, axis=0))
except IndexError:
    print('np.prod(a, axis=0)', 'IndexError')
except OverflowError:
    print('np.prod(a, axis=0)', 'OverflowError')
except TypeError:
    print('np.prod(a, axis=0)', 'TypeError')
except ValueError:
    print('np.prod(a, axis=0)', 'ValueError')
try:
    show('np.argmax(a, axis=None)', np.argmax(a, axis=None))
except IndexError:
    print('np.argmax(a, axis=None)', 'IndexError')
except OverflowError:
    print('np.argmax(a, axis=None)', 'OverflowError')
except TypeError:
    print('np.argmax(a, axis=None)', 'TypeError')
except ValueError:
    print('np.argmax(a, axis=None)', 'ValueError')
try:
    show('np.any(a, axis=None)', np.any(a, axis=None))
except IndexError:
    print('np.any(a, axis=None)', 'IndexError')
except OverflowError:
    print('np.any(a, axis=None)', 'OverflowError')
except TypeError:
    print('np.any(a, axis=None)', 'TypeError')
except ValueError:
    print('np.any(a, axis=None)', 'ValueError')
a = np.repeat(np.arange(np.prod((2, 3, 4))).reshape((2, 3, 4)), 2, axis=-1)[..., ::-2] * 7 % 11
a = np.where(a == 3, np.nan, a / 4)
try:
    show('np.argmin(a, axis=1)', np.argmin(a, axis=1))
except IndexError:
    print('np.argmin(a, axis=1)', 'IndexError')
except OverflowError:
    print('np.argmin(a, axis=1)', 'OverflowError')
except TypeError:
    print('np.argmin(a, axis=1)', 'TypeError')
except ValueError:
    print('np.argmin(a, axis=1)', 'ValueError')
try:
    show('np.max(a, axis=(2, 1))', np.max(a, axis=(2, 1)))
except IndexError:
    print('np.max(a, axis=(2, 1))', 'IndexError')
except OverflowError:
    print('np.max(a, axis=(2, 1))', 'OverflowError')
except TypeError:
    print('np.max(a, axis=(2, 1))', 'TypeError')
except ValueError:
    print('np.max(a, axis=(2, 1))', 'ValueError')
try:
    show('np.median(a, axis=2, keepdims=True)', np.median(a, axis=2, keepdims=True))
except IndexError:
    print('np.median(a, axis=2, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.median(a, axis=2, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.median(a, axis=2, keepdims=True)', 'TypeError')
except ValueError:
    print('np.median(a, axis=2, keepdims=True)', 'ValueError')
try:
    show('np.argmax(a, axis=2, keepdims=True)', np.argmax(a, axis=2, keepdims=True))
except IndexError:
    print('np.argmax(a, axis=2, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.argmax(a, axis=2, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.argmax(a, axis=2, keepdims=True)', 'TypeError')
except ValueError:
    print('np.argmax(a, axis=2, keepdims=True)', 'ValueError')
a = np.asfortranarray(np.arange(np.prod((2, 0, 3))).reshape((2, 0, 3))) * 7 % 11
a = a.astype(np.int8)
try:
    show('np.max(a, axis=-1)', np.max(a, axis=-1))
except IndexError:
    print('np.max(a, axis=-1)', 'IndexError')
except OverflowError:
    print('np.max(a, axis=-1)', 'OverflowError')
except TypeError:
    print('np.max(a, axis=-1)', 'TypeError')
except ValueError:
    print('np.max(a, axis=-1)', 'ValueError')
try:
    show('np.sum(a, axis=None)', np.sum(a, axis=None))
except IndexError:
    print('np.sum(a, axis=None)', 'IndexError')
except OverflowError:
    print('np.sum(a, axis=None)', 'OverflowError')
except TypeError:
    print('np.sum(a, axis=None)', 'TypeError')
except ValueError:
    print('np.sum(a, axis=None)', 'ValueError')
try:
    show('np.mean(a, axis=2, keepdims=True)', np.mean(a, axis=2, keepdims=True))
except IndexError:
    print('np.mean(a, axis=2, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.mean(a, axis=2, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.mean(a, axis=2, keepdims=True)', 'TypeError')
except ValueError:
    print('np.mean(a, axis=2, keepdims=True)', 'ValueError')
try:
    show('np.prod(a, axis=(2, 0), keepdims=True)', np.prod(a, axis=(2, 0), keepdims=True))
except IndexError:
    print('np.prod(a, axis=(2, 0), keepdims=True)', 'IndexError')
except OverflowError:
    print('np.prod(a, axis=(2, 0), keepdims=True)', 'OverflowError')
except TypeError:
    print('np.prod(a, axis=(2, 0), keepdims=True)', 'TypeError')
except ValueError:
    print('np.prod(a, axis=(2, 0), keepdims=True)', 'ValueError')
a = np.arange(np.prod((2, 3, 2, 2))).reshape((2, 3, 2, 2)) * 7 % 11
a = a.astype(np.int8)
try:
    show('np.any(a, axis=-1, keepdims=True)', np.any(a, axis=-1, keepdims=True))
except IndexError:
    print('np.any(a, axis=-1, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.any(a, axis=-1, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.any(a, axis=-1, keepdims=True)', 'TypeError')
except ValueError:
    print('np.any(a, axis=-1, keepdims=True)', 'ValueError')
try:
    show('np.prod(a, axis=(0, 1), keepdims=True)', np.prod(a, axis=(0, 1), keepdims=True))
except IndexError:
    print('np.prod(a, axis=(0, 1), keepdims=True)', 'IndexError')
except OverflowError:
    print('np.prod(a, axis=(0, 1), keepdims=True)', 'OverflowError')
except TypeError:
    print('np.prod(a, axis=(0, 1), keepdims=True)', 'TypeError')
except ValueError:
    print('np.prod(a, axis=(0, 1), keepdims=True)', 'ValueError')
try:
    show('np.std(a, axis=1, keepdims=True)', np.std(a, axis=1, keepdims=True))
except IndexError:
    print('np.std(a, axis=1, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.std(a, axis=1, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.std(a, axis=1, keepdims=True)', 'TypeError')
except ValueError:
    print('np.std(a, axis=1, keepdims=True)', 'ValueError')
try:
    show('np.median(a, axis=None, keepdims=True)', np.median(a, axis=None, keepdims=True))
except IndexError:
    print('np.median(a, axis=None, keepdims=True)', 'IndexError')
except OverflowError:
    print('np.median(a, axis=None, keepdims=True)', 'OverflowError')
except TypeError:
    print('np.median(a, axis=None, keepdims=True)', 'TypeError')
except ValueError:
    print('np.median(a, axis=None, keepdims=True)', 'ValueError')
