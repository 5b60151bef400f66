//! Builds a row kernel: the function `(count, arrays, scalars)` that computes part of one row of an elementwise op.
//!
//! `arrays` points to each array's address, item size and stride, with the destination first. The loop is emitted
//! twice, because LLVM vectorises only the version whose strides are constants.

use jitpad_abi::Routine;
use jitpad_ir::{
    BinaryOp, Callee, CompareOp, Diagnostic, Function, FunctionId, InstBuilder, Op, Region, Scalar, Stage, Terminator,
    Type, Value,
};

use super::formula::evaluate;
use crate::context::PassContext;
use crate::outlined::Outlined;
use crate::row_kernel::{Operand, RowArray, RowKernel};

pub const NAME: &str = "sweep";

/// The address of an array's first element in the row, and its stride.
type StridedAddress = (Value, Value);

impl RowKernel {
    pub(super) fn compile(self, context: &mut dyn PassContext) -> Result<FunctionId, Diagnostic> {
        if self.steps.iter().all(|step| context.function(step.function).is_permanent) {
            return context.shared_kernel(self, RowKernel::build);
        }
        context.outline(self.build(context), Outlined::Entry)
    }

    /// The kernel's arrays, with the destination first.
    fn arrays(&self) -> impl Iterator<Item = RowArray> {
        let arrays = self
            .operands
            .iter()
            .filter_map(|operand| if let Operand::Array(array) = operand { Some(*array) } else { None });
        std::iter::once(self.destination).chain(arrays)
    }

    fn build(&self, context: &dyn PassContext) -> Function {
        let mut function = Function::new(NAME.into(), Stage::Typed);
        function.is_elementwise = true;
        let names: Vec<&str> = self.steps.iter().map(|step| step.name.as_str()).collect();
        function.signature = format!("{NAME}[{}]", names.join(", "));
        function.result = Type::none();
        let entry = function.entry();
        let address = Scalar::Ptr.into();
        let [count, arrays, scalars] = [Type::int(), address, address].map(|ty| function.add_param(entry, ty));
        let mut out = InstBuilder::new(&mut function, entry);
        out.effect(Op::Poll, &[]);
        let types =
            self.operands.iter().filter_map(|operand| if let Operand::Scalar(ty) = operand { Some(*ty) } else { None });
        let scalars = out.load(scalars, 0, Region::Any, Type::tuple(types));
        let scalars = out.fields(scalars);

        let mut usual = Vec::new();
        let mut actual = Vec::new();
        let mut is_usual = out.bool(true);
        for (array, at) in self.arrays().zip((0..).step_by(24)) {
            let start = out.load(arrays, at, Region::Any, address);
            let stride = out.load(arrays, at + 16, Region::Any, Type::int());
            let expected = out.int(if array.has_zero_stride { 0 } else { array.dtype.layout().size.into() });
            let is_expected = out.compare(CompareOp::Eq, stride, expected);
            is_usual = out.binary(BinaryOp::And, is_usual, is_expected);
            usual.push((start, expected));
            actual.push((start, stride));
        }
        let strided = out.fork(is_usual);
        for (block, rows) in [(out.block, usual), (strided, actual)] {
            out.block = block;
            self.row(&mut out, context, count, &rows, &scalars);
            let none = out.none();
            out.end(Terminator::Return(none));
        }
        function.apply_replacements();
        use_vector_math(&mut function);
        function
    }

    /// Emits the loop over a row.
    fn row(
        &self,
        out: &mut InstBuilder<'_>,
        context: &dyn PassContext,
        count: Value,
        rows: &[StridedAddress],
        scalars: &[Value],
    ) {
        let (target, stride) = rows[0];
        let dtype = self.destination.dtype;
        // A destination with a zero stride accumulates, so keep it in a register.
        let accumulates = out.function.as_integer(stride) == Some(0);
        let first = accumulates.then(|| out.load(target, 0, Region::Array, dtype));
        let last = out.repeat(count, Vec::from_iter(first), |out, index, total| {
            let address = |&(start, stride): &StridedAddress| {
                let bytes = out.binary(BinaryOp::Mul, index, stride);
                out.offset(start, bytes)
            };
            let addresses: Vec<Value> = rows.iter().map(address).collect();
            let mut arrays = addresses[1..].iter();
            let mut scalars = scalars.iter();
            let read = |operand: &Operand| match (operand, total.first()) {
                (Operand::Scalar(_), _) => *scalars.next().expect("each has a field"),
                (Operand::Array(array), _) => {
                    out.load(*arrays.next().expect("each has an address"), 0, Region::Array, array.dtype)
                }
                (Operand::Destination, Some(&total)) => total,
                (Operand::Destination, None) => out.load(addresses[0], 0, Region::Array, dtype),
            };
            let operands: Vec<Value> = self.operands.iter().map(read).collect();
            let value = evaluate(out, context, &self.steps, &operands);
            if accumulates {
                return vec![out.emit(Op::Reinterpret, &[value], dtype)];
            }
            out.store(addresses[0], 0, Region::Array, value);
            Vec::new()
        });
        if let [total] = last[..] {
            out.store(target, 0, Region::Array, total);
        }
    }
}

/// Calls the runtime's own `exp` and so on in place of the C library's, since LLVM can vectorise those.
fn use_vector_math(function: &mut Function) {
    for inst in function.insts().collect::<Vec<_>>() {
        if let Op::Call(Callee::Routine(name)) = &mut function[inst].op {
            *name = Routine::vector_version(name).map_or(*name, |vector| vector.name.into());
        }
    }
}
