//! Replaces each elementwise op by a call to the function in `_offload` for its sink.

use jitpad_ir::{
    ArrayType, DeviceFormula, Diagnostic, ElementwiseOp, ErrorKind, Inst, Name, Op, Scalar, Sink, Step, Term, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::rewriter::Rewriter;
use super::rows;

impl Rewriter<'_> {
    /// Registers a formula in the device's tables, and returns its number as a literal.
    fn formula(&mut self, steps: &[Step], value: Term) -> Value {
        let keyed = |step: &Step| (self.context.function(step.function).key.clone(), step.inputs.clone());
        let formula = DeviceFormula { steps: steps.iter().map(keyed).collect(), value };
        let number = self.context.device_tables().add_formula(formula);
        self.literal(number as i64)
    }

    /// An elementwise op, with what each of the library's launchers takes: its formula, the type of its result, its
    /// first argument and its operands.
    fn read_elementwise<'i>(&mut self, inst: &'i Inst, ty: Type) -> (&'i ElementwiseOp, [Value; 4]) {
        let (op, operands) = inst.elementwise().expect("the instruction is an elementwise op");
        let operands = self.out.tuple(operands);
        let kind = self.type_value(ty);
        (op, [self.formula(&op.steps, op.value()), kind, inst.args[0], operands])
    }

    /// Replaces an elementwise op in host code by a launch.
    pub(super) fn elementwise_on_grid(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (op, [formula, kind, first, operands]) = self.read_elementwise(&inst, ty);
        self.set_launch_site(self.frames());
        self.remark(op, "parallel, on the device");
        let result = match op.sink {
            Sink::Map => self.call("map_on_grid", &[formula, kind, first, operands], ty),
            Sink::Assign => {
                let identity = self.formula(&[], Term::Operand(0));
                self.call("assign_on_grid", &[formula, identity, first, operands], ty)
            }
            Sink::Reduce => {
                let last = op.steps.last().expect("a reduction combines");
                let [element, combine, name] = self.fold_formulas(op);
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

    /// Replaces one op of a run by a description of its work, which `stages` keeps. The run's last op launches them all.
    pub(super) fn elementwise_in_rows(
        &mut self,
        value: Value,
        run: &[Value],
        stages: &mut FxHashMap<Value, (Value, usize)>,
    ) -> Result<(), Diagnostic> {
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        let (op, [formula, kind, first, operands]) = self.read_elementwise(&inst, ty);
        self.remark(op, "parallel, on the device, in one kernel with its neighbours if they work along rows");
        let (result, stage) = match op.sink {
            Sink::Map => {
                let out = self.call("new_result", &[kind, first, operands], ty)?;
                (out, [self.literal(Name::new("map")), formula, out, operands, self.out.none()])
            }
            Sink::Assign => {
                let identity = self.formula(&[], Term::Operand(0));
                let fold = if self.is_fold(&inst) { self.fold_formulas(op).to_vec() } else { Vec::new() };
                let formulas = self.out.tuple(&[&[identity], &fold[..]].concat());
                (self.out.none(), [self.literal(Name::new("assign")), formula, first, operands, formulas])
            }
            Sink::Sum => {
                let totals = self.with_owner(inst.args[2])?;
                let details = self.out.tuple(&[kind, inst.args[1], totals]);
                (self.out.zeroed(ty), [self.literal(Name::new("sum")), formula, first, operands, details])
            }
            Sink::Reduce => unreachable!("the host waits for its result, so it is in no run"),
        };
        stages.insert(value, (self.out.tuple(&stage), rows::axes(self.out.function, value)));
        self.out.function.replace(value, result);
        if run.last() == Some(&value) {
            let (all, axes): (Vec<Value>, Vec<usize>) = run.iter().map(|member| stages[member]).unzip();
            let all = self.out.tuple(&all);
            let ndim = self.literal(axes.into_iter().max().unwrap_or(0) as i64);
            self.set_launch_site(self.frames());
            self.call("run_stages", &[all, ndim], Type::none())?;
        }
        Ok(())
    }

    fn remark(&mut self, op: &ElementwiseOp, fate: &str) {
        let fused = if op.steps.len() > 1 { format!("{} operations fused, ", op.steps.len()) } else { String::new() };
        self.context.remark(self.out.location, fused + fate);
    }

    /// Whether an assignment only combines its destination with a value of the same type, as `total = max(total, x)`.
    fn is_fold(&self, inst: &Inst) -> bool {
        let Some((op, operands)) = inst.elementwise() else { return false };
        let Some(last) = op.steps.last() else { return false };
        let is_total = |term: &Term| matches!(*term, Term::Operand(index) if operands[index] == inst.args[0]);
        let uses = op.steps.iter().flat_map(|step| &step.inputs).filter(|term| is_total(term)).count();
        self.context.function(last.function).key.args == [last.ty; 2] && is_total(&last.inputs[0]) && uses == 1
    }

    /// For a formula whose last step merges a value into a total: the formulas of the value and of the merge, and the
    /// name of the merging function.
    fn fold_formulas(&mut self, op: &ElementwiseOp) -> [Value; 3] {
        let (last, earlier) = op.steps.split_last().expect("a fold combines");
        let alone = Step { inputs: vec![Term::Operand(0), Term::Operand(1)], ..last.clone() };
        [self.formula(earlier, last.inputs[1]), self.formula(&[alone], Term::Step(0)), self.literal(last.name)]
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
