//! Says what keeps a loop serial, in the words of the user's source.

use jitpad_ir::{Function, SourceMap, Span, Value};
use rustc_hash::FxHashSet;

use super::parallel_loop::ParallelLoop;
use crate::context::line_of;

/// Describes what an instruction does that keeps its loop serial.
pub(super) fn instruction(function: &Function, sources: &SourceMap, (inst, what): (Value, &str)) -> String {
    format!("{} {what}", subject(function, sources, inst, |span| sources.excerpt(span)))
}

/// Names a variable that a loop carries, by the assignment that updates it.
pub(super) fn variable(function: &Function, sources: &SourceMap, parallel_loop: &ParallelLoop, param: Value) -> String {
    let edges = || parallel_loop.blocks[1..].iter().flat_map(|&block| function[block].terminator.edges());
    let mut pending = vec![param];
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match function.as_inst(value) {
            Some(inst) if !parallel_loop.inside.contains(&value) || inst.location.span.is_none() => {}
            Some(_) => {
                let name = |span| assigned_name(sources, span).map_or(sources.excerpt(span), String::from);
                return subject(function, sources, value, name);
            }
            None if seen.insert(value) => {
                let passed = edges().flat_map(|edge| edge.args.iter().zip(&function[edge.block].params));
                pending.extend(passed.filter(|&(_, &to)| to == value).map(|(&arg, _)| arg));
            }
            None => {}
        }
    }
    "a variable".into()
}

/// An instruction's code and line, such as `` `a[k]` on line 3 ``.
fn subject(function: &Function, sources: &SourceMap, inst: Value, code: impl Fn(Span) -> String) -> String {
    let at = function[inst].location;
    let line = line_of(sources, function, at);
    function.frames(at).first().map_or(line.clone(), |&span| format!("`{}` on {line}", code(span)))
}

/// The variable that the line of a span assigns with `=` or an operator such as `+=`, if it starts with one.
fn assigned_name(sources: &SourceMap, span: Span) -> Option<&str> {
    let file = &sources[span.file];
    let line = file.line_range(file.position(span.start).line)?;
    let (target, value) = file.text[line.start as usize..line.end as usize].split_once('=')?;
    let name = target.trim_end_matches(|c| "+-*/%&|^@".contains(c)).trim();
    (!value.starts_with('=') && !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .then_some(name)
}
