import numpy as np
from numba import float64, njit
from numba.core import config, event


def compiled(recorder):
    """Numba also has events for the parts of its library, which have no counterparts."""
    own = [it for _, it in recorder.buffer if it.data["dispatcher"].py_func.__module__ == "__main__"]
    return [(it.status.name, it.data["dispatcher"].__name__, it.data["args"], it.data["return_type"]) for it in own]


@njit
def scale(x, by):
    return x * by


with event.install_recorder("numba:compile") as recorder:
    scale(1, 2)
    scale(3, 4)
    scale(by=3, x=4)
    scale(np.int64(1), 2)
    scale(np.ones(2), by=0.5)
    scale.compile(float64(float64, float64))
    scale(1.5, 2.5)
scale(1j, 2)
print(*compiled(recorder), sep="\n")
times = [at for at, _ in recorder.buffer]
print(times == sorted(times), recorder.buffer[0][1], recorder.buffer[-1][1].is_end)
print(scale.stats.cache_path, sum(scale.stats.cache_hits.values()), len(scale.stats.cache_misses))

with event.install_recorder("numba:compile") as recorder:
    try:
        scale("a", "b")
    except Exception:
        print([it[0] for it in compiled(recorder)])

durations = []
with event.install_timer("numba:compiler_lock", durations.append):
    scale(1, 2)
with event.install_timer("numba:compile", durations.append):
    scale(2, 0.5)
print(len(durations), 0 < scale.get_metadata(scale.signatures[-1])["timers"]["compiler_lock"] < 2 * durations[0])


class Announcer(event.Listener):
    def on_start(self, started):
        print("start", started.kind, started.data, scale(2, 3))

    def on_end(self, ended):
        print("end", ended.kind)


with event.install_listener("mine", Announcer()), event.trigger_event("mine", data=7):
    print("within")
event.start_event("mine")
try:
    event.register("numba:mine", Announcer())
except ValueError:
    print("reserved")

print(scale.get_metadata(scale.signatures[0])["llvm_pass_timings"], list(scale.get_metadata()) == scale.signatures)
config.LLVM_PASS_TIMINGS = 1


@njit
def total(a):
    s = 0.0
    for x in a:
        s += x
    return s


total(np.ones(3))
metadata = total.get_metadata(total.signatures[0])
timers, timings = metadata["timers"], metadata["llvm_pass_timings"]
print(0 < timings.get_total_time() < timers["llvm_lock"] < timers["compiler_lock"])
longest = timings.list_longest_first()[0].timings
first = longest.list_top(3)[0]
print(0 < first.wall_time <= longest.get_total_time(), longest.list_records()[-1].pass_name)
print(any("instcombine" in it.pass_name.lower() for phase in timings for it in phase.timings.list_records()))
print(sum(it.run for it in metadata["pipeline_times"]["nopython"].values()) > 0)
