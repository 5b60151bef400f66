//! Passes, pipelines, targets and overloads that are written outside the engine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use insta::assert_snapshot;
use jitpad_session::compiler::{Compiler, default_pipeline, minimal_pipeline};
use jitpad_session::ir::{BinaryOp, Diagnostic, ErrorKind, Function, Op, Stage, Terminator, Type};
use jitpad_session::pass::{Analyses, Analysis, Effect, Pass, PassInfo};

use crate::{IMPORTS, after, column, transcript};

type Body = fn(&mut Function, &mut Analyses) -> Result<bool, Diagnostic>;

struct Custom(PassInfo, Body);

impl Pass<Compiler> for Custom {
    fn info(&self) -> PassInfo {
        self.0
    }

    fn run(&self, function: &mut Function, analyses: &mut Analyses, _: &mut Compiler) -> Result<bool, Diagnostic> {
        if function.name == "f" { self.1(function, analyses) } else { Ok(false) }
    }
}

const fn typed(name: &'static str, effect: Effect) -> PassInfo {
    PassInfo::new(name, "A pass of a test", &[Stage::Typed], effect)
}

const F: &str = "def f(x):\n    return x + 1.0";

#[test]
fn a_pass_joins_the_table_and_the_dumps_and_changes_the_answer() {
    let subtract: Body = |function, _| {
        let sums: Vec<_> = function.insts().filter(|&inst| function[inst].op == Op::Binary(BinaryOp::Add)).collect();
        for &sum in sums.iter() {
            function[sum].op = Op::Binary(BinaryOp::Sub);
        }
        Ok(!sums.is_empty())
    };
    let mut session = after(&[F]);
    session.add_pass(Custom(typed("subtract", Effect::Instructions), subtract)).unwrap();
    let duplicate = session.add_pass(Custom(typed("dce", Effect::Instructions), subtract));
    assert_eq!(duplicate.unwrap_err().message, "a pass named 'dce' is registered already");
    session.add_target("contrary", "cpu").unwrap();
    let pipeline = session.edit_pipeline("contrary").unwrap().add_after("fold", "subtract", "to be contrary");
    session.set_pipelines("contrary", [pipeline]).unwrap();
    assert_snapshot!(transcript(&mut session, &["f(5.0)", ":target contrary\n:print-after subtract --diff\nf(5.0)"]));
    assert!(column(&mut session, ":passes", "pass").contains(&"subtract".into()));
    assert!(column(&mut session, ":pipeline", "why").contains(&"to be contrary".into()));
}

#[test]
fn analyses_are_kept_until_a_pass_may_have_invalidated_them() {
    static LOG: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    struct Sizes;
    impl Analysis for Sizes {
        const NAME: &'static str = "sizes";

        fn compute(function: &Function, _: &mut Analyses) -> Sizes {
            LOG.lock().unwrap().extend((function.name == "f").then_some("computed"));
            Sizes
        }
    }
    let read: Body = |_, _| {
        LOG.lock().unwrap().push("read");
        Ok(false)
    };
    let mut session = after(&[F]);
    session.add_pass(Custom(PassInfo { requires: &[Sizes::ID], ..typed("read", Effect::None) }, read)).unwrap();
    session
        .add_pass(Custom(PassInfo { preserves: &[Sizes::ID], ..typed("keep", Effect::ControlFlow) }, |_, _| Ok(true)))
        .unwrap();
    session.add_pass(Custom(typed("idle", Effect::ControlFlow), |_, _| Ok(false))).unwrap();
    session.add_pass(Custom(typed("spoil", Effect::Instructions), |_, _| Ok(true))).unwrap();
    let steps = ["read", "keep", "read", "idle", "read", "spoil", "read"].into_iter().rev();
    session
        .set_pipelines("cpu", [steps.fold(minimal_pipeline(), |all, pass| all.add_after("generators", pass, ""))])
        .unwrap();
    session.eval("f(1.0)").unwrap();
    assert_eq!(*LOG.lock().unwrap(), ["computed", "read", "read", "read", "computed", "read"]);
}

