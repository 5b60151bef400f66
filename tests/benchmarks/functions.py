"""Times array functions beside NumPy at three sizes, and prints NumPy's time over jitpad's.

python tests/benchmarks/functions.py target/release/jitpad [--operands strided] [--only sort]

Each call is made from a loop in a function, and its time is that of the fastest batch of calls.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

SIZES = (100, 10_000, 1_000_000)
# `a` and `b` are vectors of floats from 0 to 1, `k` has small ints, `mask` has bools, and `edges` is sorted. `m` and
# `n` are square matrices with as many elements as `a`. `s` is positive definite, and a third as wide.
CALLS = """
np.[abs sqrt cbrt exp exp2 expm1 log log2 log10 log1p](a)
np.[sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh](a)
np.[sign square negative reciprocal floor rint round isnan isfinite signbit degrees sinc angle conj nan_to_num modf](a)
np.[add multiply divide floor_divide remainder fmod power maximum fmax less arctan2 hypot logaddexp copysign](a, b)
np.[nextafter isclose allclose array_equal logical_and heaviside](a, b)
np.[gcd lcm left_shift bitwise_xor floor_divide remainder power](k, 3)
np.[sum prod mean std var max min ptp argmax argmin any all count_nonzero cumsum cumprod median](a)
np.[sum mean std max argmax cumsum median sort diff any](m, axis=0)
np.[sum mean std max argmax cumsum median sort diff any](m, axis=1)
np.[nansum nanmean nanstd nanmax nanargmax nanmedian nancumsum](a)
np.[percentile quantile](a, 0.25)
np.average(a, weights=b)
np.[sort argsort unique](a)
np.[sort argsort unique bincount cumsum sum max argmax](k)
np.[partition argpartition](a, 30)
np.lexsort((a, k))
np.[isin intersect1d union1d setdiff1d](k, k[:50])
np.searchsorted(edges, a)
np.digitize(a, edges)
np.interp(a, edges, edges)
np.histogram(a, [50 edges])
np.histogram2d(a, b, 20)
np.[cov corrcoef triu tril trace diag](m)
a[mask]
a[k]
m[k[: len(m)] % len(m)]
m[:, k[: len(m)] % len(m)]
np.[nonzero flatnonzero argwhere count_nonzero](mask)
np.where(mask, a, b)
np.[compress extract](mask, a)
np.take(a, k)
np.select([mask, a > b], [a, b])
np.clip(a, 0.25, 0.75)
np.[copy zeros_like ones_like diff gradient trapezoid unwrap](a)
np.ascontiguousarray(m.T)
np.[concatenate stack vstack column_stack]((a, b))
np.[tile repeat roll pad delete](a, 3)
np.insert(a, 3, 1.0)
np.[arange ones hanning](len(a))
np.linspace(0, 1, len(a))
np.[eye tri triu_indices](len(m))
np.[meshgrid outer kron](m[0], n[0])
np.[convolve correlate](a, b[:20])
np.polyval(b[:5], a)
np.polyfit(a, b, 3)
np.[dot vdot](a, b)
np.dot(m, [n n[0] m.T])
np.dot(n[0], m)
np.einsum("ij,ij->i", m, n)
np.einsum("ij,jk->ik", s, s)
np.linalg.norm([a m])
np.linalg.[inv det cholesky qr eigh eigvalsh svd svdvals pinv eigvals](s)
np.linalg.[solve lstsq](s, s[0])
np.fft.[fft ifft rfft irfft fftshift](a)
np.fft.[fft2 rfft2](m)
np.random.[random standard_normal permutation](len(a))
np.random.randint(0, 100, len(a))
"""
PROGRAM = """
import time
import numpy as np

def vector(size):
    values = np.random.random({step} * size)
    return ({values})[{every}]

