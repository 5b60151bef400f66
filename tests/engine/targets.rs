use insta::assert_snapshot;
use jitpad_session::{Output, target_override};

use crate::{DOT, IMPORTS, WHERE, after, column, run, transcript};

#[test]
fn the_hierarchy_is_listed() {
    let mut session = after(&[":target new tiled CUDA"]);
    let [targets, parents, backends, decorators] =
        ["target", "parent", "backends", "decorator"].map(|name| column(&mut session, ":targets", name));
    assert_eq!(targets, ["generic", "cpu (active)", "gpu", "cuda", "rocm", "npyufunc", "tiled"]);
    assert_eq!(parents, ["", "generic", "generic", "gpu", "gpu", "", "cuda"]);
    assert_eq!(backends, ["", "cranelift, llvm", "", "nvptx", "", "", "nvptx"]);
    assert_eq!(decorators, ["", "jit", "", "cuda.jit", "", "", "cuda.jit"]);
}

#[test]
fn wrong_targets_are_explained() {
    assert_snapshot!(run(&[
        IMPORTS,
        WHERE,
        ":target tpu",
        ":target new cpu generic",
        ":target new a-b cpu",
        ":target ROCm",
        "1 + 1",
        "plain()",
        "with target_override('fpga'):\n    plain()"
    ]));
}

#[test]
fn the_active_target_picks_the_overload() {
    let calls = "print(where(), plain(), jitted())";
    let mut session = after(&[IMPORTS, WHERE, ":target new mine cpu"]);
    for (target, printed) in [("cpu", "python python cpu\n"), ("cuda", "cuda cuda cuda\n"), ("mine", "cpu cpu cpu\n")] {
        session.eval(&format!(":target {target}")).unwrap();
        assert_eq!(transcript(&mut session, &[calls]), printed, "on {target}");
    }
}

#[test]
fn overrides_nest_and_end_after_an_error() {
    let nested = "
with target_override('cuda'):
    print(jitted())
    with target_override('cpu'):
        print(jitted())
    print(jitted())
    1 // 0";
    let mut session = after(&[IMPORTS, WHERE]);
    assert!(transcript(&mut session, &[nested]).starts_with("cuda\ncpu\ncuda\n"));
    assert_eq!(transcript(&mut session, &["jitted()"]), "'cpu'\n");
}

#[test]
fn a_call_carries_its_own_target() {
    let both = "
@njit
def both():
    with target_override('cuda'):
        there = jitted()
    return there, jitted()
both()";
    let mut session = after(&[IMPORTS, WHERE]);
    assert_eq!(transcript(&mut session, &[both]), "('cuda', 'cpu')\n");
    assert_snapshot!(transcript(&mut session, &[":ir both untyped"]));
}

#[test]
fn an_override_from_rust_holds_on_its_thread_alone() {
    let ask = || transcript(&mut after(&[IMPORTS, WHERE]), &["jitted()"]);
    let guard = target_override("cuda");
    assert_eq!(std::thread::spawn(ask).join().unwrap(), "'cpu'\n");
    assert_eq!(ask(), "'cuda'\n");
    drop(guard);
    assert_eq!(ask(), "'cpu'\n");
}

#[test]
fn a_kernel_launches_from_any_target_and_follows_a_kind_of_cuda() {
    let kernel = "
def mark(): pass
overload(mark, target='gpu')(lambda: lambda: 1)
overload(mark, target='tiled')(lambda: lambda: 2)
@cuda.jit
def kernel(out):
    out[0] = mark()
out = np.zeros(1, dtype=np.int64)";
    let mut session = after(&[IMPORTS, ":target new tiled cuda", kernel]);
    for (target, printed) in [("cpu", "[1]\n"), ("tiled", "[2]\n"), ("cuda", "[1]\n")] {
        session.eval(&format!(":target {target}")).unwrap();
        assert_eq!(transcript(&mut session, &["kernel[1, 1](out)\nprint(out)"]), printed, "on {target}");
    }
}

#[test]
fn time_says_where_each_part_ran() {
    let mut session = after(&[DOT]);
    let note = |outputs: Vec<Output>| outputs.last().unwrap().to_string();
    let on_host = note(session.eval(":time dot(v, v)").unwrap());
    assert!(on_host.starts_with("compile ") && on_host.trim_end().ends_with("on the host"), "{on_host}");
    let on_device = note(session.eval(":target cuda\n:time dot(v, v)").unwrap());
    assert!(on_device.contains(", 1 kernel ") && on_device.contains(", copies "), "{on_device}");
}

#[test]
fn what_a_device_cannot_do_is_named() {
    let mut session = after(&[IMPORTS, "total = 0", ":target cuda"]);
    let cells = [
        "def grow(n):\n    return [n]\ngrow(1)",
        "def label(n):\n    return str(n)\nlabel(1)",
        "def count():\n    global total\n    total += 1\ncount()",
        "def first(items):\n    return items[0]\nfirst([1])",
        "@cuda.jit\ndef kernel(n):\n    return n\nkernel[1, 1](1)",
        "kernel(1)",
    ];
    assert_snapshot!(transcript(&mut session, &cells));
}

#[test]
fn a_failing_thread_is_named_and_the_device_lives_on() {
    let kernel = "
@cuda.jit(device=True)
def at(a, i):
    return a[i]
@cuda.jit
def shift(a, out):
    out[cuda.grid(1)] = at(a, cuda.grid(1) + 1)
a, out = np.arange(4), np.zeros(4)";
    let launches = ["shift[2, 2](a, out)", "print(out)", "shift[0, 1](a, out)", "shift[1, 3](a, out[1:])\nprint(out)"];
    assert_snapshot!(transcript(&mut after(&[IMPORTS, kernel]), &launches));
}

#[test]
fn detect_lists_the_devices() {
    let shown = transcript(&mut after(&["from numba import cuda", ":device emulator"]), &["cuda.detect()"]);
    assert!(shown.contains("emulator") && shown.ends_with("True\n"), "{shown}");
}
