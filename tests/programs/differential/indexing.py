# Written by tests/differential.py.
import numpy as np


def show(case, result):
    print(case, "->", result.dtype, result.shape, str(result).replace("\n", ""))


a = np.repeat(np.arange(np.prod((5,))).reshape((5,)), 2, axis=-1)[..., ::-2]
try:
    show('a[-6:2:-1]', a[-6:2:-1])
except IndexError:
    print('a[-6:2:-1]', 'IndexError')
except OverflowError:
    print('a[-6:2:-1]', 'OverflowError')
except TypeError:
    print('a[-6:2:-1]', 'TypeError')
except ValueError:
    print('a[-6:2:-1]', 'ValueError')
try:
    show('a[...]', a[...])
except IndexError:
    print('a[...]', 'IndexError')
except OverflowError:
    print('a[...]', 'OverflowError')
except TypeError:
    print('a[...]', 'TypeError')
except ValueError:
    print('a[...]', 'ValueError')
try:
    show('a[...]', a[...])
except IndexError:
    print('a[...]', 'IndexError')
except OverflowError:
    print('a[...]', 'OverflowError')
except TypeError:
    print('a[...]', 'TypeError')
except ValueError:
    print('a[...]', 'ValueError')
try:
    show('a[0:]', a[0:])
except IndexError:
    print('a[0:]', 'IndexError')
except OverflowError:
    print('a[0:]', 'OverflowError')
except TypeError:
    print('a[0:]', 'TypeError')
except ValueError:
    print('a[0:]', 'ValueError')
try:
    b = a.copy(); b[:-5] = -1
    show('b = a.copy(); b[:-5] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[:-5] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[:-5] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[:-5] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[:-5] = -1; b', 'ValueError')
a = np.repeat(np.arange(np.prod((0,))).reshape((0,)), 2, axis=-1)[..., ::-2]
try:
    show('a[..., -1:]', a[..., -1:])
except IndexError:
    print('a[..., -1:]', 'IndexError')
except OverflowError:
    print('a[..., -1:]', 'OverflowError')
except TypeError:
    print('a[..., -1:]', 'TypeError')
except ValueError:
    print('a[..., -1:]', 'ValueError')
try:
    show('a[..., None]', a[..., None])
except IndexError:
    print('a[..., None]', 'IndexError')
except OverflowError:
    print('a[..., None]', 'OverflowError')
except TypeError:
    print('a[..., None]', 'TypeError')
except ValueError:
    print('a[..., None]', 'ValueError')
try:
    show('a[None, ...]', a[None, ...])
except IndexError:
    print('a[None, ...]', 'IndexError')
except OverflowError:
    print('a[None, ...]', 'OverflowError')
except TypeError:
    print('a[None, ...]', 'TypeError')
except ValueError:
    print('a[None, ...]', 'ValueError')
try:
    show('a[a % 3 == 0]', a[a % 3 == 0])
except IndexError:
    print('a[a % 3 == 0]', 'IndexError')
except OverflowError:
    print('a[a % 3 == 0]', 'OverflowError')
except TypeError:
    print('a[a % 3 == 0]', 'TypeError')
except ValueError:
    print('a[a % 3 == 0]', 'ValueError')
try:
    b = a.copy(); b[:] = -1
    show('b = a.copy(); b[:] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[:] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[:] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[:] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[:] = -1; b', 'ValueError')
a = np.repeat(np.arange(np.prod((3, 4))).reshape((3, 4)), 2, axis=-1)[..., ::-2]
try:
    show('a[[-2, 2], [2, 3]]', a[[-2, 2], [2, 3]])
except IndexError:
    print('a[[-2, 2], [2, 3]]', 'IndexError')
except OverflowError:
    print('a[[-2, 2], [2, 3]]', 'OverflowError')
except TypeError:
    print('a[[-2, 2], [2, 3]]', 'TypeError')
except ValueError:
    print('a[[-2, 2], [2, 3]]', 'ValueError')
try:
    show('a[..., [-1, 0]]', a[..., [-1, 0]])