def operands(size):
    side = int(size ** 0.5)
    a, b = vector(size), vector(size)
    m, n = [vector(size).reshape(side, side) for _ in range(2)]
    s = m[: side // 3, : side // 3] @ m[: side // 3, : side // 3].conj().T + np.eye(side // 3)
    return a, b, np.random.randint(0, 100, size), np.random.random(size) < 0.5, np.linspace(0, 1, 200), m, n, s

def fastest(batch, given):
    best, count, began = 1e9, 1, time.perf_counter()
    while time.perf_counter() - began < {budget} or best == 1e9:
        start = time.perf_counter()
        batch(count, *given)
        took = time.perf_counter() - start
        best, count = min(best, took / count), count * 2 if took < 0.001 else count
    return best

np.random.seed(1)
all_operands = [operands(size) for size in {sizes}]
"""
# The result is kept in a list, so that the call is not optimised away.
CASE = """
def call(a, b, k, mask, edges, m, n, s):
    return {call}
def batch(count, a, b, k, mask, edges, m, n, s):
    kept = [call(a, b, k, mask, edges, m, n, s)]
    for _ in range(count - 1):
        kept[0] = call(a, b, k, mask, edges, m, n, s)
    return kept
try:
    for given in all_operands:
        batch(1, *given)
    print({number}, *[fastest(batch, given) for given in all_operands[::-1]][::-1])
except TypeError:
    pass
"""
OPERANDS = {
    "real": {"step": 1, "values": "values", "every": ":"},
    "strided": {"step": 2, "values": "values", "every": "::2"},
    "complex": {"step": 1, "values": "values + 1j * values[::-1]", "every": ":"},
}


def calls() -> list[str]:
    """Each line of `CALLS`, once for each word in its brackets."""
    found = []
    for line in CALLS.strip().splitlines():
        if choice := re.search(r"(?<=[.( ])\[((?:[\w.]|\[0\])+(?: (?:[\w.]|\[0\])+)+)\]", line):
            found += [line.replace(choice[0], word) for word in choice[1].split()]
        else:
            found.append(line)
    return found


def times(command: list[str], prologue: str, cases: dict[int, str]) -> dict[int, list[float]]:
    """The seconds of each case at each size. A case that is refused is left out, and the rest are run again."""
    found: dict[int, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.py")
        while cases:
            texts = [CASE.format(number=at, call=call) + f"print({at})\n" for at, call in cases.items()]
            program.write_text(prologue + "".join(texts), "utf-8")
            run = subprocess.run([*command, str(program)], capture_output=True, text=True)
            lines = [line.split() for line in run.stdout.splitlines()]
            found |= {int(at): [float(it) for it in seconds] for at, *seconds in lines if seconds}
            ended = {int(line[0]) for line in lines}
            cases = dict([case for case in cases.items() if case[0] not in ended][1:])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jitpad")
    parser.add_argument("--operands", choices=OPERANDS, default="real")
    parser.add_argument("--only", default="", metavar="PATTERN", help="time only the calls that match")
    parser.add_argument("--budget", type=float, default=0.06, help="seconds for each call at each size")
    args = parser.parse_args()
    cases = {at: call for at, call in enumerate(calls()) if re.search(args.only, call)}
    operands = OPERANDS[args.operands]
    prologues = [PROGRAM.format(sizes=SIZES, budget=it, **operands) for it in (args.budget / 4, args.budget)]
    theirs = times([sys.executable, "-W", "ignore"], prologues[0], cases)
    ours = times([args.jitpad, "run"], prologues[1], {at: cases[at] for at in theirs})
    ratios = {at: [peer / own for peer, own in zip(theirs[at], ours[at], strict=True)] for at in ours}
    print(f"{'elements':44}" + "".join(f"{size:>11,}" for size in SIZES))
    for at in theirs:
        print(f"{cases[at]:44}" + ("".join(f"{ratio:11.2f}" for ratio in ratios[at]) if at in ours else "    refused"))
    means = map(geometric_mean, zip(*ratios.values(), strict=True))
    print(f"{'geometric mean':44}" + "".join(f"{mean:11.2f}" for mean in means))


if __name__ == "__main__":
    main()
