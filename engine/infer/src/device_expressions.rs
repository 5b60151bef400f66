//! Fuses an expression of device arrays, such as `np.sqrt(a * x + y).sum()`, into one call on the device.
//!
//! An operation whose result only feeds another part of the same expression is *deferred*: its value is the prelude's
//! `_Deferred`, which holds the function and its operands. The outermost operation computes the whole tree as one staged
//! call, in which `fuse` sees all of it. Anything that could change an array first computes what has been deferred.

use jitpad_ir::{Argument, Attr, BinaryOperator, CodeKind, Op, Operator, Place, PyOp, TypeKind, Value};

use crate::inferrer::{Args, Diverged, Flow, Inferrer};

const MODULE: &str = "numba.cuda";

/// The source values of one block that are deferred, in order.
#[derive(Default)]
pub struct Deferred(Vec<Value>);

impl Inferrer<'_> {
    /// Translates `insts[0]` if it is part of an expression of device arrays. The rest of its block follows it.
    pub fn device_expression(&mut self, insts: &[Value], deferred: &mut Deferred) -> Flow<Option<Value>> {
        let inst = &self.source[insts[0]];
        let has_device_array = |&arg: &Value| self.values[arg].is_some_and(|value| self.has_device_arrays(&[value]));
        if deferred.0.is_empty() && !(self.can_defer() && inst.args.iter().any(has_device_array)) {
            return Ok(None);
        }
        self.inst = insts[0];
        self.out.location = inst.location;
        let is_operand = |value: &Value| inst.args.contains(value);
        let is_inner = self.feeds_enclosing_operation(insts);
        if (is_inner || deferred.0.iter().any(is_operand))
            && let Some(node) = self.deferred_operation(deferred)?
        {
            deferred.0.retain(|value| !is_operand(value));
            if is_inner {
                deferred.0.push(insts[0]);
                return Ok(Some(node));
            }
            return self.compute(node).map(Some);
        }
        if self.reduces_deferred(insts, deferred) {
            deferred.0.retain(|&value| value != inst.args[usize::from(matches!(inst.op, Op::CallValue(_)))]);
        } else if self.only_looks_up() {
            return Ok(None);
        }
        for value in std::mem::take(&mut deferred.0) {
            self.out.location = self.source[value].location;
            let node = self.value(value);
            self.values[value] = Some(self.compute(node)?);
        }
        Ok(None)
    }

    /// The user's overloads of operators apply elsewhere, and staged code fuses by itself.
    fn can_defer(&self) -> bool {
        let is_plain = self.mode.place == Place::Host && self.mode.target == "cpu" && !self.is_numba();
        is_plain && !self.is_staged && self.code.kind != CodeKind::Prelude
    }

    /// Whether the only use of `insts[0]` is a later instruction of its block, whose source text includes its own.
    fn feeds_enclosing_operation(&self, insts: &[Value]) -> bool {
        let source = self.source;
        let passed = source.layout.iter().flat_map(|&block| source[block].terminator.operands());
        let operands = source.insts().flat_map(|inst| source[inst].args.iter().copied()).chain(passed);
        let encloses = |&user: &Value| {
            // Code without a source is one expression.
            let spans = source[user].location.span.zip(source[insts[0]].location.span);
            source[user].args.contains(&insts[0]) && spans.is_none_or(|(outer, inner)| outer.contains(inner))
        };
        insts[1..].iter().any(encloses) && operands.filter(|&value| value == insts[0]).count() == 1
    }

    /// The `_Deferred` for the current instruction, if it applies an operator or a ufunc to device arrays and numbers.
    fn deferred_operation(&mut self, deferred: &Deferred) -> Flow<Option<Value>> {
        let inst = &self.source[self.inst];
        let (function, sources) = match &inst.op {
            Op::Apply(PyOp::Operator(op)) => (self.operator_function(*op), &inst.args[..]),
            Op::CallValue(passing) if passing.iter().all(|&it| it == Argument::Positional) => {
                let callee = self.value(inst.args[0]);
                (self.is_ufunc_of(callee, passing.len())?.then_some(callee), &inst.args[1..])
            }
            _ => return Ok(None),
        };
        let mut operands: Vec<Value> = sources.iter().map(|&source| self.value(source)).collect();
        let is_fusible = |(source, &operand): (&Value, &Value)| match self.kind(operand) {
            TypeKind::Array(array) => array.on_device && array.ndim > 0,
            TypeKind::Python(_) | TypeKind::Scalar(_) => true,
            _ => deferred.0.contains(source),
        };
        let are_fusible = self.has_device_arrays(&operands) && sources.iter().zip(&operands).all(is_fusible);
        let Some(function) = function.filter(|_| are_fusible) else { return Ok(None) };
        // NumPy has its own rules for some constant exponents.
        if inst.applies(Operator::from(BinaryOperator::Pow)) {
            operands[1] = self.wrap_literal(operands[1]);
        }
        let defer = self.library(MODULE, "_defer").ok_or(Diverged)?;
        let operands = self.out.tuple(&operands);
        self.call(defer, &Args::of(&[function, operands])).map(Some)
    }

    fn operator_function(&mut self, op: Operator) -> Option<Value> {
        let name = match op {
            Operator::Binary(BinaryOperator::Pow) => return self.library(MODULE, "_power"),
            Operator::Binary(op @ (BinaryOperator::And | BinaryOperator::Or)) => format!("{op}_"),
            Operator::Binary(op) => op.to_string(),
            Operator::Compare(op) => op.to_string(),
            Operator::Unary(op) => op.to_string(),
            _ => return None,
        };
        self.library("operator", &name)
    }

    /// Whether `callee` is a ufunc with this many inputs. A further argument would be its output.
    fn is_ufunc_of(&mut self, callee: Value, count: usize) -> Flow<bool> {
        if !self.is_a(self.out.ty(callee), "ufunc") {
            return Ok(false);
        }
        let inputs = self.attribute(callee, "nin".into())?;
        Ok(self.out.function.as_integer(inputs) == Some(count as i128))
    }

    /// Whether `insts[0]` passes a deferred value to a reduction that takes one, or looks up such a method that is
    /// called at once.
    fn reduces_deferred(&mut self, insts: &[Value], deferred: &Deferred) -> bool {
        let inst = &self.source[insts[0]];
        let (name, operand) = match inst.op {
            Op::Attribute(name) => {
                let next = insts.get(1).map(|&next| &self.source[next]);
                let is_called = next.is_some_and(|it| matches!(it.op, Op::CallValue(_)) && it.args[0] == insts[0]);
                (is_called.then_some(name), inst.args[0])
            }
            Op::CallValue(ref passing) if passing.first() == Some(&Argument::Positional) => {
                let callee = self.value(inst.args[0]);
                let keeps = |code| self.context.codes()[code].attrs.contains(Attr::KeepsDeviceArrays);
                (self.out.ty(callee).function().filter(|it| keeps(it.code)).map(|it| it.name), inst.args[1])
            }
            _ => return false,
        };
        let Some(name) = name.filter(|name| !name.starts_with('_') && deferred.0.contains(&operand)) else {
            return false;
        };
        let node = self.value(operand);
        self.has_member(self.out.ty(node), &name)
    }

    /// Whether the current instruction only reads a variable or a module's attribute.
    fn only_looks_up(&mut self) -> bool {
        let inst = &self.source[self.inst];
        match inst.op {
            Op::GetName(_) | Op::Bound(_) => true,
            Op::Attribute(_) => {
                let object = self.value(inst.args[0]);
                matches!(self.kind(object), TypeKind::Module(_))
            }
            _ => false,
        }
    }

    fn compute(&mut self, node: Value) -> Flow {
        let function = self.library(MODULE, "_compute").ok_or(Diverged)?;
        self.call(function, &Args::of(&[node]))
    }
}