except IndexError:
    print('a[..., [-1, 0]]', 'IndexError')
except OverflowError:
    print('a[..., [-1, 0]]', 'OverflowError')
except TypeError:
    print('a[..., [-1, 0]]', 'TypeError')
except ValueError:
    print('a[..., [-1, 0]]', 'ValueError')
try:
    show('a[..., None, np.array([True, False, False], bool), :]', a[..., None, np.array([True, False, False], bool), :])
except IndexError:
    print('a[..., None, np.array([True, False, False], bool), :]', 'IndexError')
except OverflowError:
    print('a[..., None, np.array([True, False, False], bool), :]', 'OverflowError')
except TypeError:
    print('a[..., None, np.array([True, False, False], bool), :]', 'TypeError')
except ValueError:
    print('a[..., None, np.array([True, False, False], bool), :]', 'ValueError')
try:
    show('a[None, [-3, -3], -1]', a[None, [-3, -3], -1])
except IndexError:
    print('a[None, [-3, -3], -1]', 'IndexError')
except OverflowError:
    print('a[None, [-3, -3], -1]', 'OverflowError')
except TypeError:
    print('a[None, [-3, -3], -1]', 'TypeError')
except ValueError:
    print('a[None, [-3, -3], -1]', 'ValueError')
try:
    b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1
    show('b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[np.array([[2], [0]], np.int32), [0, -3]] = -1; b', 'ValueError')
a = np.arange(np.prod((1, 3))).reshape((1, 3))
try:
    show('a[0, ..., None]', a[0, ..., None])
except IndexError:
    print('a[0, ..., None]', 'IndexError')
except OverflowError:
    print('a[0, ..., None]', 'OverflowError')
except TypeError:
    print('a[0, ..., None]', 'TypeError')
except ValueError:
    print('a[0, ..., None]', 'ValueError')
try:
    show('a[np.array([True], bool), None, ...]', a[np.array([True], bool), None, ...])
except IndexError:
    print('a[np.array([True], bool), None, ...]', 'IndexError')
except OverflowError:
    print('a[np.array([True], bool), None, ...]', 'OverflowError')
except TypeError:
    print('a[np.array([True], bool), None, ...]', 'TypeError')
except ValueError:
    print('a[np.array([True], bool), None, ...]', 'ValueError')
try:
    show('a[[0, 0], np.array([False, True, False], bool), None]', a[[0, 0], np.array([False, True, False], bool), None])
except IndexError:
    print('a[[0, 0], np.array([False, True, False], bool), None]', 'IndexError')
except OverflowError:
    print('a[[0, 0], np.array([False, True, False], bool), None]', 'OverflowError')
except TypeError:
    print('a[[0, 0], np.array([False, True, False], bool), None]', 'TypeError')
except ValueError:
    print('a[[0, 0], np.array([False, True, False], bool), None]', 'ValueError')
try:
    show('a[a % 3 == 0]', a[a % 3 == 0])
except IndexError:
    print('a[a % 3 == 0]', 'IndexError')
except OverflowError:
    print('a[a % 3 == 0]', 'OverflowError')
except TypeError:
    print('a[a % 3 == 0]', 'TypeError')
except ValueError:
    print('a[a % 3 == 0]', 'ValueError')
try:
    b = a.copy(); b[...] = a[...] * 10
    show('b = a.copy(); b[...] = a[...] * 10; b', b)
except IndexError:
    print('b = a.copy(); b[...] = a[...] * 10; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[...] = a[...] * 10; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[...] = a[...] * 10; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[...] = a[...] * 10; b', 'ValueError')
a = np.arange(np.prod((0, 3))).reshape((0, 3))
try:
    show('a[a % 3 == 0]', a[a % 3 == 0])
except IndexError:
    print('a[a % 3 == 0]', 'IndexError')
except OverflowError:
    print('a[a % 3 == 0]', 'OverflowError')
except TypeError:
    print('a[a % 3 == 0]', 'TypeError')
except ValueError:
    print('a[a % 3 == 0]', 'ValueError')
try:
    show('a[None, :-1, :2:2]', a[None, :-1, :2:2])
