"""Calls every supported name with each dtype and with awkward values, in jitpad and in its oracle.

    python tests/sweep --jobs 2 --cache target/numba-answers

The package, NumPy and Numba have to be installed. It exits with 1 if any answer differs.
"""

import argparse
import os
import random
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path

from calls import Case, all_cases
from check import Finding, check
from operands import Typing
from runners import WAYS


class Worker(threading.local):
    """A worker process, which is replaced if it crashes or hangs."""

    pool: ProcessPoolExecutor | None = None

    def check(self, case: Case, typing: Typing, way: str, cache: Path | None) -> list[Finding]:
        # The cache records a crash of Numba, so a second attempt skips it.
        for _ in range(2 if way == "njit" and cache else 1):
            self.pool = self.pool or ProcessPoolExecutor(1, get_context("spawn"))
            try:
                return self.pool.submit(check, case, typing, way, cache).result()
            except BrokenProcessPool:
                self.pool = None
        return [("CRASHED", "or hung")]


def jobs(case: Case, options: argparse.Namespace) -> Iterator[tuple[Typing, str]]:
    for way in filter(case.ways.__contains__, options.ways):
        for typing in case.typings():
            if random.Random(f"{options.seed} {case.text} {typing} {way}").random() < options.share:
                yield typing, way


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="a regular expression that a case's owner or text has to contain")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--share", type=float, default=1.0, help="of the compilations, chosen by the seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a folder for Numba's answers")
    parser.add_argument("--refusals", action="store_true", help="print those too")
    options, worker = parser.parse_args(), Worker()
    os.environ.update(NUMBA_OPT="0", OPENBLAS_NUM_THREADS="1")
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)

    def sweep(case: Case) -> Counter[str]:
        tally, examples = Counter[str](), dict[tuple[str, str], dict[Typing, str]]()
        for typing, way in jobs(case, options):
            for found, details in worker.check(case, typing, way, options.cache):
                tally[f"{found} on {way}"] += 1
                if found.isupper() or (options.refusals and found == "refused"):
                    examples.setdefault((found, way), {}).setdefault(typing, details)
        for (found, way), by_typing in examples.items():
            typing, details = next(iter(by_typing.items()))
            print(f"{found} on {way}: {case.text}  [{len(by_typing)} typings] {typing} {details}\n", end="", flush=True)
        return tally

    cases = [it for it in all_cases() if re.search(options.only, f"{it.owners[0]}: {it.text}")]
    with ThreadPoolExecutor(options.jobs) as threads:
        tally = sum(threads.map(sweep, cases), Counter[str]())
    for what, times in sorted(tally.items()):
        print(f"{times:7} {what}")
    return int(any(what[0].isupper() for what in tally))


if __name__ == "__main__":
    sys.exit(main())
