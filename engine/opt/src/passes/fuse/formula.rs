//! Joins the formulas of two elementwise ops.

use jitpad_ir::{ElementwiseOp, Function, Op, Step, Term, Value};

/// Puts the formula of `map` in place of the reader's operand.
pub fn merge(function: &mut Function, map: Value, reader: Value) {
    let [(inner, inner_operands), (outer, outer_operands)] =
        [map, reader].map(|inst| function[inst].elementwise().expect("both are elementwise ops"));
    let mut operands: Vec<Value> = Vec::new();
    // Equal scalars are not merged, since a reduction updates its first operand.
    let mut place = |value: Value| {
        let known = operands.iter().position(|&other| other == value && function.ty(value).array().is_some());
        Term::Operand(known.unwrap_or_else(|| {
            operands.push(value);
            operands.len() - 1
        }))
    };
    let mut outer_terms = Vec::new();
    let mut inner_terms = Vec::new();
    for &operand in outer_operands {
        if operand == map && inner_terms.is_empty() {
            inner_terms = inner_operands.iter().map(|&operand| place(operand)).collect();
        }
        outer_terms.push(if operand == map { renumber(inner.value(), &inner_terms, 0) } else { place(operand) });
    }
    let moved = |step: &Step, terms: &[Term], shift| Step {
        inputs: step.inputs.iter().map(|&term| renumber(term, terms, shift)).collect(),
        ..step.clone()
    };
    let first = inner.steps.iter().map(|step| moved(step, &inner_terms, 0));
    let steps = first.chain(outer.steps.iter().map(|step| moved(step, &outer_terms, inner.steps.len()))).collect();
    let merged = ElementwiseOp { sink: outer.sink, steps };
    function[reader].args.truncate(merged.sink.arity());
    function[reader].args.extend(operands);
    function[reader].op = Op::Elementwise(merged.into());
}

/// Maps a term into the fused formula, where `earlier_steps` steps come before those of the term's own formula.
fn renumber(term: Term, operands: &[Term], earlier_steps: usize) -> Term {
    match term {
        Term::Operand(index) => operands[index],
        Term::Step(index) => Term::Step(earlier_steps + index),
    }
}