except IndexError:
    print('a[None, :-1, :2:2]', 'IndexError')
except OverflowError:
    print('a[None, :-1, :2:2]', 'OverflowError')
except TypeError:
    print('a[None, :-1, :2:2]', 'TypeError')
except ValueError:
    print('a[None, :-1, :2:2]', 'ValueError')
try:
    show('a[:, 4::-2]', a[:, 4::-2])
except IndexError:
    print('a[:, 4::-2]', 'IndexError')
except OverflowError:
    print('a[:, 4::-2]', 'OverflowError')
except TypeError:
    print('a[:, 4::-2]', 'TypeError')
except ValueError:
    print('a[:, 4::-2]', 'ValueError')
try:
    show('a[np.array([], bool), np.array([False, False, True], bool)]', a[np.array([], bool), np.array([False, False, True], bool)])
except IndexError:
    print('a[np.array([], bool), np.array([False, False, True], bool)]', 'IndexError')
except OverflowError:
    print('a[np.array([], bool), np.array([False, False, True], bool)]', 'OverflowError')
except TypeError:
    print('a[np.array([], bool), np.array([False, False, True], bool)]', 'TypeError')
except ValueError:
    print('a[np.array([], bool), np.array([False, False, True], bool)]', 'ValueError')
try:
    b = a.copy(); b[a % 3 == 0] = -1
    show('b = a.copy(); b[a % 3 == 0] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[a % 3 == 0] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[a % 3 == 0] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[a % 3 == 0] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[a % 3 == 0] = -1; b', 'ValueError')
a = np.arange(np.prod((2, 3, 4))).reshape((2, 3, 4))
try:
    show('a[np.array([[-2], [-2]], np.int32), None, ...]', a[np.array([[-2], [-2]], np.int32), None, ...])
except IndexError:
    print('a[np.array([[-2], [-2]], np.int32), None, ...]', 'IndexError')
except OverflowError:
    print('a[np.array([[-2], [-2]], np.int32), None, ...]', 'OverflowError')
except TypeError:
    print('a[np.array([[-2], [-2]], np.int32), None, ...]', 'TypeError')
except ValueError:
    print('a[np.array([[-2], [-2]], np.int32), None, ...]', 'ValueError')
try:
    show('a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)]', a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)])
except IndexError:
    print('a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)]', 'IndexError')
except OverflowError:
    print('a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)]', 'OverflowError')
except TypeError:
    print('a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)]', 'TypeError')
except ValueError:
    print('a[..., np.array([False, False], bool), None, :, np.array([[1], [-2]], np.int32)]', 'ValueError')
try:
    show('a[:3, ..., np.array([True, True, True, True], bool)]', a[:3, ..., np.array([True, True, True, True], bool)])
except IndexError:
    print('a[:3, ..., np.array([True, True, True, True], bool)]', 'IndexError')
except OverflowError:
    print('a[:3, ..., np.array([True, True, True, True], bool)]', 'OverflowError')
except TypeError:
    print('a[:3, ..., np.array([True, True, True, True], bool)]', 'TypeError')
except ValueError:
    print('a[:3, ..., np.array([True, True, True, True], bool)]', 'ValueError')
try:
    show('a[:-3, :, :]', a[:-3, :, :])
except IndexError:
    print('a[:-3, :, :]', 'IndexError')
except OverflowError:
    print('a[:-3, :, :]', 'OverflowError')
except TypeError:
    print('a[:-3, :, :]', 'TypeError')
except ValueError:
    print('a[:-3, :, :]', 'ValueError')
try:
    b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10
    show('b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10; b', b)
except IndexError:
    print('b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[[-2, -1], 1, np.array([[2], [0]], np.int32), None] = a[[-2, -1], 1, np.array([[2], [0]], np.int32), None] * 10; b', 'ValueError')
a = np.asfortranarray(np.arange(np.prod((2, 0, 3))).reshape((2, 0, 3)))
try:
    show('a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :]', a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :])
except IndexError:
    print('a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :]', 'IndexError')
except OverflowError:
    print('a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :]', 'OverflowError')
