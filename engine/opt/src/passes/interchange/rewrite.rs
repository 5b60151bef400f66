//! Emits the interchanged form of a nest in front of the original, which runs whatever iterations are left.

use jitpad_ir::{
    ArrayType, BinaryOp, Block, CompareOp, Edge, Function, InstBuilder, Op, Region, Scalar, Space, Terminator, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::nest::{MIN_TRIPS, Nest};
use crate::passes::version_loops::version_loop_at;
use crate::transform::{add_preheader, have_different_owners};

/// The iterations of the outer loop that advance together. Their accumulators stay in the first-level cache.
const STRIP: u32 = 512;

pub fn interchange(function: &mut Function, nest: &Nest) {
    let header = nest.headers[0];
    let (preheader, entering) = add_preheader(function, &[nest.outer.entry], header);
    let (strips, carried) = add_preheader(function, &[], header);
    let [outer_at, inner_at] = nest.locations(function);
    let mut out = InstBuilder { location: outer_at, ..InstBuilder::new(function, preheader) };
    let variables = variables(nest, &out.function[nest.headers[1]].params);
    let types = variables.iter().map(|&variable| out.ty(variable)).chain(nest.cells.values().copied());
    let types: Vec<_> = types.collect();
    let reserve = |ty: &Type| Op::Reserve { space: Space::Stack, bytes: STRIP * ty.layout().size };
    let buffers = types.iter().map(|ty| (out.emit(reserve(ty), &[], Scalar::Ptr), *ty)).collect();
    let trips = out.binary(BinaryOp::Sub, nest.inner.stop, nest.inner.start);
    let is_safe = preconditions(&mut out, nest, trips);
    out.end(Terminator::Branch(is_safe, [strips, header].map(|block| Edge { block, args: entering[..].into() })));

    out.block = strips;
    let first = carried[nest.outer.counter];
    let original = Edge { block: header, args: carried[..].into() };
    let left = out.binary(BinaryOp::Sub, nest.outer.stop, first);
    let is_long = has_trips(&mut out, first, nest.outer.stop, left);
    let rest = out.fork(is_long);
    out.function[rest].terminator = Terminator::Jump(original.clone());
    let most = out.int(STRIP.into());
    let width = out.pick(CompareOp::Lt, left, most);
    let strip = Strip { nest, first, buffers };

    let early = out.function.layout.len();
    out.repeat(width, Vec::new(), |out, index, _| strip.start(out, index));
    let mut hot = out.block;
    out.location = inner_at;
    out.repeat(trips, Vec::new(), |out, trip, _| {
        let counter = out.binary(BinaryOp::Step, nest.inner.start, trip);
        out.location = outer_at;
        out.repeat(width, Vec::new(), |out, index, _| {
            hot = out.block;
            strip.advance(out, index, counter)
        });
        out.location = inner_at;
        out.effect(Op::Poll, &[]);
        Vec::new()
    });
    let late = out.function.layout.len();
    out.location = outer_at;
    let mut others = carried.clone();
    others.remove(nest.outer.counter);
    let mut next = out.repeat(width, others, |out, index, others| strip.finish(out, index, &others));
    next.insert(nest.outer.counter, out.binary(BinaryOp::Add, first, width));
    out.end(Terminator::jump(strips, &next));

    let copies = function.layout.len();
    version_loop_at(function, hot);
    let speculative: Vec<Block> =
        function.layout[early..late].iter().chain(&function.layout[copies..]).copied().collect();
    for block in speculative {
        leave_on_failure(function, block, &original);
    }
}

/// The inner loop's parameters or their arguments, without the counter's.
fn variables(nest: &Nest, values: &[Value]) -> Vec<Value> {
    [&values[..nest.inner.counter], &values[nest.inner.counter + 1..]].concat()
}

/// Tests that a range has enough iterations. `trips` is its length, which may have wrapped.
fn has_trips(out: &mut InstBuilder<'_>, start: Value, stop: Value, trips: Value) -> Value {
    let is_forward = out.compare(CompareOp::Lt, start, stop);
    let is_long = out.compare_to(CompareOp::Ge, trips, MIN_TRIPS.into());
    out.binary(BinaryOp::And, is_forward, is_long)
}

/// Tests that the inner loop is long, that the cells exist, and that the iterations of the outer loop cannot see each
/// other's stores.
fn preconditions(out: &mut InstBuilder<'_>, nest: &Nest, trips: Value) -> Value {
    let mut tests = vec![has_trips(out, nest.inner.start, nest.inner.stop, trips)];
    tests.extend(nest.distinct.iter().map(|&arrays| have_different_owners(out, arrays)));
    let [counter, _] = nest.counters(out.function);
    for &cell in nest.cells.keys() {
        let args = out.function[cell].args.clone();
        let [shape, strides] = [ArrayType::SHAPE, ArrayType::STRIDES].map(|field| out.field(args[0], field));
        for (&index, axis) in args[1..].iter().zip(0..) {
            let length = out.field(shape, axis);
            if index == counter {
                let stride = out.field(strides, axis);
                tests.push(out.compare_to(CompareOp::Ne, stride, 0));
                tests.push(out.compare_to(CompareOp::Ge, nest.outer.start, 0));
                tests.push(out.compare(CompareOp::Le, nest.outer.stop, length));
            } else {
                tests.push(out.is_below(index, length));
            }
        }
    }
    tests.into_iter().reduce(|all, test| out.binary(BinaryOp::And, all, test)).expect("there is a test")
}

/// Turns a block's checks into branches to `edge`.
fn leave_on_failure(function: &mut Function, mut block: Block, edge: &Edge) {
    while let Some(at) = function[block].insts.iter().position(|&inst| matches!(function[inst].op, Op::Guard(_))) {
        let guard = function[block].insts.remove(at);
        let rest = function.split_block(block, at);
        function[block].terminator = Terminator::Branch(function[guard].args[0], [rest.into(), edge.clone()]);
        block = rest;
    }
}

/// The iterations of the outer loop from `first` on. Each method emits a step for the iteration `first + index`.
struct Strip<'n> {
    nest: &'n Nest,
    first: Value,
    /// The address and the type of each accumulator's values: the inner loop's variables, and then the cells.
    buffers: Vec<(Value, Type)>,
}

