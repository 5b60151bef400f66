use insta::assert_snapshot;
use jitpad_session::{Output, Session};

use crate::{DOT, IMPORTS, after, column, dumps, transcript};

const CLAMP: &str = "
def clamp(x):
    doubled = x * 2.0
    return x * 2.0 if doubled < 1.0 else 1.0
def caller(x):
    return clamp(x)";

fn headings(session: &mut Session, cell: &str) -> Vec<String> {
    dumps(session, cell).iter().map(|dump| format!("{}: {}", dump.heading, dump.signature)).collect()
}

#[test]
fn all_dumps_each_pass_of_a_function_compiled_earlier_and_only_once() {
    let mut session = after(&[DOT, "dot(v, v)"]);
    let passes = column(&mut session, ":passes", "pass");
    let wanted: Vec<_> =
        passes.iter().map(|pass| format!("IR after {pass}: dot(float64[::1], float64[::1])")).collect();
    assert_eq!(headings(&mut session, ":print-after all\ndot(v, v)"), wanted);
    assert_eq!(headings(&mut session, "dot(v, v)"), [""; 0]);
}

#[test]
fn changed_leaves_out_the_passes_that_did_nothing() {
    let mut session = after(&[CLAMP]);
    let dumped: Vec<_> =
        dumps(&mut session, ":print-after changed\nclamp(0.25)").into_iter().map(|dump| dump.heading).collect();
    let rows = column(&mut session, ":passes", "pass").into_iter().zip(column(&mut session, ":passes", "changed"));
    let (changed, unchanged): (Vec<_>, Vec<_>) = rows.partition(|(_, changed)| changed == "yes");
    assert_eq!(dumped, changed.iter().map(|(pass, _)| format!("IR after {pass}")).collect::<Vec<_>>());
    assert!(!unchanged.is_empty());
}

#[test]
fn before_after_and_diff() {
    let cells = [
        ":print-before ssa\n:print-after ssa,infer\nclamp(0.25)",
        ":print-before off\n:print-after cse --diff\nclamp(0.25)",
    ];
    assert_snapshot!(transcript(&mut after(&[CLAMP]), &cells));
}

#[test]
fn passes_can_come_with_their_diffs_and_source_lines() {
    let mut session = after(&[CLAMP, "clamp(0.25)"]);
    for (command, last_stage) in [(":passes --diff", "asm"), (":target cuda\nclamp(0.5);\n:passes --diff", "ptx")] {
        let Some(Output::Passes(passes)) = session.eval(command).unwrap().pop() else { panic!("no passes") };
        for run in &passes.runs {
            let heading = run.diff.as_ref().map(|diff| diff.heading.clone());
            assert_eq!(heading, run.changed.then(|| format!("IR after {}", run.name)));
        }
        assert_eq!(passes.runs.last().unwrap().stage, last_stage);
        let cse = passes.runs.iter().find(|run| run.name == "cse").unwrap().diff.as_ref().unwrap();
        let multiply = cse.text.lines().position(|line| line.contains("mul")).unwrap();
        assert_eq!(cse.origins[multiply].as_ref().unwrap().text.trim(), "doubled = x * 2.0");
    }
    assert_eq!(transcript(&mut session, &["clamp(0.25)"]), "0.5\n");
}

#[test]
fn every_backends_code_has_its_source_lines() {
    let mut session = after(&[DOT, "dot(v, v)"]);
    let cases = [
        (":ir dot clif", "fmul"),
        (":ir dot asm", "mulsd"),
        (":ir dot llvm", "fmul"),
        (":ir dot ptx", "mul.rn.f64"),
        (":backend llvm\n:ir dot asm", "mulsd"),
    ];
    for (command, instruction) in cases {
        let dump = dumps(&mut session, command).remove(0);
        let multiply = dump.text.lines().position(|line| line.contains(instruction)).unwrap();
        assert_eq!(dump.origins[multiply].as_ref().unwrap().text.trim(), "s += a[i] * b[i]", "{command}");
        assert!(!["!dbg", "!DI", ".loc\t", "debug"].iter().any(|noise| dump.text.contains(noise)), "{}", dump.text);
    }
}

