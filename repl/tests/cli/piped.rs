use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{command, finish, pipe};

/// How long to wait for output before deciding that jitpad has hung.
const TIMEOUT: Duration = Duration::from_secs(120);

#[test]
fn there_is_no_banner_or_prompt() {
    pipe(&[], "x = 20\n\n# a comment\nx + 1\n").prints("21\n");
}

#[test]
fn each_cell_is_answered_without_more_input() {
    let mut child = command(&[]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
    for (input, answer) in [
        ("1 + 1\n", "2"),
        ("(1 +\n  2)\n", "3"),
        ("for i in range(1):\n    print(i)\n\n", "0"),
        ("def f():\n    return 4\nf()\n", "4"),
        ("if True: print(5)\nx = 1\n", "5"),
        ("def g():\n    return 6\n:sanitize\n", "sanitizer on"),
    ] {
        stdin.write_all(input.as_bytes()).unwrap();
        assert_eq!(answers.recv_timeout(TIMEOUT).as_deref(), Ok(answer), "{input}");
    }
    drop(stdin);
    finish(child).prints("");
}

#[test]
fn clauses_and_comments_continue_a_block() {
    pipe(
        &[],
        "if False:\n    print(1)\n# why\nelif False:\n    print(2)\nelse:\n    print(3)\nelsewhere = 4\nelsewhere\n",
    )
    .prints("3\n4\n");
}

#[test]
fn brackets_and_strings_may_hold_any_line() {
    pipe(&[], "if True:\n    print('''a\n\nb''', (1 +\n2))\n    print('c')\n").prints("a\n\nb 3\nc\n");
}

#[test]
fn the_last_cell_needs_no_line_break() {
    pipe(&[], "for i in range(2):\n    print(i)").prints("0\n1\n");
    pipe(&[], "print(1,").fails(1, &["SyntaxError"]);
}

#[test]
fn an_error_is_remembered_but_stops_nothing() {
    for end in ["", ":quit\nprint('too far')\n"] {
        let run = pipe(&[], format!("x = 1\nnothing\nx\n{end}"));
        run.fails(1, &["<cell 2>:1", "NameError"]);
        assert_eq!(run.stdout, "1\n");
    }
}

#[test]
fn windows_text_runs_like_clean_text() {
    pipe(&[], "\u{feff}if True:\r\n    print(1)\r\n\r\n2\r\n").prints("1\n2\n");
}

#[test]
fn the_input_must_be_utf8() {
    pipe(&[], b"1\n'\xe9'\n").fails(1, &["line 2", "UTF-8"]);
}

#[test]
fn input_takes_the_next_line() {
    pipe(&[], "x = input('x? ')\n1 +\nx * 2\n").prints("x? '1 +1 +'\n");
    pipe(&["-c", "print(input())\ninput()"], "a\r\n").fails(1, &["<string>:2", "EOFError"]);
}

#[test]
fn a_cell_magic_goes_on_to_a_blank_line() {
    let run = pipe(&[], "%%time\nx = 2\nx * 3\n\nx\n");
    assert!(run.stdout.starts_with("6\ncompile ") && run.stdout.ends_with("\n2\n"), "{run:#?}");
}

#[test]
fn a_finished_bar_is_one_line_on_standard_error() {
    let run = pipe(&[], "from tqdm import trange\nsum(trange(4))\n");
    assert_eq!((&*run.stdout, run.stderr.lines().count()), ("6\n", 1));
    assert!(run.stderr.starts_with("100%|██████████| 4/4 ["), "{run:#?}");
}
