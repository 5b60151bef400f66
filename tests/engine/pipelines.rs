use insta::assert_snapshot;

use crate::{DOT, after, column, run, transcript};

#[test]
fn before_any_compilation_passes_shows_the_pipeline() {
    assert_snapshot!(run(&[":passes"]));
}

#[test]
fn the_table_has_every_pass_and_the_backends_phases() {
    for (setting, last) in
        [(":backend cranelift", "clif-codegen"), (":backend llvm", "llvm-codegen"), (":target cuda", "nvptx-codegen")]
    {
        let mut session = after(&[DOT, setting]);
        let mut planned = column(&mut session, ":pipeline", "pass");
        // Turn the sanitizer off to get the full pipeline. A kernel without math does not link libdevice.
        session.eval(":sanitize off\ndot(v, v)\n1 + 1").unwrap();
        planned.retain(|pass| pass != "link-libdevice");
        assert_eq!(column(&mut session, ":passes", "pass"), planned, "{setting}");
        assert_eq!(column(&mut session, ":passes dot", "pass").last().unwrap(), last);
        let shares =
            column(&mut session, ":passes", "share").iter().map(|share| share.parse::<f64>().unwrap()).sum::<f64>();
        assert!((shares - 1.0).abs() < 1e-6);
    }
}

#[test]
fn an_edit_changes_the_code_but_not_the_answer() {
    let mut session = after(&[DOT, "dot(v, v)"]);
    let calls_len = |session: &mut _| transcript(session, &[":ir dot typed"]).contains("call[len]");
    assert!(!calls_len(&mut session));
    session.eval(":pipeline remove inline\n:pipeline add fold after dce#2").unwrap();
    assert_eq!(transcript(&mut session, &["float(dot(v, v))"]), "1000.0\n");
    assert!(calls_len(&mut session));
    assert_eq!(column(&mut session, ":passes", "pass").iter().filter(|pass| *pass == "fold").count(), 2);
    session.eval(":pipeline reset").unwrap();
    assert!(!calls_len(&mut session));
}

#[test]
fn a_target_inherits_its_parents_pipeline_until_it_edits_it() {
    let mut session = after(&[":target new mine cpu", ":pipeline remove cse", ":target mine"]);
    let has = |session: &mut _, pass: &str| column(session, ":pipeline", "pass").iter().any(|step| step == pass);
    assert!(!has(&mut session, "cse"));
    session.eval(":pipeline remove dce\n:target cpu").unwrap();
    assert!(has(&mut session, "dce"));
    session.eval(":target cuda").unwrap();
    assert!(has(&mut session, "cse"));
}

#[test]
fn an_order_that_cannot_work_is_refused() {
    let mut session = after(&[]);
    let before = column(&mut session, ":pipeline", "pass");
    let edits = [
        "remove infer",
        "add dce after ssa",
        "add cse after refcount",
        "add inline after infer",
        "add ssa after ssa",
        "remove dce#9",
        "add dce after nothing",
        "shuffle",
    ];
    let messages = edits.map(|edit| session.eval(&format!(":pipeline {edit}")).unwrap_err().message);
    assert_snapshot!(messages.join("\n"));
    assert!(
        session
            .eval(":pipeline add nothing after dce")
            .unwrap_err()
            .message
            .starts_with("no pass is named 'nothing'; the passes are auto-parallelize, cse, dce, ")
    );
    assert_eq!(column(&mut session, ":pipeline", "pass"), before);
}

#[test]
fn every_accepted_position_of_an_optional_pass_works() {
    let mut session = after(&[DOT, "def evens(a):\n    for i in range(0, len(a), 2):\n        yield a[i:]"]);
    let call = "total = 0\nfor tail in evens(v[:5]):\n    total += dot(tail, v)\nprint(total)";
    let steps = column(&mut session, ":pipeline", "pass");
    let required = column(&mut session, ":pipeline", "required");
    let with = |flag: &str| {
        steps
            .iter()
            .zip(&required)
            .filter(|(_, it)| *it == flag)
            .map(|(step, _)| step)
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut accepted = 0;
    for (pass, anchor) in
        with("no").into_iter().flat_map(|pass| with("yes").into_iter().map(move |anchor| (pass, anchor)))
    {
        if session.eval(&format!(":pipeline reset\n:pipeline add {pass} after {anchor}")).is_ok() {
            assert_eq!(transcript(&mut session, &[call]), "9.0\n", "{pass} after {anchor}");
            accepted += 1;
        }
    }
    assert!(accepted > 15, "only {accepted} edits were accepted");
}
