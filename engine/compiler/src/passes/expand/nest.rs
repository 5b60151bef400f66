//! The loops of a sweep: one for each outer axis, one over strips of the last axis, and one over a strip's elements.
//!
//! The innermost comes twice. LLVM vectorises the version whose strides are constants, which runs if the arrays are
//! dense along the last axis.

use jitpad_ir::{
    ArrayType, BinaryOp, Callee, CompareOp, Flags, Inst, Op, Region, Step, Sweep, Term, Terminator, Type, Value,
};

use super::Expander;
use crate::cursor::Cursor;
use crate::passes::inline::splice;

/// Elements between polls for an interrupt.
const STRIP: i64 = 1 << 15;

/// The most instructions that a step may have for its body to be copied into the loop.
const INLINE_LIMIT: usize = 80;

pub struct Nest<'s> {
    pub sweep: &'s Sweep,
    pub lengths: Vec<Value>,
    pub operands: Vec<Stream>,
}

/// The values that an operand has at each position.
#[derive(Clone)]
pub struct Stream {
    /// The address of an array's first element, or a scalar itself.
    pub start: Value,
    /// One for each axis of the sweep. A scalar has none.
    pub strides: Vec<Value>,
    /// An array's.
    dtype: Option<Type>,
}

#[derive(Clone)]
pub enum Output {
    Array(Stream),
    /// The loops carry the value.
    Carried,
    /// The runtime's `Summation`. The loops carry how many values it holds, and how many it wants.
    Summation {
        state: Value,
        ty: Type,
    },
}

impl Stream {
    /// An axis that the operand lacks, or broadcasts along, gets a stride of zero.
    pub fn of(out: &mut Cursor<'_>, operand: Value, lengths: &[Value]) -> Stream {
        let Some(array) = out.ty(operand).array() else {
            return Stream { start: operand, strides: Vec::new(), dtype: None };
        };
        let [start, shape, own] =
            [ArrayType::DATA, ArrayType::SHAPE, ArrayType::STRIDES].map(|at| out.field(operand, at));
        let zero = out.int(0);
        let mut strides = vec![zero; lengths.len()];
        let axes = out.fields(shape).into_iter().zip(out.fields(own)).rev();
        for ((length, own), (stride, &wanted)) in axes.zip(strides.iter_mut().zip(lengths).rev()) {
            if length == wanted || out.function.as_integer(length) != Some(1) {
                let is_whole = out.compare(CompareOp::Eq, length, wanted);
                *stride = out.select(is_whole, own, zero);
            }
        }
        Stream { start, strides, dtype: Some(array.dtype) }
    }

    pub fn item_size(&self) -> i64 {
        self.dtype.map_or(0, |dtype| dtype.layout().size.into())
    }

    /// The part that starts at this index of the axis.
    fn at(&self, out: &mut Cursor<'_>, axis: usize, index: Value) -> Stream {
        let Some(&stride) = self.strides.get(axis) else { return self.clone() };
        let bytes = out.binary(BinaryOp::Mul, index, stride);
        Stream { start: out.offset(self.start, bytes), ..self.clone() }
    }
}

/// What the loops at every depth work with. An output array is the last stream.
struct Plan<'s> {
    sweep: &'s Sweep,
    lengths: Vec<Value>,
    output: Output,
}

