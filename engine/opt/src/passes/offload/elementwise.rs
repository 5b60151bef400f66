//! Replaces each elementwise op by a call to the function in `_offload` for its sink.

use jitpad_ir::{ArrayType, DeviceFormula, Diagnostic, ErrorKind, Op, Scalar, Sink, Step, Term, Type, Value};

use super::rewriter::Rewriter;

impl Rewriter<'_> {
    /// Registers a formula in the device's tables, and returns its number as a literal.
    fn formula(&mut self, steps: &[Step], value: Term) -> Value {
        let keyed = |step: &Step| (self.context.function(step.function).key.clone(), step.inputs.clone());
        let formula = DeviceFormula { steps: steps.iter().map(keyed).collect(), value };
        let number = self.context.device_tables().add_formula(formula);
        self.literal(number as i64)
    }

    /// Replaces an elementwise op in host code by a launch.
    pub(super) fn elementwise_on_grid(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (op, operands) = inst.elementwise().expect("the instruction is an elementwise op");
        let first = inst.args[0];
        let operands = self.out.tuple(operands);
        let kind = self.type_value(ty);
        let formula = self.formula(&op.steps, op.value());
        self.set_launch_site(self.frames());
        let fused = if op.steps.len() > 1 { format!("{} operations fused, ", op.steps.len()) } else { String::new() };
        self.context.remark(inst.location, fused + "parallel, on the device");
        let result = match op.sink {
            Sink::Map => self.call("map_on_grid", &[formula, kind, first, operands], ty),
            Sink::Assign => {
                let identity = self.formula(&[], Term::Operand(0));
                self.call("assign_on_grid", &[formula, identity, first, operands], ty)
            }
            Sink::Reduce => {
                let (last, earlier) = op.steps.split_last().expect("a reduction combines");
                let element = self.formula(earlier, last.inputs[1]);
                let alone = Step { inputs: vec![Term::Operand(0), Term::Operand(1)], ..last.clone() };
                let combine = self.formula(&[alone], Term::Step(0));
                let name = self.literal(last.name);
                let value_type = self.type_value(self.context.function(last.function).key.args[1]);
                self.call("reduce_on_grid", &[element, combine, name, value_type, first, operands], ty)
            }
            Sink::Sum => {
                let totals = self.with_owner(inst.args[2])?;
                self.call("sum_on_grid", &[formula, kind, first, inst.args[1], totals, operands], ty)
            }
        }?;
        self.out.function.replace(value, result);
        Ok(())
    }

    /// The tuple of the owner of the array that `address` points into and the address, or `None` for a null address.
    fn with_owner(&mut self, address: Value) -> Result<Value, Diagnostic> {
        if self.out.function.as_constant(address).is_some() {
            return Ok(self.out.none());
        }
        let base = super::coherence::base_of(self.out.function, address);
        let owner = match self.out.ty(base) {
            ty if ty.array().is_some() => self.out.field(base, ArrayType::OWNER),
            ty if ty.layout().scalars().eq([Scalar::Ref]) => self.out.emit(Op::Reinterpret, &[base], Scalar::Ref),
            _ => return Err(Diagnostic::new(ErrorKind::InternalError, "the sums of a sweep go to no known array")),
        };
        Ok(self.out.tuple(&[owner, address]))
    }

    /// Handles an elementwise op inside a kernel. `expand` emits the loops, so this adds only what the runtime does on
    /// the host: pairwise sums and the check for overlap.
    pub(super) fn elementwise_in_thread(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (op, operands) = inst.elementwise().expect("the instruction is an elementwise op");
        if op.sink == Sink::Sum {
            let args =
                [self.formula(&op.steps, op.value()), self.type_value(ty), inst.args[0], self.out.tuple(operands)];
            let total = self.call("sum_in_thread", &args, ty)?;
            self.out.function.replace(value, total);
            return Ok(());
        }
        let is_other_array = |&x: &Value| x != inst.args[0] && self.out.ty(x).array().is_some();
        let others: Vec<Value> = operands.iter().copied().filter(is_other_array).collect();
        if op.sink == Sink::Assign && !others.is_empty() {
            let others = self.out.tuple(&others);
            self.call("require_apart", &[inst.args[0], others], Type::none())?;
        }
        self.out.place(value);
        Ok(())
    }
}
