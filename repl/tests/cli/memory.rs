//! Running out of memory or of stack is an ordinary error.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::finish;

/// Runs each cell with 1.75 GiB of address space. Each must fail with `error` and leave the session usable.
#[track_caller]
fn assert_survives(error: &str, cells: &[&str]) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 1835008 && exec \"$0\"", env!("CARGO_BIN_EXE_jitpad")]).env("NUMBA_NUM_THREADS", "2");
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let after = "print(kept, np.arange(3).sum())\nheld = None\nprint(len(np.zeros(10**7)))";
    let cells: Vec<String> = cells.iter().map(|cell| format!("{cell}\n\n{after}\n")).collect();
    let start = "import numpy as np\nfrom numba import njit, prange\nkept = ['here']\n";
    child.stdin.take().unwrap().write_all((start.to_owned() + &cells.concat()).as_bytes()).unwrap();
    let run = finish(child);
    assert_eq!(run.stdout, "['here'] 3\n10000000\n".repeat(cells.len()), "{}", run.stderr);
    assert_eq!(run.stderr.matches(&format!("\n{error}")).count(), cells.len(), "{}", run.stderr);
}

#[test]
fn a_huge_or_overflowing_allocation() {
    let cells = [
        "np.zeros(2**45)",
        "np.ones((2**20, 2**20)) + 1",
        "[0] * 2**62",
        "list(range(2**50))",
        "'abc' * 2**62",
        "'a'.center(2**50)",
        "format(1, str(2**40))",
        "np.arange(1000).repeat(2**35)",
        "np.fft.fft(np.zeros(10_000_019))",
        "np.linalg.svd(np.broadcast_to(1.0, (5000, 5000)))",
    ];
    assert_survives("MemoryError", &cells);
}

#[test]
fn memory_that_runs_out_gradually() {
    let cells = [
        "held = []\nwhile True:\n    held.append(np.empty(300))",
        "held = []\nwhile True:\n    held.append(np.empty(10**6))",
        "held = 'ab'\nwhile True:\n    held += held",
        "@njit(parallel=True)\ndef fill():\n    n = 0\n    for i in prange(1000):\n        mine = [np.empty(1000)]\n        \
         while i >= 0:\n            mine.append(np.empty(1000))\n        n += len(mine)\n    return n\n\nfill()",
    ];
    assert_survives("MemoryError", &cells);
}

#[test]
fn endless_recursion() {
    let cells = [
        "def down(n):\n    return down(n + 1) + 1\n\ndown(0)",
        "def ping(s):\n    return [pong(s)][0]\n\ndef pong(s):\n    return ping(s) if s else ''\n\nping('a')",
        "def deeper(n):\n    yield from deeper(n + 1)\n    yield n\n\nnext(deeper(0))",
        "@njit\ndef sink(n):\n    return sink(n + 1) * 3 if n >= 0 else 1\n\n@njit(parallel=True)\ndef many():\n    \
         total = 0\n    for i in prange(1000):\n        total += sink(i)\n    return total\n\nmany()",
    ];
    assert_survives("RecursionError", &cells);
}
