//! Tells LLVM's vectoriser about the vector variants of math routines, and finds the loops that it has vectorised.

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::types::{BasicTypeEnum, FloatType};
use inkwell::values::{AnyValue, FunctionValue, InstructionOpcode, InstructionValue};
use jitpad_ir::Span;
use jitpad_targets::{Linker, VectorLoop};

use super::symbols::ROUTINE_PREFIX;
use crate::lines::line_of;

/// Declares the vector variants of the math routines that a module calls, and returns their names and addresses. Call
/// it just before the vectoriser, since earlier passes drop unused declarations.
pub(super) fn declare_variants(module: &Module<'_>, linker: &dyn Linker) -> Vec<(String, usize)> {
    let mut imports = Vec::new();
    for (scalar, float) in module.get_functions().filter_map(as_math_routine).collect::<Vec<_>>() {
        let name = scalar.get_name().to_string_lossy();
        let arity = scalar.count_params() as usize;
        let mut variants = Vec::new();
        for lanes in [4, 8, 16] {
            let variant = format!("{name}.{lanes}");
            let Some(address) = linker.routine(variant.trim_start_matches(ROUTINE_PREFIX).into()) else { continue };
            let vector = float.vec_type(lanes);
            module.add_function(&variant, vector.fn_type(&vec![vector.into(); arity], false), None);
            variants.push(format!("_ZGV_LLVM_N{lanes}{}_{name}({variant})", "v".repeat(arity)));
            imports.push((variant, address));
        }
        if !variants.is_empty() {
            let list = module.get_context().create_string_attribute("vector-function-abi-variant", &variants.join(","));
            scalar.add_attribute(AttributeLoc::Function, list);
        }
    }
    if !imports.is_empty() {
        for function in module.get_functions() {
            prefer_wide_vectors(function);
        }
    }
    imports
}

/// Lets a function use 512-bit vectors. By default LLVM keeps to 256 bits on Intel CPUs. That suits short, unaligned
/// rows, where every wider load would span two cache lines, but not math functions or long array expressions.
pub(super) fn prefer_wide_vectors(function: FunctionValue<'_>) {
    let width = function.get_type().get_context().create_string_attribute("prefer-vector-width", "512");
    function.add_attribute(AttributeLoc::Function, width);
}

fn as_math_routine(function: FunctionValue<'_>) -> Option<(FunctionValue<'_>, FloatType<'_>)> {
    let Some(BasicTypeEnum::FloatType(float)) = function.get_type().get_return_type() else { return None };
    (function.count_basic_blocks() == 0).then_some((function, float))
}

/// Finds the vector loops. `span_of` is given the line of each back edge, which is copied from the scalar loop.
pub(super) fn loops(module: &Module<'_>, span_of: impl Fn(u32) -> Option<Span>) -> Vec<VectorLoop> {
    let mut found = Vec::new();
    for blocks in module.get_functions().map(FunctionValue::get_basic_blocks) {
        for (at, &header) in
            blocks.iter().enumerate().filter(|(_, it)| it.get_name().to_bytes().starts_with(b"vector.body"))
        {
            let mut branches = blocks[at..].iter().filter_map(|block| block.get_terminator());
            let back = branches.find(|branch| branch.get_operands().flatten().any(|to| to.block() == Some(header)));
            let Some((back, lanes)) = back.zip(lanes(header)) else { continue };
            let has_ordered_sum =
                back.get_parent().is_some_and(|latch| latch.get_instructions().any(is_float_reduction));
            found.push(VectorLoop { span: span_of(line_of(back)), lanes, has_ordered_sum });
        }
    }
    found
}

/// A sum that may be reordered is reduced after its loop, so a reduction within one keeps the order.
fn is_float_reduction(inst: InstructionValue<'_>) -> bool {
    inst.get_opcode() == InstructionOpcode::Call
        && inst.print_to_string().to_string().contains("@llvm.vector.reduce.fadd")
}

/// Returns a vector loop's lane count, or `None` if the vectoriser only interleaved iterations. It takes the narrowest
/// vector, because interleaved accesses load wider ones than the loop computes with.
fn lanes(block: BasicBlock<'_>) -> Option<u32> {
    let operands = block.get_instructions().flat_map(|inst| inst.get_operands().flatten().collect::<Vec<_>>());
    let types = operands.filter_map(|operand| operand.value()).map(|value| value.get_type());
    types.filter_map(|ty| if let BasicTypeEnum::VectorType(vector) = ty { Some(vector.get_size()) } else { None }).min()
}
