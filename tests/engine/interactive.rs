//! The interactive features: `_`, help, magics, `input()`, progress bars and the commands for variables and files.

use insta::assert_snapshot;
use jitpad_session::output::{BarState, Progress};
use jitpad_session::{Input, Output, Session};

use crate::{DOT, IMPORTS, WHERE, after, run, transcript};

#[test]
fn underscores_are_the_last_values_until_the_user_binds_them() {
    let cells = ["_", "2", "'a'", "None", "x = 5", "[_, 'b']", "_, __, ___", "def f():\n    return __\nf()"];
    assert_snapshot!(run(&[&cells[..], &["3", "_ = _ + 1", "10", "_", "del _", "7", "_"]].concat()));
}

#[test]
fn code_that_runs_aside_leaves_no_trace() {
    let mut session = after(&["1"]);
    let mut outputs = Vec::new();
    session.run_aside("2", &mut |output| outputs.push(output));
    assert_eq!(outputs, [Output::Value("2".into())]);
    assert_eq!(transcript(&mut session, &["_"]), "1\n");
    assert_eq!(session.eval("nothing").unwrap_err().frames[0].file, "<cell 3>");
}

#[test]
fn vars_lists_types_and_short_values() {
    let cell = "few, many, text, nothing = [1, 2], set(range(99)), 'ab' * 99, None
d = cuda.to_device(v)
squares = (n * n for n in few)";
    let mut session = after(&[":device emulator\nfrom numba import cuda", DOT, cell, "5"]);
    assert_snapshot!(transcript(&mut session, &[":vars", "_, list(squares)"]));
}

#[test]
fn reset_forgets_definitions_and_keeps_settings() {
    let mut session = after(&[IMPORTS, WHERE, "items = [[1]]\njitted()\n:backend llvm"]);
    session.eval("@overload(len)\ndef _(s):\n    return lambda s: -1").unwrap();
    let cells = [":reset", ":vars", "from numba import njit\nnjit(lambda s: len(s))('ab')", ":backend", "items"];
    assert_snapshot!(transcript(&mut session, &cells));
}

#[test]
fn what_is_saved_loads_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my work.py");
    let save = format!(":save {}", path.display());
    let load = format!(":load {}", path.display());
    let mut session =
        after(&["def f(x):\n    # twice\n    return 2 * x", ":backend cranelift\n:passes", "%%time\na = f(1)"]);
    session.eval("b = f(a)\nc = 1 // 0\nd = 1").unwrap_err();
    session.eval(&save).unwrap();
    let saved = "def f(x):\n    # twice\n    return 2 * x\n\n:backend cranelift\n\na = f(1)\n\nb = f(a)\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved);
    session.eval(&save).unwrap();

    let mut other = after(&[&load]);
    assert_eq!(transcript(&mut other, &["a, b"]), "(2, 4)\n");
    assert!(other.eval(&save).unwrap_err().message.ends_with("my work.py exists"));
    other.eval(&format!("{save} --force")).unwrap();
    assert!(other.eval(&load).unwrap_err().message.ends_with("my work.py loads itself"));
    assert_eq!(other.eval(":load missing.py").unwrap_err().class, "FileNotFoundError");
    assert!(other.eval(":save /dev/full").unwrap_err().message.contains("No space left"));
}

#[test]
fn a_question_mark_describes_a_name() {
    let documented =
        "def scale(x, by=2, *, clip=None):\n    '''Scales x.\n\n    Twice by default.\n    '''\n    return x * by";
    let mut session = after(&[IMPORTS, WHERE, documented, "v = np.ones(3)\nscale(1), scale(0.5), jitted()"]);
    let cells = ["scale??", "where?", "?np.linalg.solve", "v.reshape?", "v?", ":help range", "nothing?"];
    assert_snapshot!(transcript(&mut session, &cells));
}

#[test]
fn inspection_finds_the_name_or_the_call_at_the_cursor() {
    let mut session = after(&[DOT]);
    let cases = [
        ("1 + d|ot(v, v)", Some("Signature: dot(a, b)")),
        ("dot(np.ones(3), |", Some("Signature: dot(a, b)")),
        ("dot(é + unknown|", Some("Signature: dot(a, b)")),
        ("n|p.zeros", Some("Type: module numpy")),
        ("dot(v|, v)", Some("Type: float64[::1]")),
        (":pas|ses", Some(":passes [FN] [--diff] [--llvm] | on | off")),
        ("dot(v, v) + |", None),
    ];
    for (text, wanted) in cases {
        let found = session.inspect(&text.replace('|', ""), text.find('|').unwrap(), false).map(|it| it.to_string());
        assert_eq!(found.as_deref().and_then(|it| it.lines().next()), wanted, "{text}");
    }
}

