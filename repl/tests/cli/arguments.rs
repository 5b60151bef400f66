use std::io::{BufRead, BufReader, Read};

use crate::support::{command, finish, jitpad, pipe};

const SQUARE: &str = "def square(x):\n    return x * x\nprint(square(3))";

#[test]
fn code_shows_only_what_it_prints() {
    jitpad(&["-c", "print(1 + 1)\n5"]).prints("2\n");
}

#[test]
fn an_error_is_status_1() {
    let run = jitpad(&["-c", "print('before')\nnothing"]);
    run.fails(1, &["<string>:2", "NameError"]);
    assert_eq!(run.stdout, "before\n");
}

#[test]
fn a_program_chooses_its_status() {
    jitpad(&["-c", "import sys\nsys.exit(7)"]).fails(7, &[]);
}

#[test]
fn wrong_usage_is_status_2() {
    jitpad(&["--unheard-of"]).fails(2, &["--unheard-of"]);
    jitpad(&["run"]).fails(2, &["FILE"]);
    jitpad(&["-c", "1", "run", "a.py"]).fails(2, &["-c"]);
    jitpad(&["--passes", "kernel", "start", "a.json"]).fails(2, &["--passes"]);
}

#[test]
fn a_bad_flag_value_is_wrong_usage() {
    for flag in ["--target", "--device", "--backend", "--sanitize", "--print-after"] {
        jitpad(&[flag, "bogus", "-c", "1"]).fails(2, &[flag, "bogus"]);
        jitpad(&[flag, "", "-c", "1"]).fails(2, &[flag]);
    }
}

#[test]
fn flags_take_effect_silently() {
    let flags = ["--target", "cuda", "--device", "emulator", "--backend", "llvm", "--sanitize", "off"];
    pipe(&flags, "").prints("");
    let settings = pipe(&flags, ":target\n:backend\n:sanitize\n").stdout;
    for setting in ["target cuda", "emulator", "backend llvm", "sanitizer off"] {
        assert!(settings.contains(setting), "{settings}");
    }
}

#[test]
fn flags_show_passes_and_dumps() {
    assert!(jitpad(&["--print-after", "ssa", "-c", SQUARE]).stdout.contains("IR after ssa: square("));
    assert!(jitpad(&["--passes", "-c", SQUARE]).stdout.contains("share"));
}

#[test]
fn stdout_is_flushed_before_an_error() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let code = "print('first')\nnothing";
    let mut child = command(&["-c", code]).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut both = String::new();
    reader.read_to_string(&mut both).unwrap();
    child.wait().unwrap();
    assert!(both.starts_with("first\n<string>:2"), "{both}");
}

#[test]
fn a_closed_stdout_ends_the_program_quietly() {
    let mut child = command(&["-c", "while True:\n    print('y')"]).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let run = finish(child);
    assert_eq!((&*first, run.status, &*run.stderr), ("y", 1, ""));
}
