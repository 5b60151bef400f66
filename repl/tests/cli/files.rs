use serde_json::json;

use crate::support::{Run, command, jitpad, run};

fn run_file(name: &str, contents: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    run(command(arguments).current_dir(&folder))
}

#[test]
fn an_error_names_file_and_line() {
    let program = "def divide(a, b):\n    return a // b\n\nprint(divide(1, 0))\n";
    let report =
        "a.py:4: print(divide(1, 0))\na.py:2 in divide\n    return a // b\n           ^^^^^^\nZeroDivisionError";
    run_file("a.py", program, &["run", "a.py"]).fails(1, &[report]);
}

#[test]
fn what_follows_the_file_belongs_to_the_program() {
    let program = "import sys\nfor argument in sys.argv:\n    print(argument)\n";
    run_file("a.py", program, &["run", "--backend", "llvm", "a.py", "--target", "-h", "x"])
        .prints("a.py\n--target\n-h\nx\n");
}

#[test]
fn flags_may_come_before_or_after_run() {
    run_file("a.py", ":backend", &["--backend", "llvm", "run", "a.py"]).prints("backend llvm\n");
    run_file("a.py", ":backend", &["run", "--backend", "llvm", "a.py"]).prints("backend llvm\n");
}

#[test]
fn a_windows_file_runs_like_a_clean_one() {
    run_file("a.py", "\u{feff}if True:\r\n    print('''a\r\nb''')\r\n", &["run", "a.py"]).prints("a\nb\n");
}

#[test]
fn a_file_must_be_utf8() {
    run_file("a.py", b"x = 1\nprint('\xe9')\n", &["run", "a.py"]).fails(1, &["a.py:2", "UTF-8"]);
}

#[test]
fn a_missing_file_is_wrong_usage() {
    jitpad(&["run", "no such file.py"]).fails(2, &["no such file.py"]);
}

#[test]
fn a_notebook_runs_its_code_cells_up_to_an_error() {
    let notebook = json!({ "cells": [
        { "cell_type": "markdown", "source": "# Not code" },
        { "cell_type": "code", "source": ["x = 2\n", "x + 1"] },
        { "cell_type": "code", "source": "print(x)\nnothing" },
        { "cell_type": "code", "source": "print('too far')" },
    ]});
    let run = run_file("a.ipynb", notebook.to_string(), &["run", "a.ipynb"]);
    run.fails(1, &["<cell 2>:2", "NameError"]);
    assert_eq!(run.stdout, "3\n2\n");
}

#[test]
fn a_broken_notebook_is_reported() {
    run_file("a.ipynb", "{}", &["run", "a.ipynb"]).fails(1, &["a.ipynb is not a Jupyter notebook"]);
}