#[test]
fn magics_are_commands() {
    let mut session = after(&["%matplotlib inline\nn = 0"]);
    assert!(transcript(&mut session, &["%time n + 1"]).starts_with("1\ncompile "));
    assert!(transcript(&mut session, &["\n%%time\nm = 2\nm * 3"]).starts_with("6\ncompile "));
    assert!(transcript(&mut session, &["%timeit -n 2 -r3 n += 1"]).contains(" of 6 runs"));
    session.eval("%%timeit -n4 k = 100\nk += 1").unwrap();
    assert_eq!(transcript(&mut session, &["n, k, (7\n% 4)"]), "(6, 104, 3)\n");
    assert_snapshot!(run(&["%passes", "%pip install x", "%matplotlib qt", "!ls", "%%time\n# nothing"]));
}

#[test]
fn input_asks_the_front_end() {
    let mut session = jitpad_tests::session();
    assert_eq!(session.eval("input()").unwrap_err().class, "EOFError");
    session.set_input(|prompt| if prompt.is_empty() { Input::Interrupted } else { Input::Line(format!("{prompt}é")) });
    assert_eq!(transcript(&mut session, &["input(4) + '!'"]), "'4é!'\n");
    assert_eq!(session.eval("input()").unwrap_err().class, "KeyboardInterrupt");
}

#[test]
fn an_array_says_what_and_where_it_is() {
    let mut session = after(&[IMPORTS, ":device emulator\na = np.zeros((2, 300), np.float32)"]);
    for (cell, place) in [("a", "host"), ("cuda.to_device(a)", "emulator")] {
        let [Output::Array(array)] = &session.eval(cell).unwrap()[..] else { panic!("{cell} shows no array") };
        assert_eq!(array.summary(), format!("shape (2, 300) · float32 · 2.3 KiB · on {place}"));
    }
}

/// Runs a cell, and returns the final state of each progress bar that ends in it.
fn ended_bars(session: &mut Session, cell: &str) -> Vec<Progress> {
    let mut bars = Vec::new();
    session.run_cell(cell, &mut |output| match output {
        Output::Progress(bar) if bar.state != BarState::Running => bars.push(bar),
        _ => {}
    });
    bars
}

#[test]
fn a_bar_counts_finished_iterations_however_its_loop_ends() {
    let mut session = after(&["from tqdm.auto import tqdm, trange\ntotal = 0"]);
    let cases = [
        ("for i in trange(100_000):\n    total += i", 100_000, Some(100_000)),
        ("for i, x in enumerate(tqdm('abcde')):\n    if i == 3:\n        break", 3, Some(5)),
        ("for i in trange(9):\n    1 // (4 - i)", 4, Some(9)),
        ("sum(tqdm(n for n in range(7)))", 7, None),
        ("with tqdm(total=10, initial=2) as bar:\n    bar.update(3)", 5, Some(10)),
    ];
    for (cell, done, total) in cases {
        let counts: Vec<_> = ended_bars(&mut session, cell).iter().map(|bar| (bar.done, bar.total)).collect();
        assert_eq!(counts, [(done, total)], "{cell}");
    }
    assert_eq!(transcript(&mut session, &["total, list(trange(3, disable=True))"]), "(4999950000, [0, 1, 2])\n");
}

#[test]
fn a_long_launch_on_the_emulator_has_a_bar() {
    // The last block never ends, so the launch is long on any machine.
    let kernel = "
@cuda.jit
def stuck(flag):
    while cuda.blockIdx.x == 99 and cuda.atomic.add(flag, 0, 2) != 1:
        pass";
    let mut session = after(&[IMPORTS, ":device emulator", kernel]);
    session.show_launches_after(std::time::Duration::ZERO);
    let interrupt = session.interrupt_flag();
    let mut last = Progress::default();
    session.run_cell("stuck[100, 1](np.zeros(1, np.int32))", &mut |output| {
        if let Output::Progress(bar) = output {
            interrupt.fetch_or(bar.done == 99, std::sync::atomic::Ordering::Relaxed);
            last = bar;
        }
    });
    assert_eq!((&*last.label, last.done, last.total, last.state), ("stuck", 99, Some(100), BarState::Erased));
}

#[test]
fn bars_nest_and_carry_notes() {
    let cell = "
from tqdm import trange
outer = trange(2, desc='epoch')
for _ in outer:
    for _ in trange(3, leave=False):
        pass
    outer.set_postfix(loss=0.123456, best='no')";
    let bars = ended_bars(&mut jitpad_tests::session(), cell);
    assert_eq!(
        bars.iter().map(|bar| bar.state).collect::<Vec<_>>(),
        [BarState::Erased, BarState::Erased, BarState::Finished]
    );
    assert_eq!((&*bars[2].label, &*bars[2].postfix), ("epoch", "loss=0.123, best=no"));

    for rename in ["set_description", "set_description_str"] {
        let cell =
            format!("from tqdm import tqdm\nbar = tqdm()\nbar.{rename}('a')\nbar.set_postfix_str('b')\nbar.refresh()");
        let bars = ended_bars(&mut jitpad_tests::session(), &format!("{cell}\nbar.close()"));
        assert_eq!((&*bars[0].label, &*bars[0].postfix), ("a", "b"));
    }
}