#[test]
fn a_kernels_dumps_are_of_the_build_that_ir_shows() {
    let mut session = after(&[DOT, ":target cuda\n:print-after nvptx-codegen"]);
    let dumped = dumps(&mut session, "dot(v, v)").remove(0).text;
    assert_eq!(dumped, dumps(&mut session, ":ir dot ptx").remove(0).text);
}

#[test]
fn the_table_outlasts_its_diffs() {
    for setting in [":backend auto", ":backend llvm", ":target cuda"] {
        let mut session = after(&[DOT, setting, "dot(v, v)"]);
        let first = transcript(&mut session, &[":passes dot"]);
        session.eval(":passes dot --diff").unwrap();
        assert_eq!(transcript(&mut session, &[":passes dot"]), first);
        let passes = column(&mut session, ":passes dot", "pass");
        session.eval(":print-after cse\n:print-after off").unwrap();
        assert_eq!(column(&mut session, ":passes dot", "pass"), passes);
    }
}

#[test]
fn dump_settings_are_confirmed_and_checked() {
    let cells = [
        ":print-after all",
        ":print-before cse,gvn --fn later\ndef later():\n    pass",
        ":print-after changed --diff --fn len",
        ":print-after off",
        ":print-after cse --fn nope",
        ":print-after instcombin",
        ":help cse\n:help lower\n:help licm\n:help clif-codegen",
    ];
    assert_snapshot!(crate::run(&cells));
}

#[test]
fn fn_picks_one_function_even_of_the_library() {
    let mut session = after(&[CLAMP]);
    assert_eq!(headings(&mut session, ":print-after infer --fn clamp\ncaller(0.25)"), ["IR after infer: clamp(float)"]);
    assert_eq!(headings(&mut session, ":print-after ssa --fn len\nlen('a')"), ["IR after ssa: len(Literal[\"a\"])"]);
    assert_eq!(headings(&mut session, ":print-after off\ncaller(1)"), [""; 0]);
}

#[test]
fn ir_shows_every_stage_down_to_assembly() {
    let mut session = after(&[DOT, "dot(v, v)"]);
    let stages = [
        ("untyped", "py.mul"),
        ("typed", "element"),
        ("lowered", "offset"),
        ("clif", "fmul"),
        ("llvm", "fmul double"),
        ("asm", "mulsd"),
        ("ptx", ".entry kernel_dot"),
    ];
    for (stage, mark) in stages {
        let [dump] = &dumps(&mut session, &format!(":ir dot {stage}"))[..] else { panic!("one dump of {stage}") };
        assert!(dump.stage == stage && dump.text.contains(mark), "{stage}:\n{}", dump.text);
    }
    assert_eq!(transcript(&mut session, &["float(dot(v, v))"]), "1000.0\n");
}

#[test]
fn llvms_steps_can_be_watched_vectorising_a_loop() {
    let cell = "
@njit(boundscheck=False)
def update(c, b, i, k, scale):
    for j in range(c.shape[1]):
        c[i, j] += scale * b[k, j]
m = np.ones((2, 2))";
    let mut session = after(&[IMPORTS, cell, ":backend llvm\n:print-after llvm-simplify,llvm-vectorize"]);
    let is_vectorised: Vec<bool> =
        dumps(&mut session, "update(m, m, 0, 1, 2.0)").iter().map(|dump| dump.text.contains(" x double>")).collect();
    assert_eq!(is_vectorised, [false, true]);
}

#[test]
fn cfg_is_a_graph_with_the_loops_back_edge() {
    let mut session = after(&["def spin(n):\n    while n:\n        n >>= 1\nspin(4)"]);
    let [Output::Graph(graph)] = &session.eval(":cfg spin untyped").unwrap()[..] else { panic!("one graph") };
    assert!(graph.nodes.iter().enumerate().any(|(index, node)| node.edges.iter().any(|&(to, _)| to < index)));
    assert_snapshot!(Output::Graph(graph.clone()));
}
