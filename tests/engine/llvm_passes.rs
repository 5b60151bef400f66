//! LLVM's passes one by one: listed, dumped and edited, for the host and for NVPTX.

use jitpad_session::output::PassRun;
use jitpad_session::{Output, Session};

use crate::{DOT, IMPORTS, after, column, dumps, transcript};

/// The passes within the phases of the last table that a command shows.
fn inner_passes(session: &mut Session, command: &str) -> Vec<PassRun> {
    let Some(Output::Passes(passes)) = session.eval(command).unwrap().pop() else { panic!("no passes") };
    for phase in &passes.runs {
        assert!(phase.parts.iter().map(|part| part.time).sum::<std::time::Duration>() <= phase.time);
    }
    passes.runs.into_iter().flat_map(|phase| phase.parts).collect()
}

fn code(session: &mut Session, stage: &str) -> String {
    dumps(session, &format!(":ir dot {stage}")).remove(0).text
}

/// Each compilation numbers its functions anew.
fn without_numbers(text: &str) -> String {
    text.replace(char::is_numeric, "")
}

#[test]
fn phases_open_into_their_passes() {
    for (setting, pass) in
        [("", "loop-vectorize"), (":backend llvm", "loop-vectorize"), (":target cuda", "loop-unroll")]
    {
        let mut session = after(&[DOT, setting, "dot(v, v)"]);
        assert!(inner_passes(&mut session, ":passes dot").is_empty());
        let runs = inner_passes(&mut session, ":passes dot --llvm --diff");
        let changed = |name: &str| runs.iter().filter(|run| run.name == name).any(|run| run.changed);
        assert!(changed(pass) && changed("loop-rotate") && !changed("argpromotion"), "{setting}");
        assert!(runs.iter().all(|run| run.diff.is_some() == run.changed));
        // Nothing changes the size between one reported change and the next.
        let sizes: Vec<_> = runs.iter().filter(|run| run.changed).map(|run| run.sizes).collect();
        assert!(sizes.windows(2).all(|pair| pair[0].1 == pair[1].0), "{sizes:?}");
    }
}

#[test]
fn an_array_expressions_loop_is_opened_after_its_function() {
    for (setting, pass) in [(":target cpu", "loop-vectorize"), (":target cuda", "always-inline")] {
        let mut session = after(&[DOT, setting, "def f(a):\n    return a * a + 1\nf(v)"]);
        assert!(inner_passes(&mut session, ":passes f --llvm").iter().any(|run| run.name == pass && run.changed));
    }
}

#[test]
fn forced_inlining_is_not_taken_for_the_pass_before_it() {
    let mut session = after(&[DOT, ":target cuda\n:print-after always-inline --diff"]);
    let [dump] = &dumps(&mut session, "dot(v, v)")[..] else { panic!("one dump") };
    let functions = |text: &str| text.lines().filter(|line| line.starts_with("define")).count();
    assert!(functions(dump.previous.as_ref().unwrap()) > 1 && functions(&dump.text) == 1, "{dump}");
    assert!(!dump.to_string().contains("sentinel"));
}

#[test]
fn llvms_names_are_dumped_before_the_function_is_hot() {
    let mut session = after(&[DOT]);
    let mut passes = |names: &str| -> Vec<String> {
        let dumps = dumps(&mut session, &format!(":print-after {names}\ndot(v, v)"));
        let mut passes: Vec<_> =
            dumps.iter().map(|it| format!("{} {}", it.stage, it.heading.split(' ').nth(2).unwrap())).collect();
        passes.sort();
        passes.dedup();
        passes
    };
    assert_eq!(passes("licm"), ["typed licm"]);
    assert_eq!(passes("llvm:licm"), ["llvm licm"]);
    assert_eq!(passes("instcombine,licm"), ["llvm instcombine", "llvm licm", "typed licm"]);
    assert_eq!(passes("llvm-unroll"), ["llvm llvm-unroll"]);
    assert!(passes("llvm:changed").len() > 8);
    let idle = dumps(&mut session, ":print-after sroa\ndot(v, v)");
    assert!(matches!(&idle[..], [dump] if dump.is_unchanged), "a pass that never changes anything is dumped once");
    let before = dumps(&mut session, ":print-after off\n:print-before loop-vectorize\ndot(v, v)");
    assert!(matches!(&before[..], [dump] if !dump.text.contains(" x double>")));
}

#[test]
fn fn_picks_a_function_that_llvm_would_compile_with_others() {
    let cell = "def twice(a):\n    return dot(a, a) + dot(a, a)\n:backend llvm\n:pipeline remove inline";
    let found = dumps(&mut after(&[DOT, cell]), ":print-after loop-vectorize --fn dot\ntwice(v)");
    assert!(matches!(&found[..], [dump] if dump.signature.starts_with("dot(")));
}

#[test]
fn a_diff_shows_only_what_the_pass_did() {
    let mut session = after(&[DOT, ":print-after loop-vectorize --diff"]);
    let dump = dumps(&mut session, "dot(v, v)").remove(0);
    let shown = dump.to_string();
    let removed: Vec<_> = shown.lines().skip(1).filter(|line| line.starts_with('-')).collect();
    // The scalar loop's phis and its back edge change, and the phis of its exit. Nothing else does.
    assert!(removed.iter().all(|line| line.contains(" phi ") || line.contains(" br ")), "{removed:#?}");
    let multiply = dump.text.lines().position(|line| line.contains("fmul <")).unwrap();
    assert_eq!(dump.origins[multiply].as_ref().unwrap().text.trim(), "s += a[i] * b[i]");
}

