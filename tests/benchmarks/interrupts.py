"""Measures how long Ctrl-C takes to stop each kind of long work.

python tests/benchmarks/interrupts.py target/release/jitpad
"""

import argparse
import signal
import subprocess
import tempfile
import time
from pathlib import Path

IMPORTS = "import numpy as np\nfrom numba import cuda, njit, prange\nrandom = np.random.default_rng(0).random\n"
LOOP = "def work():\n    s = 0.0\n    for i in range(2**62):\n        s += 1.0\n    return s\n"
PRANGE = "@njit(parallel=True)\n" + LOOP.replace("range(", "prange(")
KERNEL = "@cuda.jit\ndef work(a):\n    while cuda.atomic.add(a, 0, 1) >= 0:\n        pass\n"
LONG_FUNCTION = "def work(a):\n" + "    for i in range(len(a)):\n        a[i] = a[i] * 3 % 7\n" * 1500

# Each case has its setup code, and the code to interrupt.
CASES = {
    "loop, Cranelift": (":backend cranelift\n" + LOOP, "work()"),
    "loop, LLVM": (LOOP, "work()"),
    "prange": (PRANGE, "work()"),
    "array expression": ("a = random(2 * 10**4)", "(a[:, None] * a).sum()"),
    "a key function": ("", "max(range(10**15), key=lambda i: i % 7)"),
    "a fused sum": ("a = random(2 * 10**4)", "np.exp(a[:, None] * a).sum()"),
    "savez_compressed": ("a = random(5 * 10**7)", "np.savez_compressed(SCRATCH + '/a', a)"),
    "str of an array": ("a = random(10**7)\nnp.set_printoptions(threshold=10**9)", "str(a)"),
    "np.sort": ("a = random(5 * 10**7)", "np.sort(a)"),
    "sorted": ("a = random(2 * 10**7).tolist()", "sorted(a)"),
    "matmul": ("a = random((6000, 6000))", "a @ a"),
    "np.linalg.svd": ("a = random((2000, 2000))", "np.linalg.svd(a)"),
    "np.fft.fft": ("a = random(2**24)", "np.fft.fft(a)"),
    "emulator": (":device emulator\n" + KERNEL, "work[64, 256](np.zeros(1))"),
    "compiling, Cranelift": (LONG_FUNCTION, "work(np.ones(3))"),
    "compiling, LLVM": (":backend llvm\n" + LONG_FUNCTION, "work(np.ones(3))"),
    "compiling, a kernel": (":device emulator\n@cuda.jit\n" + LONG_FUNCTION, "work[1, 1](np.ones(3))"),
}
DELAYS = (0.1, 0.3, 0.5, 0.7, 0.9)


def milliseconds_to_stop(binary: Path, preparation: str, work: str, delay: float) -> float:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen([binary], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process,
    ):
        assert process.stdin and process.stdout
        try:
            print(
                f"{IMPORTS}SCRATCH = {scratch!r}\n{preparation}",
                "print('ready')",
                f"while True: result = {work}",
                "",
                sep="\n\n",
                file=process.stdin,
                flush=True,
            )
            for line in iter(process.stdout.readline, "ready\n"):
                assert line and "Error" not in line, line
            time.sleep(delay)
            began = time.perf_counter()
            process.send_signal(signal.SIGINT)
            assert any(line == "KeyboardInterrupt\n" for line in process.stdout)
            return 1000 * (time.perf_counter() - began)
        finally:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    arguments = parser.parse_args()
    for name in arguments.cases:
        worst = max(milliseconds_to_stop(arguments.binary, *CASES[name], delay) for delay in DELAYS)
        print(f"{name:22} {worst:6.0f} ms, the worst of {len(DELAYS)}", flush=True)


if __name__ == "__main__":
    main()
