//! Extends jitpad with a pass, a pipeline, a target and an overload: `cargo run --example extend`.

use jitpad_session::compiler::{Compiler, default_pipeline};
use jitpad_session::ir::{BinaryOp, Constant, Diagnostic, Function, Op, Stage, Type};
use jitpad_session::pass::{Analyses, Effect, Pass, PassInfo};
use jitpad_session::{Error, Session};

/// Turns `x / c` into `x * (1 / c)`, which is faster and may round differently.
struct Reciprocal;

impl Pass<Compiler> for Reciprocal {
    fn info(&self) -> PassInfo {
        PassInfo::new(
            "reciprocal",
            "Multiplies in place of dividing by a constant",
            &[Stage::Typed],
            Effect::Instructions,
        )
    }

    fn run(&self, function: &mut Function, _: &mut Analyses, _: &mut Compiler) -> Result<bool, Diagnostic> {
        let divisions = function.insts().filter(|&inst| function[inst].op == Op::Binary(BinaryOp::Div));
        let by_constants: Vec<_> = divisions
            .filter_map(|inst| Some((inst, function.as_constant(function[inst].args[1])?.as_float()?)))
            .collect();
        for &(inst, divisor) in &by_constants {
            function[inst].op = Op::Binary(BinaryOp::Mul);
            function[inst].args[1] = function.constant(Constant::float(function.ty(inst), 1.0 / divisor));
        }
        Ok(!by_constants.is_empty())
    }
}

fn main() -> Result<(), Error> {
    let mut session = Session::new();
    session.add_pass(Reciprocal)?;
    session.add_target("hasty", "cpu")?;
    session.set_pipelines(
        "hasty",
        [default_pipeline().named("hasty").add_after("fold", "reciprocal", "division is slow")],
    )?;
    session.add_overload("math.sin", "hasty", |types| {
        (types == [Type::float()]).then(|| "lambda x: x - x * x * x / 6".into())
    })?;

    let cell = "
import math
def wave(x):
    return math.sin(x) / 10

wave(0.5)
:target hasty
:print-after reciprocal --diff --fn wave
wave(0.5)
:passes wave";
    for output in session.eval(cell)?.iter() {
        println!("{}", output.to_string().trim_end());
    }
    Ok(())
}
