"""Times each operation of the containers and of strings at one size and at ten times that, beside CPython, and then
the compiling of programs that are ten times as long.

    python tests/benchmarks/growth.py target/release/jitpad

It exits with 1 if any grows more than three times as fast as its peer, or a program's time more than 30-fold.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SIZES = (20_000, 200_000)
# Times below this many seconds reflect the caches, not the algorithm.
BRIEF = 1e-6
MAPPING = """d[k]; d[k] = 1; k in d; len(d); d.get(k); d.setdefault(k, 1); d[k] = d.pop(k); d.update({k: 1}); d.copy()
d.update([d.popitem()]); d.copy().clear(); d == e; d | e; len(d.keys())
len(d.values()); len(d.items()); (k, 1) in d.items(); d.keys() & {k}; {k} & d.keys(); d.keys() - {k}; d.keys() | {k}
d.keys() ^ {k}; d.keys().isdisjoint({-1}); {k} <= d.keys(); next(iter(d)); next(reversed(d)); next(reversed(d.items()))
list(d); repr(d); copy.deepcopy(d)"""
# Maps each setup to operations that leave its containers about the same size. `k` is an index in their middle.
OPERATIONS = {
    "xs = list(range(n)); ys = xs[:]": """xs[k]; xs[k] = k; xs[k : k + 5]; xs[k : k + 1] = [k]; xs[-1:] = [1]; len(xs)
        xs.append(1), xs.pop(); xs.insert(0, 1), xs.pop(0); xs.insert(-1, 1), xs.pop(-2); xs.extend([1]), xs.pop()
        xs.append(1), xs.__delitem__(slice(-1, None)); xs.insert(0, -1), xs.remove(-1); xs.index(3); xs.index(k, k)
        xs.count(k); 3 in xs; k in xs; xs.copy(); xs.copy().clear(); xs.reverse(); xs.sort(); sorted(xs, key=abs)
        xs + ys; xs * 2; xs == ys
        xs == [1]; xs < ys; [xs] == [xs]; next(reversed(xs)); repr(xs); sum(xs); max(xs); tuple(xs)
        bisect.bisect(ys, k); heapq.heappush(xs, k), heapq.heappop(xs); heapq.nsmallest(3, xs); random.choice(xs)
        random.sample(xs, 3); list(heapq.merge(*[[x] for x in ys[::20]])); list(itertools.islice(xs, 3))""",
    "t = tuple(range(n))": "t[k]; t[k : k + 5]; t.index(3); t.count(k); t + t; hash(t); 3 in t; len(t); tuple(t)",
    "r = range(n)": "r[k]; r[k:]; k in r; r.index(k); r.count(k); len(r); next(reversed(r)); r == r",
    "d = dict.fromkeys(range(n), 1); e = d.copy()": MAPPING + "; dict.fromkeys(d)",
    "d = defaultdict(int, dict.fromkeys(range(n), 1)); e = d.copy()": MAPPING + "; d.default_factory",
    "d = OrderedDict.fromkeys(range(n), 1); e = d.copy()": MAPPING
    + """
        d.move_to_end(next(iter(d))); d.move_to_end(next(reversed(d)), False); d.update([d.popitem(False)])""",
    "d = Counter(range(n)); e = d.copy()": """d[k]; d[-1]; d.update([k]); d.subtract([k]); d.total(); d.most_common(3)
        d.most_common(); next(d.elements()); d + e; d - e; d & e; d | e; +d; d <= e; d == e""",
    "s = set(range(n)); t = s.copy(); f = frozenset(s); table = {f: 1}": """k in s; s.add(k); s.discard(-1); len(s)
        s.remove(k), s.add(k); s.add(s.pop()); s.copy(); s.copy().clear(); s & {k}; {k} & s; s | {k}; s - {k}; {k} - s
        s ^ {k}; s.update([k]); s.difference_update({-1}); s.symmetric_difference_update({-1}); s.intersection_update(t)
        s.isdisjoint({-1}); {-1}.isdisjoint(s); {k}.issubset(s); s.issuperset({k}); s.union(t); s.intersection([k])
        s.difference(t); s.symmetric_difference(t); s == t; s <= t; hash(f); table[f]; repr(s)""",
    "q = deque(range(n)); p = q.copy()": """q[0]; q[-1]; q[k]; q.append(q.popleft()); q.appendleft(q.pop()); q.rotate(3)
        q.extend([1]), q.pop(); q.extendleft([1]), q.popleft(); q.insert(1, -1), q.remove(-1); q.index(q[2]); q.count(k)
        q.appendleft(1), q.__delitem__(0); q.reverse(); q.copy(); q.copy().clear(); q == p; q + p; q.maxlen; len(q)
        next(reversed(q)); repr(q)""",
    "f = functools.lru_cache(n)(lambda x: x); c = itertools.count(); [f(next(c)) for _ in range(n)]": "f(next(c))",
    "s = 'ab ' * n; t = s[1:] + 'a'; w = '€' + s; a = 'a' * n; hard = a[:k] + 'b' + a[:k // 2]; table = {s: 1}": """s[k]
        s += 'x'; s[k : k + 5]; s[::-1]; s + t; s * 2; s == t; s < t; len(s); table.get(t); hard in a; 'b' in s; repr(s)
        a.find(hard); a.rfind(hard); a.count(hard); a.replace(hard, ''); a.split(hard); a.rsplit(hard); w.find('c')
        s.index('b'); s.rindex('b'); s.partition(' '); s.rpartition(' '); s.split(); s.split(' ', 1); s.splitlines()
        s.startswith('ab'); s.endswith('c'); s.removeprefix('c'); s.removesuffix('c'); t.strip('c'); t.lstrip('c')
        t.rstrip()
        s.upper(); s.lower(); s.title(); s.capitalize(); s.swapcase(); s.casefold(); s.center(4 * n); s.ljust(4 * n)
        s.rjust(4 * n); s.zfill(4 * n); s.expandtabs(); ','.join(s); s.translate(str.maketrans('a', 'b')); s.isascii()
        a.isalnum(); a.isalpha(); s.isdecimal(); s.isdigit(); a.isidentifier(); s.islower(); s.isnumeric()
        s.isprintable(); s.isspace(); s.istitle(); s.isupper(); ('{0}' * k).format(1); ('{v}' * k).format_map({'v': 1})
        ('%d' * k) % ((1,) * k); f'{s:>5}'""",
    "a = np.ones(n); m = np.ones((n, 2)); at = np.array([1, 2])": """np.correlate(a, a); np.convolve(a, a[:9])
        np.add.at(m, (at, 0), 1); m.flat[at]; a[at]; np.searchsorted(a, 1); np.take(a, at)""",
}
TIMER = """
def timed(n):
    k, box, rounds = n // 2, [None], 1
    {setup}
    while True:
        began = time.perf_counter()
        for _ in range(rounds):
            {statement}
        if (spent := time.perf_counter() - began) > 0.004:
            return spent / rounds
        rounds *= 2
