//! A function's IR as Python sees it. Values and blocks are their numbers here, which `jitpad.ir` wraps in classes.

use std::collections::HashMap;

use jitpad_ir::{
    Block, Cfg, Constant, Def, Dominators, Edge, Function, Inst, Loops, Op, Scalar, SourceMap, Span, Terminator, Type,
    Value, verify,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::errors::invalid;

/// A block, and the arguments for its parameters.
type Jump = (u32, Vec<u32>);

#[pyclass(module = "jitpad._native")]
pub struct IrFunction {
    function: Function,
    lines: HashMap<Span, u32>,
}

fn numbers<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<u32> {
    values.into_iter().map(|value| value.as_u32()).collect()
}

fn block_numbers<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<u32> {
    blocks.into_iter().map(|block| block.as_u32()).collect()
}

fn values(numbers: &[u32]) -> jitpad_ir::Values {
    numbers.iter().copied().map(Value::from_u32).collect()
}

impl IrFunction {
    pub(super) fn new(function: Function, sources: &SourceMap) -> IrFunction {
        let spans = function.insts().filter_map(|inst| function.frames(function[inst].location).first().copied());
        let lines = spans.map(|span| (span, sources[span.file].position(span.start).line)).collect();
        IrFunction { function, lines }
    }

    /// The function. If it has changed, it loses its unreachable blocks, which the verifier has not looked at.
    pub(super) fn finished(&self, has_changed: bool) -> Function {
        let mut function = self.function.clone();
        let cfg = Cfg::new(&function);
        function.layout.retain(|&block| !has_changed || cfg.is_reachable(block));
        function
    }

    fn inst(&self, value: u32) -> Option<&Inst> {
        self.function.as_inst(Value::from_u32(value))
    }

    /// A type by its text, or that of a value.
    fn type_from(&self, ty: &Bound<'_, PyAny>) -> PyResult<Type> {
        match ty.extract::<u32>() {
            Ok(value) => Ok(self.function.ty(Value::from_u32(value))),
            Err(_) => ty.extract::<&str>()?.parse().map_err(|error: jitpad_ir::ParseError| invalid(error.message)),
        }
    }
}

#[pymethods]
impl IrFunction {
    fn __str__(&self) -> String {
        self.function.to_string()
    }

    /// The name, the signature, the stage and the result's type.
    fn heading(&self) -> (&str, &str, String, String) {
        let Function { name, signature, stage, result, .. } = &self.function;
        (name.as_str(), signature, stage.to_string(), result.to_string())
    }

    /// The function's text with each fault marked, if it is invalid.
    fn faults(&self) -> Option<String> {
        verify(&self.function).err().map(|error| error.to_string())
    }

    fn blocks(&self) -> Vec<u32> {
        block_numbers(&self.function.layout)
    }

    fn params(&self, block: u32) -> Vec<u32> {
        numbers(&self.function[Block::from_u32(block)].params)
    }

    fn instructions(&self, block: u32) -> Vec<u32> {
        numbers(&self.function[Block::from_u32(block)].insts)
    }

    /// The terminator's kind, the value that it tests or returns, and its edges.
    fn terminator(&self, block: u32) -> (&'static str, Option<u32>, Vec<Jump>) {
        let terminator = &self.function[Block::from_u32(block)].terminator;
        let kind = match terminator {
            Terminator::Jump(_) => "jump",
            Terminator::Branch(..) => "branch",
            Terminator::Try(_) => "try",
            Terminator::Return(_) => "return",
            Terminator::Unreachable => "unreachable",
        };
        let edges = terminator.edges().iter().map(|edge| (edge.block.as_u32(), numbers(&edge.args)));
        (kind, terminator.subject().map(Value::as_u32), edges.collect())
    }

    fn op(&self, value: u32) -> String {
        match self.function.def(Value::from_u32(value)) {
            Def::Inst(inst) => inst.op.to_string(),
            Def::Constant(_) => "constant".into(),
            Def::Param | Def::Alias(_) => "param".into(),
        }
    }

    fn type_of(&self, value: u32) -> String {
        self.function.ty(Value::from_u32(value)).to_string()
    }

    fn operands(&self, value: u32) -> Vec<u32> {
        numbers(self.inst(value).into_iter().flat_map(|inst| &inst.args))
    }

    fn text(&self, value: u32) -> String {
        let value = Value::from_u32(value);
        match self.function.def(value) {
            Def::Inst(_) => self.function.display_inst(value),
            Def::Constant(constant) => constant.to_string(),
            Def::Param | Def::Alias(_) => format!("{value}: {}", self.function.ty(value)),
        }
    }

    /// The number or the string that a value is, if it is such a constant.
    fn constant_of(&self, py: Python<'_>, value: u32) -> PyResult<Py<PyAny>> {
        let Some(constant) = self.function.as_constant(Value::from_u32(value)) else { return Ok(py.None()) };
        match (constant.as_float(), constant.as_integer()) {
            (Some(number), _) => number.into_py_any(py),
            (_, Some(number)) if constant.ty.scalar() == Some(Scalar::Bool) => (number != 0).into_py_any(py),
            (_, Some(number)) => number.into_py_any(py),
            _ => constant.as_text().map(|text| text.as_str()).into_py_any(py),
        }
    }

    fn line(&self, value: u32) -> Option<u32> {
        self.lines.get(self.function.frames(self.inst(value)?.location).first()?).copied()
    }

    /// Whether an instruction is pure, and whether it may raise.
    fn effects(&self, value: u32) -> (bool, bool) {
        self.inst(value).map_or((true, false), |inst| (inst.is_pure(), inst.may_raise()))
    }

    fn constant(&mut self, number: &Bound<'_, PyAny>, ty: &Bound<'_, PyAny>) -> PyResult<u32> {
        let ty = self.type_from(ty)?;
        let scalar = ty.scalar().ok_or_else(|| PyTypeError::new_err(format!("a number cannot be of type {ty}")))?;
        let constant = if scalar.is_float() {
            Constant::float(ty, number.extract()?)
        } else {
            let whole = number.extract().ok().filter(|whole| scalar.range().contains(whole));
            Constant::integer(ty, whole.ok_or_else(|| PyValueError::new_err(format!("{number} is no {ty}")))?)
        };
        Ok(self.function.constant(constant).as_u32())
    }

    /// Creates an instruction that is in no block yet. `op` is an operation's text, or an instruction to copy. The
    /// source location is that of `near`.
    fn create(
        &mut self,
        op: &Bound<'_, PyAny>,
        operands: Vec<u32>,
        ty: &Bound<'_, PyAny>,
        near: Option<u32>,
    ) -> PyResult<u32> {
        let args = values(&operands);
        let inst = match op.extract::<u32>() {
            Ok(model) => {
                let model = self.inst(model).ok_or_else(|| invalid("only an instruction can be copied"))?;
                let ty = |&value: &Value| self.function.ty(value);
                if !model.args.iter().map(ty).eq(args.iter().map(ty)) {
                    return Err(PyTypeError::new_err("a copy's operands must have the types of the original's"));
                }
                Inst { args, ..model.clone() }
            }
            Err(_) => {
                let op: Op = op.extract::<&str>()?.parse().map_err(|it: jitpad_ir::ParseError| invalid(it.message))?;
                Inst::new(op, &args, near.and_then(|near| self.inst(near)).map(|it| it.location).unwrap_or_default())
            }
        };
        let ty = self.type_from(ty)?;
        Ok(self.function.create(inst, ty).as_u32())
    }

    fn insert(&mut self, block: u32, position: usize, inst: u32) {
        self.function[Block::from_u32(block)].insts.insert(position, Value::from_u32(inst));
    }

    fn remove(&mut self, block: u32, position: usize) {
        self.function[Block::from_u32(block)].insts.remove(position);
    }

    fn set_operands(&mut self, inst: u32, operands: Vec<u32>) {
        self.function[Value::from_u32(inst)].args = values(&operands);
    }

    /// The instructions that use a value, and the blocks whose terminators do.
    fn uses(&self, value: u32) -> (Vec<u32>, Vec<u32>) {
        let function = &self.function;
        let value = Value::from_u32(value);
        let insts: Vec<Value> = function.insts().filter(|&inst| function[inst].args.contains(&value)).collect();
        let blocks =
            function.layout.iter().filter(|&&block| function[block].terminator.operands().any(|it| it == value));
        (numbers(&insts), block_numbers(blocks))
    }

    fn set_terminator(&mut self, block: u32, kind: &str, subject: Option<u32>, jumps: Vec<Jump>) -> PyResult<()> {
        let edge = |at: usize| Edge { block: Block::from_u32(jumps[at].0), args: values(&jumps[at].1) };
        self.function[Block::from_u32(block)].terminator = match (kind, subject.map(Value::from_u32), jumps.len()) {
            ("jump", None, 1) => Terminator::Jump(edge(0)),
            ("branch", Some(test), 2) => Terminator::Branch(test, [edge(0), edge(1)]),
            ("try", None, 2) => Terminator::Try([edge(0), edge(1)]),
            ("return", Some(value), 0) => Terminator::Return(value),
            ("unreachable", None, 0) => Terminator::Unreachable,
            _ => return Err(invalid(format!("no terminator is '{kind}' with that value and {} edges", jumps.len()))),
        };
        Ok(())
    }

    fn add_block(&mut self) -> u32 {
        self.function.add_block().as_u32()
    }

    fn add_param(&mut self, block: u32, ty: &Bound<'_, PyAny>) -> PyResult<u32> {
        let ty = self.type_from(ty)?;
        Ok(self.function.add_param(Block::from_u32(block), ty).as_u32())
    }

    /// Each reachable block with its immediate dominator.
    fn dominators(&self) -> Vec<(u32, Option<u32>)> {
        let cfg = Cfg::new(&self.function);
        let dominators = Dominators::new(&cfg);
        cfg.order().iter().map(|&block| (block.as_u32(), dominators.parent(block).map(Block::as_u32))).collect()
    }

    /// Each reachable block with the values that are live on entry to it.
    fn live(&self) -> Vec<(u32, Vec<u32>)> {
        let cfg = Cfg::new(&self.function);
        let live = jitpad_compiler::live_in(&self.function, &cfg, |_| true);
        cfg.order().iter().map(|&block| (block.as_u32(), numbers(&live[block]))).collect()
    }

    fn ranges(&self) -> Vec<(u32, i128, i128)> {
        let ranges = jitpad_compiler::integer_ranges(&self.function);
        ranges.into_iter().map(|(value, low, high)| (value.as_u32(), low, high)).collect()
    }

    /// Each loop's blocks, the header first, then its entries and its latches, and whether it is innermost.
    fn loops(&self) -> Vec<([Vec<u32>; 3], bool)> {
        let cfg = Cfg::new(&self.function);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        loops
            .iter()
            .map(|it| ([&it.in_order(&cfg), &it.entries, &it.latches].map(block_numbers), it.is_innermost))
            .collect()
    }
}
