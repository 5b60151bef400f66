//! Prints LLVM IR, assembly and PTX with the source position of each line, in place of their debug information.

use std::cell::Cell;

use inkwell::llvm_sys::core::{LLVMGetValueName2, LLVMSetValueName2};
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::module::Module;
use inkwell::values::{AnyValue, AsValueRef, FunctionValue, InstructionValue};
use jitpad_ir::Span;
use jitpad_pass::Printed;
use rustc_hash::FxHashMap;

use crate::lines::{instructions, line_of};

type Line = (String, Option<Span>);

pub(crate) struct Printer<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    /// The source position that each line number of the debug information stands for.
    pub spans: FxHashMap<u32, Span>,
    /// The number of values that have been given a name.
    named: Cell<usize>,
}

/// The number of instructions in a module.
pub(crate) fn size(module: &Module<'_>) -> usize {
    module.get_functions().flat_map(instructions).count()
}

impl<'a, 'ctx> Printer<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>) -> Printer<'a, 'ctx> {
        Printer { module, spans: FxHashMap::default(), named: Cell::new(0) }
    }

    /// The whole module, as valid LLVM IR.
    pub fn module(&self) -> Printed {
        for function in self.module.get_functions() {
            self.name_values(function);
        }
        let text = self.module.to_string();
        let is_debug = |line: &str| line.starts_with("!llvm.dbg") || line.starts_with('!') && line.contains(" !DI");
        let lines = text.lines().filter(|line| !is_debug(line));
        self.locate(lines, self.module.get_functions().flat_map(instructions)).into_iter().collect()
    }

    pub fn functions(&self, functions: impl Iterator<Item = FunctionValue<'ctx>>) -> Printed {
        let mut lines = Vec::new();
        for function in functions {
            self.name_values(function);
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.extend(self.locate(function.print_to_string().to_string().trim().lines(), instructions(function)));
        }
        lines.into_iter().collect()
    }

    /// Names the values and blocks that passes have made. LLVM would number them in order, so that one new instruction
    /// would change every later line of a diff.
    fn name_values(&self, function: FunctionValue<'ctx>) {
        let name = |value: LLVMValueRef, prefix: &str| {
            let mut length = 0;
            // SAFETY: The value belongs to the module, is not `void`, and the name is passed with its length.
            unsafe {
                LLVMGetValueName2(value, &raw mut length);
                if length == 0 {
                    let name = format!("{prefix}{}", self.named.replace(self.named.get() + 1));
                    LLVMSetValueName2(value, name.as_ptr().cast(), name.len());
                }
            }
        };
        for block in function.get_basic_block_iter() {
            // A block is a value, at the same address.
            name(block.as_mut_ptr().cast(), "bb");
            for inst in block.get_instructions().filter(|inst| !inst.get_type().is_void_type()) {
                name(inst.as_value_ref(), "t");
            }
        }
    }

    /// Pairs printed lines with the positions of `insts`, which are the instructions among them.
    fn locate<'t>(
        &self,
        lines: impl Iterator<Item = &'t str>,
        mut insts: impl Iterator<Item = InstructionValue<'ctx>>,
    ) -> Vec<Line> {
        let line = |line: &str| {
            // The cases of a `switch` follow it on lines of their own.
            let is_inst = line.strip_prefix("  ").is_some_and(|code| !code.starts_with([' ', ']']));
            let inst = if is_inst { insts.next() } else { None };
            (without_location(line), inst.and_then(|inst| self.spans.get(&line_of(inst)).copied()))
        };
        lines.map(line).collect()
    }

    /// Assembly or PTX, whose `.loc` directives give the positions.
    pub fn assembly(&self, text: &str) -> Printed {
        let mut lines = Vec::new();
        let mut span = None;
        for line in text.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [".loc", _, number, ..] => span = number.parse().ok().and_then(|it| self.spans.get(&it).copied()),
                // Only debug information follows.
                [".section", name, ..] if name.starts_with(".debug") => break,
                [".file", _, _, ..] => {}
                [directive, ..] if directive.starts_with(".cfi_") => {}
                [label] if is_debug_label(label) => {}
                _ => {
                    if line.starts_with('}') || line.starts_with(".Lfunc_end") {
                        span = None;
                    }
                    lines.push((line.into(), span.filter(|_| line.starts_with('\t'))));
                }
            }
        }
        lines.into_iter().collect()
    }
}

fn is_debug_label(label: &str) -> bool {
    [".Ltmp", ".Lfunc_begin", "$L__tmp", "$L__func_"].iter().any(|prefix| label.starts_with(prefix))
}

/// Removes `!dbg !12` from a line, and shortens the padding before a block's list of predecessors.
fn without_location(line: &str) -> String {
    if let Some((label, predecessors)) = line.split_once(" ; preds = ") {
        return format!("{} ; preds = {predecessors}", label.trim_end());
    }
    match line.split_once(" !dbg !") {
        Some((code, rest)) => [code.trim_end_matches(','), rest.trim_start_matches(char::is_numeric)].concat(),
        None => line.into(),
    }
}
