# datetime64 and timedelta64: units, NaT, arithmetic and arrays.
import numpy as np
from numba import njit, typeof, types


@njit
def gaps(stamps, least, found):
    count = 0
    for i in range(len(found)):
        found[i] = stamps[i + 1] - stamps[i]
        if np.isnat(found[i]):
            found[i] = found[0]
        count += found[i] >= least
    return found, count


@njit
def arithmetic(day, step):
    return day + step, day - step * 3, (day + step) - day, step / (step * 4), -step * 1.5, abs(-step) // 7


@njit(types.NPDatetime("D")(types.NPDatetime("D")[:]))
def latest(days):
    return days.max()


days = np.array(["2024-02-27", "2024-03-01", "NaT", "1969-12-31"], "datetime64[D]")
found, count = gaps(days, np.timedelta64(48, "h"), np.zeros(3, "m8[D]"))
print([str(it) for it in found], count, found.dtype, typeof(days))
print(arithmetic(days[0], np.timedelta64(30, "h")))
print(latest(days[:2]), latest(days), days[2] == days[2], days[2] != days[2], days[3] < np.datetime64("1970"))
later = days + np.timedelta64(90, "m")
later[:2] += np.timedelta64(1, "D")
print([str(it) for it in later], later.dtype, later > days, days.view(np.int64)[:2], np.isnat(later))
print([str(it) for it in later.astype("M8[M]")], np.diff(days[:2]).sum(), np.datetime64("2000-02-29T23:59:59.123"))
