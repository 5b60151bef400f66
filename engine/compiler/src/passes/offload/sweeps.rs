//! Hands each kind of sweep to the function of `_offload` that carries it out.

use jitpad_ir::{ArrayType, Diagnostic, ErrorKind, Op, Scalar, Sink, Step, Term, Type, Value};

use super::Rewriter;
use crate::Key;

/// A sweep's formula apart from any function, so that all sweeps with one formula share their kernels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Formula {
    /// Each step's function and inputs. A function may have further arguments, which are all in their types.
    pub steps: Vec<(Key, Vec<Term>)>,
    pub value: Term,
}

impl Rewriter<'_> {
    fn formula(&mut self, steps: &[Step], value: Term) -> Value {
        let keyed = |step: &Step| (self.compiler.specialisation(step.function).key.clone(), step.inputs.clone());
        let formula = Formula { steps: steps.iter().map(keyed).collect(), value };
        let (number, _) = self.compiler.device().formulas.insert_full(formula);
        self.literal(number as i64)
    }

    pub(super) fn sweep_on_grid(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (sweep, operands) = inst.sweep().expect("it is a sweep");
        let first = inst.args[0];
        let operands = self.out.tuple(operands);
        let kind = self.type_value(ty);
        let formula = self.formula(&sweep.steps, sweep.value());
        self.name_part(self.frames());
        let fused =
            if sweep.steps.len() > 1 { format!("{} operations fused, ", sweep.steps.len()) } else { String::new() };
        self.compiler.remark(inst.location, fused + "parallel, on the device");
        let result = match sweep.sink {
            Sink::Map => self.call("map_on_grid", &[formula, kind, first, operands], ty),
            Sink::Assign => {
                let identity = self.formula(&[], Term::Operand(0));
                self.call("assign_on_grid", &[formula, identity, first, operands], ty)
            }
            Sink::Reduce => {
                let (last, earlier) = sweep.steps.split_last().expect("a reduction combines");
                let element = self.formula(earlier, last.inputs[1]);
                let alone = Step { inputs: vec![Term::Operand(0), Term::Operand(1)], ..last.clone() };
                let combine = self.formula(&[alone], Term::Step(0));
                let name = self.literal(last.name);
                let value_type = self.type_value(self.compiler.specialisation(last.function).key.args[1]);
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

    /// The tuple of an array's owner and this address in it, or `None` for a null.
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

    /// Inside a kernel, `expand` has the loops. It lacks only what the host's runtime does for it.
    pub(super) fn sweep_in_thread(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (sweep, operands) = inst.sweep().expect("it is a sweep");
        if sweep.sink == Sink::Sum {
            let args = [
                self.formula(&sweep.steps, sweep.value()),
                self.type_value(ty),
                inst.args[0],
                self.out.tuple(operands),
            ];
            let total = self.call("sum_in_thread", &args, ty)?;
            self.out.function.replace(value, total);
            return Ok(());
        }
        let is_other_array = |&x: &Value| x != inst.args[0] && self.out.ty(x).array().is_some();
        let others: Vec<Value> = operands.iter().copied().filter(is_other_array).collect();
        if sweep.sink == Sink::Assign && !others.is_empty() {
            let others = self.out.tuple(&others);
            self.call("require_apart", &[inst.args[0], others], Type::none())?;
        }
        self.out.place(value);
        Ok(())
    }
}