#[test]
fn set_up_and_tear_down_surround_each_run() {
    struct Hooks(Arc<Mutex<Vec<String>>>);
    impl Pass<Compiler> for Hooks {
        fn info(&self) -> PassInfo {
            typed("hooks", Effect::None)
        }

        fn set_up(&self, function: &Function, _: &mut Compiler) {
            self.0.lock().unwrap().push(format!("set up {}", function.name));
        }

        fn run(&self, _: &mut Function, _: &mut Analyses, compiler: &mut Compiler) -> Result<bool, Diagnostic> {
            self.0.lock().unwrap().push(format!("run {}", compiler.current().signature));
            Ok(false)
        }

        fn tear_down(&self, function: &Function, _: &mut Compiler) {
            self.0.lock().unwrap().push(format!("tear down {}", function.name));
        }
    }
    let mut session = after(&[F]);
    let log = Arc::default();
    session.add_pass(Hooks(Arc::clone(&log))).unwrap();
    session.eval(":target new mine cpu\n:target mine\n:pipeline add hooks after fold\nf(1)").unwrap();
    assert_eq!(*log.lock().unwrap(), ["set up f", "run f(int) on mine", "tear down f"]);
}

#[test]
fn pipelines_are_tried_in_order_for_each_function() {
    let mut session = after(&[F, "def g(x):\n    return f(x)"]);
    let refuse: Body = |_, _| Err(Diagnostic::new(ErrorKind::UnsupportedError, "not for me"));
    session.add_pass(Custom(typed("picky", Effect::None), refuse)).unwrap();
    let picky = || default_pipeline().add_after("fold", "picky", "to refuse");
    session.set_pipelines("cpu", [picky()]).unwrap();
    assert_eq!(session.eval("g(1.0)").unwrap_err().message, "not for me");

    session.set_pipelines("cpu", [picky(), minimal_pipeline()]).unwrap();
    assert_eq!(transcript(&mut session, &["g(1.0)"]), "2.0\n");
    assert!(column(&mut session, ":passes g", "pass").contains(&"picky".into()));
    assert!(!column(&mut session, ":passes f", "pass").contains(&"fold".into()));
}

#[test]
fn a_broken_pass_is_named_and_costs_one_cell() {
    let wrong_result: Body = |function, _| {
        let entry = function.entry();
        let text = function.constant(true);
        function[entry].terminator = Terminator::Return(text);
        Ok(true)
    };
    let mut session = after(&[F, "kept = 'still here'"]);
    session.add_pass(Custom(typed("invalid", Effect::Instructions), wrong_result)).unwrap();
    session.add_pass(Custom(typed("lying", Effect::None), |_, _| Ok(true))).unwrap();
    session.add_pass(Custom(typed("panicking", Effect::None), |_, _| panic!("oh no"))).unwrap();
    let fail = |pass| session.eval(&format!(":pipeline reset\n:pipeline add {pass} after fold\nf(1.0)")).unwrap_err();
    assert_snapshot!(
        ["invalid", "lying", "panicking"]
            .map(fail)
            .map(|error| format!(
                "{}: {}\n{}",
                error.class,
                error.message.split(" (at ").next().unwrap(),
                error.hint.unwrap()
            ))
            .join("\n\n")
    );
    session.eval(":pipeline reset").unwrap();
    assert_eq!(transcript(&mut session, &["kept, f(1.0)"]), "('still here', 2.0)\n");
}

#[test]
fn an_interrupt_ends_a_compilation_after_the_running_pass() {
    static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    let mut session = after(&[F]);
    FLAG.get_or_init(|| session.interrupt_flag());
    let interrupt: Body = |_, _| Ok(FLAG.wait().swap(true, Ordering::Relaxed));
    session.add_pass(Custom(typed("interrupt", Effect::None), interrupt)).unwrap();
    let error = session.eval(":pipeline add interrupt after fold\nf(1.0)").unwrap_err();
    assert_eq!(error.class, "KeyboardInterrupt");
    assert_eq!(transcript(&mut session, &[":pipeline reset", "f(1.0)"]).lines().last(), Some("2.0"));
}

#[test]
fn an_overload_can_be_chosen_in_rust() {
    let mut session = after(&[IMPORTS, "import math\nroots = njit(lambda: (math.sqrt(4.0), math.sqrt(4)))"]);
    session
        .add_overload("math.sqrt", "cpu", |types| (types == [Type::float()]).then(|| "lambda x: -x".into()))
        .unwrap();
    assert_eq!(transcript(&mut session, &["roots()"]), "(-4.0, 2.0)\n");
    assert_eq!(session.add_overload("nothing", "cpu", |_| None).unwrap_err().class, "NameError");
}
