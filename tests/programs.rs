//! Runs each program under `programs/` in every mode that applies to it. Adding one takes no Rust.
//!
//! `NAME.out` is its exact output. With `NAME.err` it has to fail, with an error that contains each line of that file.
//! A program with neither is a module that another imports. Afterwards nothing may be left allocated.

use std::fs;
use std::path::Path;

use jitpad_session::{Outcome, Output, Stream, live_objects};
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

/// Each mode's name, and the commands that set it up.
const MODES: &[(&str, &[&str])] = &[
    ("cranelift", &[":backend cranelift"]),
    ("llvm", &[":backend llvm"]),
    ("tiered", &[":backend eager"]),
    ("unoptimised", &[":pipeline remove inline", ":pipeline remove simplify-cfg", ":pipeline remove dce"]),
    ("unsanitized", &[":sanitize off"]),
    ("offloaded", &[":target cuda"]),
];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let has_answer = ["out", "err"].iter().any(|extension| path.with_extension(extension).exists());
        if path.extension().is_none_or(|extension| extension != "py") || !has_answer {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        for &(mode, commands) in MODES {
            let applies = match mode {
                "unsanitized" => name.starts_with("cuda"),
                // Tiering compiles each loop that runs with LLVM, which is slow, so only some folders get it.
                "tiered" => ["control", "errors", "portable", "scalars"].iter().any(|folder| name.starts_with(folder)),
                "offloaded" => name.starts_with("portable"),
                // These are long, and test the library, which is the same in every mode.
                _ if name.starts_with("differential") => mode == "cranelift",
                "unoptimised" => !name.starts_with("numpy"),
                _ => true,
            };
            if applies {
                let path = path.clone();
                let source = source.clone();
                trials
                    .push(Trial::test(format!("{}::{mode}", name.display()), move || check(&path, &source, commands)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(path: &Path, source: &str, commands: &[&str]) -> Result<(), Failed> {
    let allocated = live_objects();
    let mut session = jitpad_tests::session();
    session.set_eager_tiering(true);
    for command in commands {
        assert_eq!(session.run_command(command, &mut drop), Outcome::Finished, "{command}");
    }
    let mut printed = String::new();
    let mut error = None;
    session.run_program(path, source, &mut |output| match output {
        Output::Text(Stream::Stdout, text) => printed += &text,
        Output::Error(raised) => error = Some(raised),
        _ => {}
    });
    drop(session);

    match (error, fs::read_to_string(path.with_extension("err"))) {
        (None, Err(_)) => {}
        (None, Ok(wanted)) => return Err(format!("it did not fail with\n{wanted}").into()),
        (Some(error), Err(_)) => return Err(format!("{printed}{error}").into()),
        (Some(error), Ok(wanted)) => {
            // Match against the message only, so that the quoted source or the file's name cannot satisfy an expected
            // line.
            let places = error.frames.last().map_or(String::new(), |frame| format!("{}:{}", frame.file, frame.line));
            let report = format!("{}: {} {}", error.class, error.message, error.hint.as_deref().unwrap_or(""));
            if let Some(line) = wanted.lines().find(|line| !report.contains(line) && !places.ends_with(line)) {
                return Err(format!("the error does not mention {line:?}:\n{error}").into());
            }
        }
    }
    if let Ok(wanted) = fs::read_to_string(path.with_extension("out")) {
        assert!(printed == wanted, "expected:\n{wanted}\nprinted:\n{printed}");
    }
    assert_eq!(live_objects(), allocated, "objects are left allocated");
    Ok(())
}