print(*[min(timed(n) for _ in range(3)) for n in {sizes}])
"""
IMPORTS = """import bisect, copy, functools, heapq, itertools, random, time
import numpy as np
from collections import Counter, OrderedDict, defaultdict, deque
"""


def function_of(lines: list[str]) -> str:
    return "def f(n):\n" + "".join(f"    {line}\n" for line in lines) + "f(3)\n"


PROGRAMS: dict[str, tuple[int, Callable[[int], str]]] = {
    "generator expressions": (100, lambda n: function_of([f"n += sum(i + {at} for i in range(3))" for at in range(n)])),
    "live lists": (
        100,
        lambda n: function_of([*(f"x{at} = [n]" for at in range(n)), *(f"n += x{at}[0]" for at in range(n))]),
    ),
    "a literal of floats": (20_000, lambda n: f"xs = {[at / 7 for at in range(n)]}"),
    "a literal of rows": (2_000, lambda n: f"xs = {[[at / 7, at] for at in range(n)]}"),
    "a table of functions": (
        30,
        lambda n: (
            "".join(f"def f{at}(x): return x + {at}\n" for at in range(n))
            + f"sum(f(1) for f in [{', '.join(f'f{at}' for at in range(n))}])"
        ),
    ),
    "mutual recursion": (
        10,
        lambda n: (
            "".join(
                f"def f{at}(x): return 0 if x <= 0 else f{(at + 1) % n}(x - 1) + f{at * 7 % n}(x - 5)\n"
                for at in range(n)
            )
            + "f0(9)"
        ),
    ),
}


def run(command: list[str], source: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        Path(file.name).write_text(source)
        return subprocess.run([*command, file.name], check=True, stdout=subprocess.PIPE, text=True).stdout


def growth(times: str) -> float:
    small, large = (max(float(word), BRIEF) for word in times.split())
    return large / small


def compare_operations(jitpad: list[str], only: str) -> int:
    cases = [(setup, it.strip()) for setup, text in OPERATIONS.items() for it in re.split(r"[;\n]", text)]
    cases = [case for case in cases if re.search(only, case[1])]
    source = IMPORTS
    for setup, operation in cases:
        statement = operation if re.search(r" \+?= ", operation) else f"box[0] = {operation}"
        source += TIMER.format(setup=setup, statement=statement, sizes=SIZES)
    ours, theirs = (map(growth, run(command, source).splitlines()) for command in (jitpad, [sys.executable]))
    rows = sorted(zip(ours, theirs, cases, strict=True), key=lambda row: row[1] / row[0])
    print(f"{len(rows)} operations. Those that grow most beside CPython:\n  jitpad  CPython")
    for own, peer, (setup, operation) in rows[:12]:
        print(f"{own:8.1f} {peer:8.1f}  {operation}    after {setup[:30]}")
    return sum(own > 3 * peer for own, peer, _ in rows)


def compare_programs(jitpad: list[str], only: str) -> int:
    faults = 0
    for name, (size, write) in PROGRAMS.items():
        if re.search(only, name):
            seconds = []
            for count in (size, 10 * size):
                source, began = write(count), time.perf_counter()
                run(jitpad, source)
                seconds.append(time.perf_counter() - began)
            print(f"{name}: {seconds[0]:.2f} s for {size}, and {seconds[1]:.2f} s for {10 * size}", flush=True)
            faults += seconds[1] > 30 * seconds[0]
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--only", default="", help="a regular expression for the operations and programs")
    options = parser.parse_args()
    # Use Cranelift, since LLVM would hoist a loop-invariant operation out of the timing loop.
    jitpad = [options.binary, "run", "--backend", "cranelift"]
    return int(compare_operations(jitpad, options.only) + compare_programs(jitpad, options.only) > 0)


if __name__ == "__main__":
    sys.exit(main())
