//! A failing cell leaves the rest of the session intact.

use insta::assert_snapshot;

use crate::{after, run, transcript};

#[test]
fn errors_show_the_line_and_a_hint() {
    let cells = [
        "def area(width, height):\n    return width * hieght",
        "def report(n):\n    return area(n, 2)",
        "report(1)",
        "area(1, heigth=2)",
        "x = (1 +\n",
        "async def wait():\n    pass",
        "def down(n):\n    return 1 // n + down(n - 1)\ndown(50)",
        "f = abs\nwhile f:\n    f = (lambda g: lambda: g)(f)",
    ];
    assert_snapshot!(run(&cells));
}

#[test]
fn assignments_before_an_error_are_kept() {
    let mut session = after(&["kept = 'text'"]);
    session.eval("for i in range(5):\n    last = i / 2\n    kept = 1 // (3 - i)").unwrap_err();
    assert_eq!(transcript(&mut session, &["i, last, kept"]), "(3, 1.5, 1)\n");
}

#[test]
fn a_handler_cannot_swallow_what_python_would_not_have_raised() {
    let cell = "
def attempt():
    try:
        try:
            return memoryview(b'')
        except BaseException:
            return 1
    finally:
        return 2
attempt()";
    assert_eq!(after(&[]).eval(cell).unwrap_err().class, "UnsupportedError");
}