impl Expander<'_> {
    /// Emits the loops, and returns what they carry out.
    pub(super) fn run(&mut self, nest: Nest<'_>, output: Output, carried: Vec<Value>) -> Vec<Value> {
        let Nest { sweep, mut lengths, operands: mut streams } = nest;
        if let Output::Array(target) = &output {
            streams.push(target.clone());
        }
        if lengths.is_empty() {
            lengths.push(self.out.int(1));
            let arrays = streams.iter_mut().filter(|stream| stream.dtype.is_some());
            arrays.for_each(|stream| stream.strides.push(self.out.int(0)));
        }
        self.coalesce(&mut lengths, &streams);
        self.axis(&Plan { sweep, lengths, output }, 0, &streams, carried)
    }

    /// Moves outer axes into the last while every array runs on evenly from row to row, so that rows are long.
    fn coalesce(&mut self, lengths: &mut [Value], streams: &[Stream]) {
        let (last, one) = (lengths.len() - 1, self.out.int(1));
        let mut runs_on = self.out.bool(true);
        for axis in (0..last).rev() {
            for stream in streams.iter().filter(|stream| stream.dtype.is_some()) {
                let row = self.out.binary(BinaryOp::Mul, stream.strides[last], lengths[last]);
                let follows = self.out.compare(CompareOp::Eq, stream.strides[axis], row);
                runs_on = self.out.binary(BinaryOp::And, runs_on, follows);
            }
            let rows = self.out.select(runs_on, lengths[axis], one);
            lengths[last] = self.out.binary(BinaryOp::Mul, lengths[last], rows);
            lengths[axis] = self.out.select(runs_on, one, lengths[axis]);
        }
    }

    /// Loops while an index that starts at zero is below `stop`. The body yields how far to step, and what to carry.
    fn repeat(
        &mut self,
        stop: Value,
        carried: Vec<Value>,
        body: impl FnOnce(&mut Self, Value, Vec<Value>) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        let (header, entering) = (self.out.function.add_block(), [vec![self.out.int(0)], carried].concat());
        let params: Vec<Value> =
            entering.iter().map(|&x| self.out.function.add_param(header, self.out.ty(x))).collect();
        self.out.end(Terminator::jump(header, &entering));
        self.out.block = header;
        let has_more = self.out.compare(CompareOp::Lt, params[0], stop);
        let done = self.out.fork(has_more);
        let (step, carried) = body(self, params[0], params[1..].to_vec());
        let next = self.out.binary(BinaryOp::Step, params[0], step);
        self.out.end(Terminator::jump(header, &[vec![next], carried].concat()));
        self.out.block = done;
        params[1..].to_vec()
    }

    /// Emits both sides of a branch, and joins the values that they yield.
    fn either(&mut self, test: Value, mut side: impl FnMut(&mut Self, bool) -> Vec<Value>) -> Vec<Value> {
        if let Some(truth) = self.out.function.as_integer(test) {
            return side(self, truth != 0);
        }
        let (otherwise, join, mut values) = (self.out.fork(test), self.out.function.add_block(), Vec::new());
        for (holds, block) in [(true, self.out.block), (false, otherwise)] {
            self.out.block = block;
            values = side(self, holds);
            self.out.end(Terminator::jump(join, &values));
        }
        self.out.block = join;
        values.into_iter().map(|value| self.out.function.add_param(join, self.out.ty(value))).collect()
    }

    fn axis(&mut self, plan: &Plan<'_>, axis: usize, streams: &[Stream], carried: Vec<Value>) -> Vec<Value> {
        self.repeat(plan.lengths[axis], carried, |this, index, carried| {
            let streams: Vec<Stream> = streams.iter().map(|stream| stream.at(&mut this.out, axis, index)).collect();
            if axis + 1 < plan.lengths.len() {
                return (this.out.int(1), this.axis(plan, axis + 1, &streams, carried));
            }
            if this.on_host {
                this.out.effect(Op::Poll, &[]);
            }
            let left = this.out.binary(BinaryOp::Sub, plan.lengths[axis], index);
            match plan.output {
                Output::Summation { state, ty } => this.summed_strip(plan, streams, left, state, ty, &carried),
                _ => {
                    let most = this.out.int(STRIP);
                    let count = this.out.pick(CompareOp::Lt, left, most);
                    (count, this.strip(plan, &streams, count, carried))
                }
            }
        })
    }

    /// Stores as many values as the summation has room for, and has it add them once it is full.
    fn summed_strip(
        &mut self,
        plan: &Plan<'_>,
        mut streams: Vec<Stream>,
        left: Value,
        state: Value,
        ty: Type,
        carried: &[Value],
    ) -> (Value, Vec<Value>) {
        let (held, wanted, size) = (carried[0], carried[1], self.out.int(ty.layout().size.into()));
        let room = self.out.binary(BinaryOp::Sub, wanted, held);
        let count = self.out.pick(CompareOp::Lt, left, room);
        streams.push(Stream { start: state, strides: vec![size], dtype: Some(ty) }.at(&mut self.out, 0, held));
        self.strip(plan, &streams, count, Vec::new());
        let is_full = self.out.compare(CompareOp::Eq, count, room);
        let carried = self.either(is_full, |this, is_full| match is_full {
            true => vec![this.out.int(0), this.routine("sum_add", &[state], Type::int())],
            false => vec![this.out.binary(BinaryOp::Add, held, count), wanted],
        });
        (count, carried)
    }

    fn strip(&mut self, plan: &Plan<'_>, streams: &[Stream], count: Value, carried: Vec<Value>) -> Vec<Value> {
        let (mut dense, mut strided, mut is_dense) = (streams.to_vec(), streams.to_vec(), self.out.bool(true));
        for (dense, strided) in dense.iter_mut().zip(&mut strided) {
            let Some(&stride) = strided.strides.last() else { continue };
            let is_known = self.out.function.as_constant(stride).is_some();
            let hoped = if is_known { stride } else { self.out.int(dense.item_size()) };
            let is_so = self.out.compare(CompareOp::Eq, stride, hoped);
            is_dense = self.out.binary(BinaryOp::And, is_dense, is_so);
            (dense.strides, strided.strides) = (vec![hoped], vec![stride]);
        }
        self.either(is_dense, |this, is_dense| {
            this.repeat(count, carried.clone(), |this, index, carried| {
                let streams = if is_dense { &dense } else { &strided };
                (this.out.int(1), this.element(plan, streams, index, &carried))
            })
        })
    }

    fn element(&mut self, plan: &Plan<'_>, streams: &[Stream], index: Value, carried: &[Value]) -> Vec<Value> {
        let mut streams: Vec<Stream> = streams.iter().map(|stream| stream.at(&mut self.out, 0, index)).collect();
        let target = if matches!(plan.output, Output::Carried) { None } else { streams.pop() };
        let read = |Stream { start, dtype, .. }| dtype.map_or(start, |ty| self.out.load(start, 0, Region::Array, ty));
        let mut operands: Vec<Value> = streams.into_iter().map(read).collect();
        operands[..carried.len()].copy_from_slice(carried);

        let mut results = Vec::new();
        let value_of = |term: Term, results: &[Value]| match term {
            Term::Operand(index) => operands[index],
            Term::Step(index) => results[index],
        };
        for step in &plan.sweep.steps {
            let inputs: Vec<Value> = step.inputs.iter().map(|&term| value_of(term, &results)).collect();
            results.push(self.step(step, &inputs));
        }
        let value = value_of(plan.sweep.value(), &results);
        let Some(target) = target else { return vec![value] };
        self.out.store(target.start, 0, Region::Array, value);
        Vec::new()
    }

    fn step(&mut self, step: &Step, inputs: &[Value]) -> Value {
        let call = Inst {
            flags: Flags { raises: step.raises, ..Flags::default() },
            ..Inst::new(Op::Call(Callee::Function(step.function, step.name)), inputs, self.out.location)
        };
        let call = self.out.function.create(call, step.ty);
        match self.compiler.inlinable(step.function).filter(|body| body.size() <= INLINE_LIMIT) {
            Some(body) => splice(&mut self.out, call, body),
            None => self.out.place(call),
        }
        self.out.function.resolve(call)
    }
}
