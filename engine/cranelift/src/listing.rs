//! Prints CLIF and assembly with the source position of each line.
//!
//! The `SourceLoc` of a CLIF instruction is the number of the instruction that it was translated from.

use cranelift_codegen::ir::{self, DebugTag};
use jitpad_ir::{Function, Span, Value};
use jitpad_pass::Printed;

fn span_of(function: &Function, inst: u32) -> Option<Span> {
    function[Value::from_u32(inst)].location.span
}

/// Cranelift prints a location as `@002a`, in a wide margin. That is taken off again.
pub(crate) fn clif(clif: &ir::Function, function: &Function) -> Printed {
    let line = |line: &str| {
        let (location, code) = line.strip_prefix('@').and_then(|it| it.split_once(' ')).unwrap_or(("", line));
        let code = code.trim_start();
        let is_outer = code.is_empty() || ["function", "block", "}"].iter().any(|start| code.starts_with(start));
        let span = u32::from_str_radix(location, 16).ok().and_then(|inst| span_of(function, inst));
        (format!("{}{code}", if is_outer { "" } else { "    " }), span)
    };
    clif.display().to_string().lines().map(line).collect()
}

/// Copies each location to a debug tag, since an assembly listing shows tags but not locations.
pub(crate) fn tag_locations(clif: &mut ir::Function) {
    let insts: Vec<ir::Inst> = clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block)).collect();
    for inst in insts {
        let location = clif.srcloc(inst);
        if !location.is_default() {
            clif.debug_tags.set(inst, [DebugTag::User(location.bits())]);
        }
    }
}

/// Reads the assembly of a [tagged](tag_locations) function, where `; ^-- debug @ Pre: [User(42)]` follows an
/// instruction.
pub(crate) fn assembly(text: &str, function: &Function) -> Printed {
    let mut lines: Vec<(String, Option<Span>)> = Vec::new();
    for line in text.lines() {
        let tag = line.split_once("[User(").and_then(|(_, tag)| tag.strip_suffix(")]")?.parse().ok());
        match (tag, lines.last_mut()) {
            (Some(inst), Some((_, span))) => *span = span_of(function, inst),
            _ => lines.push((line.into(), None)),
        }
    }
    lines.into_iter().collect()
}