impl Strip<'_> {
    /// Stores the values that the accumulators have before the inner loop.
    fn start(&self, out: &mut InstBuilder<'_>, index: Value) -> Vec<Value> {
        let mut copy = self.begin(out, index);
        self.store(out, index, &mut copy, &self.nest.entering);
        Vec::new()
    }

    /// Runs one iteration of the inner loop.
    fn advance(&self, out: &mut InstBuilder<'_>, index: Value, counter: Value) -> Vec<Value> {
        let mut copy = self.begin(out, index);
        self.load(out, index, counter, &mut copy);
        copy.emit(out, &out.function[self.nest.body].insts.clone());
        let passed: Vec<Value> = out.function[self.nest.body].terminator.operands().collect();
        self.store(out, index, &mut copy, &passed);
        Vec::new()
    }

    /// Stores the cells and runs the code after the inner loop. Takes and returns the outer loop's other variables.
    fn finish(&self, out: &mut InstBuilder<'_>, index: Value, others: &[Value]) -> Vec<Value> {
        let nest = self.nest;
        let mut copy = self.begin(out, index);
        self.load(out, index, nest.inner.stop, &mut copy);
        for &cell in nest.cells.keys() {
            let held = copy.held(out, cell);
            out.store(copy.get(cell), 0, Region::Array, held);
        }
        copy.cells.clear();
        let without_counter = |mut values: Vec<Value>| {
            values.remove(nest.outer.counter);
            values
        };
        copy.values
            .extend(without_counter(out.function[nest.headers[0]].params.clone()).into_iter().zip(others.to_vec()));
        copy.emit(out, &out.function[nest.after].insts.clone());
        let next = without_counter(out.function[nest.after].terminator.operands().collect());
        next.into_iter().map(|value| copy.get(value)).collect()
    }

    /// Copies the cells' addresses, and the code before the inner loop.
    fn begin(&self, out: &mut InstBuilder<'_>, index: Value) -> Copier {
        let [counter, _] = self.nest.counters(out.function);
        let values = FxHashMap::from_iter([(counter, out.binary(BinaryOp::Step, self.first, index))]);
        let mut copy =
            Copier { values, cells: self.nest.cells.iter().map(|(&cell, &ty)| (cell, (ty, None))).collect() };
        copy.emit(out, &Vec::from_iter(self.nest.cells.keys().copied()));
        copy.emit(out, &self.nest.before);
        copy
    }

    fn addresses(&self, out: &mut InstBuilder<'_>, index: Value) -> Vec<Value> {
        let address = |&(buffer, ty): &(Value, Type)| {
            let size = out.int(ty.layout().size.into());
            let bytes = out.binary(BinaryOp::Mul, index, size);
            out.offset(buffer, bytes)
        };
        self.buffers.iter().map(address).collect()
    }

    fn load(&self, out: &mut InstBuilder<'_>, index: Value, counter: Value, copy: &mut Copier) {
        let places = self.addresses(out, index).into_iter().zip(&self.buffers);
        let values: Vec<Value> = places.map(|(address, &(_, ty))| out.load(address, 0, Region::Buffer, ty)).collect();
        let variables = variables(self.nest, &out.function[self.nest.headers[1]].params);
        for ((&cell, &ty), &value) in self.nest.cells.iter().zip(&values[variables.len()..]) {
            copy.cells.insert(cell, (ty, Some(value)));
        }
        copy.values.extend(variables.into_iter().zip(values));
        copy.values.insert(self.nest.counters(out.function)[1], counter);
    }

    /// Stores the accumulators, given what is passed to the inner loop's header.
    fn store(&self, out: &mut InstBuilder<'_>, index: Value, copy: &mut Copier, passed: &[Value]) {
        let passed = variables(self.nest, passed);
        let mut values: Vec<Value> = passed.into_iter().map(|value| copy.get(value)).collect();
        values.extend(self.nest.cells.keys().map(|&cell| copy.held(out, cell)));
        for (address, value) in self.addresses(out, index).into_iter().zip(values) {
            out.store(address, 0, Region::Buffer, value);
        }
    }
}