#[test]
fn watching_does_not_change_the_code() {
    for (setting, phase, stage) in [(":backend llvm", "llvm-codegen", "asm"), (":target cuda", "nvptx-codegen", "ptx")]
    {
        let mut session = after(&[DOT, setting]);
        let watched = dumps(&mut session, &format!(":print-after llvm:changed,{phase}\ndot(v, v)")).pop().unwrap();
        assert_eq!(without_numbers(&watched.text), without_numbers(&code(&mut session, stage)));
    }
}

#[test]
fn an_edit_changes_one_targets_code_until_it_is_reset() {
    let mut session =
        after(&[DOT, ":backend llvm\n:target new mine cpu\n:target mine\n:pipeline remove loop-vectorize"]);
    let mut is_vectorised = |cell: &str| {
        assert!(transcript(&mut session, &[cell, "float(dot(v, v))"]).ends_with("1000.0\n"));
        code(&mut session, "llvm").contains(" x double>")
    };
    assert!(!is_vectorised(""));
    assert!(is_vectorised(":target cpu"));
    assert!(is_vectorised(":target mine\n:pipeline add loop-vectorize after llvm-simplify"));
    assert!(!is_vectorised(":pipeline remove loop-vectorize#1\n:pipeline remove cse"));
    assert!(is_vectorised(":pipeline reset"));
}

#[test]
fn the_optimising_tier_runs_the_edited_pipeline() {
    let vectorize_changed = |edit: &str| {
        let mut session =
            after(&[DOT, ":backend eager", edit, "w = np.ones(100_000)\nfor _ in range(3):\n    dot(w, w)"]);
        let rows =
            column(&mut session, ":passes dot", "pass").into_iter().zip(column(&mut session, ":passes dot", "changed"));
        rows.filter(|(pass, _)| pass == "llvm-vectorize").map(|(_, changed)| changed).collect::<Vec<_>>()
    };
    assert_eq!(vectorize_changed(""), ["yes"]);
    assert_eq!(vectorize_changed(":pipeline remove llvm-vectorize"), ["no"]);
}

#[test]
fn a_kernel_can_be_left_rolled() {
    let mut session = after(&[DOT, ":target cuda\n:sanitize off"]);
    let mut multiplies = |edit: &str| {
        assert!(transcript(&mut session, &[edit, "float(dot(v, v))"]).ends_with("1000.0\n"));
        code(&mut session, "ptx").matches("mul.rn.f64").count()
    };
    assert!(multiplies("") > 2 * multiplies(":pipeline remove loop-unroll"));
}

#[test]
fn the_listed_steps_are_those_of_llvms_own_pipeline() {
    // An edit to a phase runs its spelled-out form. This one adds a pass that has nothing left to do.
    for (setting, stage) in [(":backend llvm", "asm"), (":target cuda", "ptx")] {
        let mut session = after(&[DOT, setting, "dot(v, v)"]);
        let named = without_numbers(&code(&mut session, stage));
        session.eval(":pipeline add globaldce after llvm-simplify").unwrap();
        assert_eq!(without_numbers(&code(&mut session, stage)), named, "{setting}");
    }
}

#[test]
fn every_pass_can_follow_a_step_of_any_level() {
    let cell = "@njit\ndef f(a):\n    t = 0\n    for x in a:\n        t += x % 3\n    return t\nn = np.arange(9)";
    for setting in [":backend llvm", ":target cuda\n:sanitize off"] {
        let mut session = after(&[IMPORTS, cell, setting]);
        let mut names = session.complete(":help llvm:", 11).candidates;
        names.retain(|name| !name.contains("nvvm") || setting.contains("cuda"));
        assert!(names.len() > 80);
        for anchor in ["ipsccp", "argpromotion", "gvn", "llvm:licm", "indvars"] {
            let edits: Vec<_> = names.iter().map(|name| format!(":pipeline add {name} after {anchor}")).collect();
            session.eval(&format!(":pipeline reset\n{}", edits.join("\n"))).unwrap();
            assert_eq!(transcript(&mut session, &["int(f(n))"]), "9\n", "after {anchor}");
        }
    }
}

#[test]
fn a_wrong_edit_is_refused() {
    let mut session = after(&[]);
    let before = column(&mut session, ":pipeline --llvm", "step");
    assert!(before.contains(&"instcombine#2".into()));
    let edits = [
        "add gvn after cse",
        "add cse after gvn",
        "add dot-cfg after gvn",
        "add gvn<nonsense> after gvn",
        "add gvn,dot-cfg after gvn",
        "add gvn after llvm-codegen",
        "remove instcombine#99",
        "remove always-inline",
        "remove slp-vectorizer",
    ];
    let messages = edits.map(|edit| session.eval(&format!(":pipeline {edit}")).unwrap_err().message);
    insta::assert_snapshot!(messages.join("\n"));
    assert_eq!(column(&mut session, ":pipeline --llvm", "step"), before);
}