except TypeError:
    print('a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :]', 'TypeError')
except ValueError:
    print('a[np.array([True, True], bool), np.array([[0], [0]], np.int32), :]', 'ValueError')
try:
    show('a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2]', a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2])
except IndexError:
    print('a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2]', 'IndexError')
except OverflowError:
    print('a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2]', 'OverflowError')
except TypeError:
    print('a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2]', 'TypeError')
except ValueError:
    print('a[None, np.array([[-2], [-1]], np.int32), 0, 4:3:2]', 'ValueError')
try:
    show('a[None, ..., [2, 0]]', a[None, ..., [2, 0]])
except IndexError:
    print('a[None, ..., [2, 0]]', 'IndexError')
except OverflowError:
    print('a[None, ..., [2, 0]]', 'OverflowError')
except TypeError:
    print('a[None, ..., [2, 0]]', 'TypeError')
except ValueError:
    print('a[None, ..., [2, 0]]', 'ValueError')
try:
    show('a[1, :-1, :]', a[1, :-1, :])
except IndexError:
    print('a[1, :-1, :]', 'IndexError')
except OverflowError:
    print('a[1, :-1, :]', 'OverflowError')
except TypeError:
    print('a[1, :-1, :]', 'TypeError')
except ValueError:
    print('a[1, :-1, :]', 'ValueError')
try:
    b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1
    show('b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[[0, 1], np.array([[0], [0]], np.int32), 2] = -1; b', 'ValueError')
a = np.arange(np.prod((2, 3, 2, 2))).reshape((2, 3, 2, 2))
try:
    show('a[..., 1, np.array([False, True], bool), :]', a[..., 1, np.array([False, True], bool), :])
except IndexError:
    print('a[..., 1, np.array([False, True], bool), :]', 'IndexError')
except OverflowError:
    print('a[..., 1, np.array([False, True], bool), :]', 'OverflowError')
except TypeError:
    print('a[..., 1, np.array([False, True], bool), :]', 'TypeError')
except ValueError:
    print('a[..., 1, np.array([False, True], bool), :]', 'ValueError')
try:
    show('a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)]', a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)])
except IndexError:
    print('a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)]', 'IndexError')
except OverflowError:
    print('a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)]', 'OverflowError')
except TypeError:
    print('a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)]', 'TypeError')
except ValueError:
    print('a[:, np.array([False, False, True], bool), [-2, -2], np.array([[-1], [1]], np.int32)]', 'ValueError')
try:
    show('a[::2, None, -1, [0, 0], np.array([True, True], bool)]', a[::2, None, -1, [0, 0], np.array([True, True], bool)])
except IndexError:
    print('a[::2, None, -1, [0, 0], np.array([True, True], bool)]', 'IndexError')
except OverflowError:
    print('a[::2, None, -1, [0, 0], np.array([True, True], bool)]', 'OverflowError')
except TypeError:
    print('a[::2, None, -1, [0, 0], np.array([True, True], bool)]', 'TypeError')
except ValueError:
    print('a[::2, None, -1, [0, 0], np.array([True, True], bool)]', 'ValueError')
try:
    show('a[np.array([[-2], [1]], np.int32), ..., -1]', a[np.array([[-2], [1]], np.int32), ..., -1])
except IndexError:
    print('a[np.array([[-2], [1]], np.int32), ..., -1]', 'IndexError')
except OverflowError:
    print('a[np.array([[-2], [1]], np.int32), ..., -1]', 'OverflowError')
except TypeError:
    print('a[np.array([[-2], [1]], np.int32), ..., -1]', 'TypeError')
except ValueError:
    print('a[np.array([[-2], [1]], np.int32), ..., -1]', 'ValueError')
try:
    b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1
    show('b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1; b', b)
except IndexError:
    print('b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1; b', 'IndexError')
except OverflowError:
    print('b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1; b', 'OverflowError')
except TypeError:
    print('b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1; b', 'TypeError')
except ValueError:
    print('b = a.copy(); b[np.array([[1], [1]], np.int32), 1, ...] = -1; b', 'ValueError')