/// Copies instructions, and keeps the cells in values instead of in memory.
struct Copier {
    values: FxHashMap<Value, Value>,
    /// Each cell's type, and its value unless that is still only in memory.
    cells: FxHashMap<Value, (Type, Option<Value>)>,
}

impl Copier {
    fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn held(&mut self, out: &mut InstBuilder<'_>, cell: Value) -> Value {
        let address = self.get(cell);
        let (ty, held) = self.cells.get_mut(&cell).expect("it is a cell");
        *held.get_or_insert_with(|| out.load(address, 0, Region::Array, *ty))
    }

    fn emit(&mut self, out: &mut InstBuilder<'_>, insts: &[Value]) {
        for &value in insts {
            let mut inst = out.function[value].clone();
            let cell = inst.args.first().and_then(|&address| Some((address, self.cells.get(&address)?.0)));
            let copy = match (&inst.op, cell) {
                (Op::Poll, _) => continue,
                (Op::Store { .. }, Some((cell, ty))) => {
                    self.cells.insert(cell, (ty, Some(out.cast(self.get(inst.args[1]), ty))));
                    continue;
                }
                (Op::Load { .. }, Some((cell, _))) => {
                    let held = self.held(out, cell);
                    out.cast(held, out.ty(value))
                }
                _ => {
                    inst.args.iter_mut().for_each(|arg| *arg = self.get(*arg));
                    out.push(inst, out.ty(value))
                }
            };
            self.values.insert(value, copy);
        }
    }
}
