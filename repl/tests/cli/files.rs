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

/// Runs `library` as a program, through `:load`, and as an imported module.
fn run_each_way(library: impl AsRef<[u8]>) -> [Run; 3] {
    let folder = tempfile::Builder::new().prefix("Über 数据").tempdir().unwrap();
    let main = folder.path().join("main.py");
    let file = folder.path().join("größe.py");
    std::fs::write(&main, "import größe").unwrap();
    std::fs::write(&file, library).unwrap();
    let [main, file] = [&main, &file].map(|path| path.to_str().unwrap());
    [jitpad(&["run", file]), jitpad(&["-c", &format!(":load {file}")]), jitpad(&["run", main])]
}

#[test]
fn a_file_runs_however_its_editor_saved_it() {
    let clean = "if True:\n    print('''é\nb''', 1 + \\\n2)\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        clean.replace("    ", "\t"),
        clean.trim_end().into(),
    ];
    for run in variants.iter().flat_map(run_each_way) {
        run.prints("é\nb 3\n");
    }
}

#[test]
fn a_file_must_be_utf8() {
    for run in run_each_way(b"x = 1\nprint('\xe9')\n").iter() {
        run.fails(1, &["größe.py:2", "UTF-8"]);
    }
    let utf16: Vec<u8> = "\u{feff}x = 1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for run in run_each_way(utf16).iter() {
        run.fails(1, &["größe.py:1", "UTF-8"]);
    }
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
fn a_notebook_goes_on_after_a_cell_that_is_meant_to_fail() {
    let notebook = json!({ "cells": [
        { "cell_type": "code", "source": "1 // 0", "metadata": { "tags": ["raises-exception"] } },
        { "cell_type": "code", "source": "2", "metadata": {} },
    ]});
    let run = run_file("a.ipynb", notebook.to_string(), &["run", "a.ipynb"]);
    run.fails(0, &["ZeroDivisionError"]);
    assert_eq!(run.stdout, "2\n");
}

#[test]
fn a_full_disk_is_reported() {
    let full = std::fs::File::create("/dev/full").unwrap();
    run(command(&["-c", "while True: print(1)"]).stdout(full)).fails(1, &["standard output: No space left"]);
}

#[test]
fn a_broken_notebook_is_reported() {
    run_file("a.ipynb", "{}", &["run", "a.ipynb"]).fails(1, &["a.ipynb is not a Jupyter notebook"]);
}
