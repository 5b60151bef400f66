//! A long session frees unreachable code, and nothing else. `tests/benchmarks/long_session.py` measures the effect.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jitpad_session::compiler::Compiler;
use jitpad_session::ir::{Diagnostic, Function, Stage};
use jitpad_session::pass::{Analyses, Effect, Pass, PassInfo};
use jitpad_session::{Session, live_objects};

use crate::{IMPORTS, WHERE, after, transcript};

/// A pass that records the peak number of compiled functions in the session.
struct PeakCounter(Arc<AtomicUsize>);

impl Pass<Compiler> for PeakCounter {
    fn info(&self) -> PassInfo {
        PassInfo::new("census", "Counts", &[Stage::Typed], Effect::None)
    }

    fn run(&self, _: &mut Function, _: &mut Analyses, compiler: &mut Compiler) -> Result<bool, Diagnostic> {
        self.0.fetch_max(compiler.cache.iter().count(), Ordering::Relaxed);
        Ok(false)
    }
}

fn churn(session: &mut Session, iterations: usize) {
    for n in 0..iterations {
        session.eval(&format!("def step(x):\n    return (lambda: [x + {n}])()\nlast = step(1)")).unwrap();
        assert_eq!(session.eval("step(2)[1]").unwrap_err().class, "IndexError");
    }
}

#[test]
fn redefining_and_failing_pile_nothing_up() {
    let mut session = after(&[]);
    let peak = Arc::new(AtomicUsize::new(0));
    session.add_pass(PeakCounter(peak.clone())).unwrap();
    session.eval(":pipeline add census after fold").unwrap();
    let [early, late] = [(); 2].map(|()| {
        churn(&mut session, 100);
        (peak.swap(0, Ordering::Relaxed), live_objects())
    });
    assert!(early.0 > 0 && late.0 <= early.0 + 10 && late.1 == early.1, "{early:?} grew to {late:?}");
}

#[test]
fn a_function_keeps_the_kernels_that_it_shares() {
    let mut session = after(&[IMPORTS, "def norm(a):\n    return (a * a + 1).sum()\nv = np.ones(3)\nnorm(v)"]);
    // Trigger far more garbage collections than an unused library function survives.
    for _ in 0..50 {
        session.eval(&"def unused(): pass\n".repeat(60)).unwrap();
    }
    assert_eq!(transcript(&mut session, &["print(norm(v))"]), "6.0\n");
}

#[test]
fn code_reachable_only_from_a_value_survives() {
    let values = "
def make(n):
    def numbers():
        yield from (n + i for i in range(3))
    return numbers
def apply(x, f=lambda x: x * 2):
    return f(x)
table = {'scale': [lambda x: apply(x) + 1]}
running, fresh, later = make(10)(), make(20), []
next(running)
later.append(lambda: 'late')
old = apply
def apply(x):
    return -x
del make
lambda: 'shown'";
    let mut session = after(&[IMPORTS, WHERE, values, "jitted()"]);
    churn(&mut session, 60);
    let uses = "print(list(running), list(fresh()), table['scale'][0](2), old(4), later[0](), __(), jitted())";
    assert_eq!(transcript(&mut session, &[uses]), "[11, 12] [20, 21, 22] -1 8 late shown cpu\n");
    session.eval(":ir jitted\n:passes step").unwrap();
}
