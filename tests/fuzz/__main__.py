"""Runs seeded programs in CPython and in each of jitpad's ways, and shrinks those on which any two disagree.

    python tests/fuzz target/release/jitpad --count 100000 --jobs 2

It exits with 1 if it finds any. Each is printed, and with --into saved as a program with CPython's answer.
"""

import argparse
import difflib
import random
import re
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from generate import generate
from oracle import Oracle
from program import KINDS, PREAMBLE, Program, calls, definitions
from shrink import shrink
from ways import HOSTED_WAYS, HUNG, WAYS, Runner

# The errors that appear when shrinking has made a program ill-typed.
ILL_TYPED = re.compile(r"raised (NameError|UnboundLocalError|\w*TypeError|AttributeError)")

# An error that the program did not catch, or the end of the process.
CRASH = re.compile(r"(?m)^\w*Error\b|InternalError|the process ended with status -?\d+")
# A program, CPython's output and jitpad's output.
Failure = tuple[Program, str, str]


def comparable(program: Program, printed: str) -> str:
    """Removes the array contents after a parallel loop's error, since any of its other iterations may have run."""
    return re.sub(r"(?m)^(raised .*)(\n.*){6}", r"\1", printed) if program.kind == "parallel" else printed


def symptom(wanted: str, printed: str) -> tuple[set[str], set[str]]:
    """Summarises a failure as jitpad's crashes and its extra exceptions. A shrunk program must fail the same way."""
    right, got = (Counter(re.findall(r"(?m)^raised \w+", text)) for text in (wanted, printed))
    return set(CRASH.findall(printed)), set(got - right)


class Fuzzer:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.oracle, self.counts = arguments, Oracle(), Counter[str]()
        ways = HOSTED_WAYS if arguments.hosted else {name: WAYS[name] for name in arguments.ways or WAYS}
        self.runners = {name: Runner(arguments.binary, way, arguments.setup) for name, way in ways.items()}

    def check(self, seeds: range) -> None:
        rng, kinds = random.Random(f"batch {seeds.start}"), self.arguments.kinds
        is_brief = rng.random() >= self.arguments.full
        [kind] = rng.choices(kinds, [KINDS[name].share if is_brief else 1 for name in kinds])
        cases: list[tuple[Program, str]] = []
        for seed in seeds:
            # If a program is too big to run, generate another in its place.
            programs = (generate(seed + (attempt << 48), kind, is_brief) for attempt in range(100))
            cases.append(next((it, wanted) for it in programs if (wanted := self.oracle.answer(it))))
        for name, runner in self.runners.items():
            is_due = random.Random(f"{name} {seeds.start}").random() < self.arguments.occasional
            if not runner.way.suits(kind) or runner.way.is_occasional and not is_due:
                continue
            for (program, wanted), printed in zip(cases, runner.answers([it for it, _ in cases]), strict=True):
                if refusal := re.search(r"UnsupportedError: .*", printed):
                    self.counts[f"refused on {name}: " + re.sub(r"`.*`: |\d+", "", refusal[0])[:100]] += 1
                elif comparable(program, printed) == comparable(program, wanted):
                    self.counts[f"agreed with CPython on {name}"] += 1
                else:
                    self.counts["failed"] += 1
                    return self.report(seeds.start, name, *self.culprit(name, cases, (program, wanted, printed)))

    def culprit(self, way: str, cases: list[tuple[Program, str]], suspect: Failure) -> Failure:
        """Finds the failing program by running each alone.

        A crash or compiler error always shows on a batch's first.
        """
        for program, wanted in [suspect[:2], *cases]:
            [printed] = self.runners[way].answers([program])
            if "UnsupportedError" not in printed and comparable(program, printed) != comparable(program, wanted):
                return program, wanted, printed
        print("The next differs only in its batch, or after earlier batches.")
        return suspect

    def report(self, seed: int, way: str, program: Program, wanted: str, printed: str) -> None:
        errors, original = set(ILL_TYPED.findall(wanted)), symptom(wanted, printed)

        def still_fails(smaller: Program) -> bool:
            nonlocal wanted, printed
            if (right := self.oracle.answer(smaller)) is None or not set(ILL_TYPED.findall(right)) <= errors:
                return False
            [got] = self.runners[way].answers([smaller])
            if "UnsupportedError" in got or comparable(smaller, got) == comparable(smaller, right):
                return False
            if symptom(right, got) != original:
                return False
            wanted, printed = right, got
            return True

        # Do not shrink a program that hangs, since every attempt would wait for the timeout.
        program = program if HUNG in printed else shrink(program, still_fails)
        lines = difflib.unified_diff(wanted.splitlines(), printed.splitlines(), "CPython", way, lineterm="", n=0)
        print(
            f"the batch from seed {seed} differs on {way}:",
            program.function,
            *program.calls,
            *list(lines)[:40],
            "",
            sep="\n",
            flush=True,
        )
        if folder := self.arguments.into:
            folder.mkdir(parents=True, exist_ok=True)
            source = PREAMBLE + definitions([program], self.runners[way].way.target) + calls([program])
            (folder / f"seed_{seed}.py").write_text(source)
            (folder / f"seed_{seed}.out").write_text(wanted)


def fuzz(arguments: argparse.Namespace, batches: list[range]) -> Counter[str]:
    fuzzer, began = Fuzzer(arguments), time.monotonic()
    try:
        for seeds in batches:
            if fuzzer.counts["failed"] >= arguments.failures or time.monotonic() - began > 60 * arguments.minutes:
                break
            fuzzer.check(seeds)
        for name, runner in fuzzer.runners.items():
            fuzzer.counts.update({f"{what} on {name}": count for what, count in runner.transactions().items()})
    finally:
        for runner in fuzzer.runners.values():
            runner.stop()
    return fuzzer.counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--batch", type=int, default=20, help="so many, of one kind, are compiled together")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--full", type=float, default=0.005, help="the share of programs that are not brief")
    ways = parser.add_mutually_exclusive_group()
    ways.add_argument("--ways", nargs="+", choices=WAYS)
    ways.add_argument("--hosted", action="store_true", help="through the border; the binary is the package's command")
    parser.add_argument("--occasional", type=float, default=0.02, help="the share that ways after the first two get")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--failures", type=int, default=10, help="a job stops after so many")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="or after so long")
    parser.add_argument("--setup", default="", help="cells that jitpad runs first, such as a change of pipeline")
    parser.add_argument("--into", type=Path)
    arguments, began = parser.parse_args(), time.monotonic()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    batches = [seeds[at : at + arguments.batch] for at in range(0, len(seeds), arguments.batch)]
    shares = [batches[job :: arguments.jobs] for job in range(arguments.jobs)]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        tally = sum(pool.map(fuzz, repeat(arguments), shares), Counter[str]())
    for what, times in sorted(tally.items()):
        print(f"{times:7} {what}")
    print(f"{time.monotonic() - began:.0f} seconds")
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
