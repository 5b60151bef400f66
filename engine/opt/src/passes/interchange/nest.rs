//! Recognises a nest that can be interchanged, and would gain by it.

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{Block, Function, Location, Loop, Loops, Op, Order, Region, Terminator, Type, Value};
use rustc_hash::FxHashSet;

use crate::analysis::affine::{AffineOp, SignCorrection};
use crate::analysis::counted::CountedLoop;

/// Nests with fewer iterations on either level stay as they are.
pub const MIN_TRIPS: i64 = 16;
const MAX_ACCUMULATORS: usize = 6;
const MAX_INSTRUCTIONS: usize = 300;

/// Two counted loops, with straight code `before` the inner one, in its `body`, and `after` it.
pub struct Nest {
    pub outer: CountedLoop,
    pub inner: CountedLoop,
    pub headers: [Block; 2],
    pub before: Vec<Value>,
    /// What the inner loop's header is first given.
    pub entering: Vec<Value>,
    pub body: Block,
    pub after: Block,
    /// The addresses that `before` and `body` store to, with the type at each.
    pub cells: IndexMap<Value, Type>,
    /// The pairs of arrays that must not share memory.
    pub distinct: Vec<[Value; 2]>,
}

/// How an integer changes when a counter increases by one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Unit,
    Other,
}

impl Nest {
    pub fn of(function: &Function, loops: &Loops, around: &Loop) -> Option<Nest> {
        (!around.is_innermost && around.blocks.len() <= 5).then_some(())?;
        let within = loops.iter().find(|it| it.is_innermost && around.blocks.contains(&it.header))?;
        let counted = |body| {
            CountedLoop::recognise(function, body).filter(|it| it.step == 1 && !it.is_within(function, MIN_TRIPS - 1))
        };
        let (outer, inner) = counted(around).zip(counted(within))?;
        let (headers, body, after) = ([around.header, within.header], inner.latch, outer.latch);
        let first_edge = |block: Block| &function[block].terminator.edges()[0];
        let leads_to = |from: Block, to: &[Block]| {
            let mut edges = function[from].terminator.edges().iter().zip(to);
            edges.all(|(edge, &to)| edge.block == to && edge.args.is_empty())
        };
        let before = match function[inner.entry].terminator {
            _ if inner.entry == headers[0] => Vec::new(),
            Terminator::Jump(_) if leads_to(headers[0], &[inner.entry]) => function[inner.entry].insts.clone(),
            _ => return None,
        };
        let entering = first_edge(inner.entry).args.to_vec();
        let is_straight =
            headers.iter().all(|&it| function[it].insts.len() == 1) && leads_to(headers[1], &[body, after]);
        (is_straight && before.len() + function.size_of(&[body, after]) <= MAX_INSTRUCTIONS).then_some(())?;

        let (cells, distinct) = Default::default();
        let mut nest = Nest { outer, inner, headers, before, entering, body, after, cells, distinct };
        let defined =
            around.blocks.iter().flat_map(|&block| function[block].params.iter().chain(&function[block].insts));
        let inside: FxHashSet<Value> = defined.copied().collect();
        nest.find_accesses(function, &inside)?;
        (nest.only_accumulates(function, &inside) && nest.gains(function, &inside)).then_some(nest)
    }

    pub fn locations(&self, function: &Function) -> [Location; 2] {
        self.headers.map(|header| function[function[header].insts[0]].location)
    }

    pub fn counters(&self, function: &Function) -> [Value; 2] {
        [function[self.headers[0]].params[self.outer.counter], function[self.headers[1]].params[self.inner.counter]]
    }

    /// The instructions that run ahead of their turn.
    fn early(&self, function: &Function) -> impl Iterator<Item = Value> + use<> {
        [&self.before[..], &function[self.body].insts].concat().into_iter()
    }

    /// Finds the cells, and the arrays that must be distinct. Fails if the nest has any other effect.
    fn find_accesses(&mut self, function: &Function, inside: &FxHashSet<Value>) -> Option<()> {
        let array_of = |address| {
            let array = *function.operands_of(address, &Op::Element)?.first()?;
            (function.ty(array).array().is_some() && !inside.contains(&array)).then_some(array)
        };
        let [counter, _] = self.counters(function);
        for store in self.early(function).map(|inst| &function[inst]).filter(|inst| matches!(inst.op, Op::Store { .. }))
        {
            let dtype = function.ty(array_of(store.args[0])?).array()?.dtype;
            let mut moving = function[store.args[0]].args[1..].iter().filter(|index| inside.contains(index));
            (moving.next() == Some(&counter) && moving.next().is_none() && dtype.scalar().is_some()).then_some(())?;
            self.cells.insert(store.args[0], dtype);
        }
        let (mut read, mut stored) = (IndexSet::new(), IndexSet::new());
        let late = function[self.after].insts.iter().map(|&inst| (inst, true));
        for (value, is_late) in self.early(function).map(|inst| (inst, false)).chain(late) {
            let inst = &function[value];
            match inst.op {
                Op::Load { offset: 0, region: Region::Array } | Op::Store { offset: 0, region: Region::Array }
                    if let Some(dtype) = self.cells.get(&inst.args[0]) =>
                {
                    (function.ty(inst.args.get(1).copied().unwrap_or(value)).scalar() == dtype.scalar())
                        .then_some(())?;
                }
                Op::Load { .. } if is_late => {}
                Op::Load { region: Region::Array, .. } => _ = read.insert(array_of(inst.args[0])?),
                Op::Store { region: Region::Array, .. } if is_late => _ = stored.insert(array_of(inst.args[0])?),
                Op::Guard(_) | Op::Poll | Op::KeepAlive => {}
                // What comes before the inner loop is repeated in each of its iterations, so it has to be cheap.
                Op::Call(_) if self.before.contains(&value) => return None,
                _ => inst.is_pure().then_some(())?,
            }
        }
        let cells: Vec<Value> = self.cells.keys().map(|&cell| function[cell].args[0]).collect();
        for (at, &cell) in cells.iter().enumerate() {
            self.distinct.extend(cells[..at].iter().chain(&read).chain(&stored).map(|&other| [cell, other]));
        }
        self.distinct.extend(stored.iter().flat_map(|&stored| read.iter().map(move |&read| [stored, read])));
        self.distinct.iter().all(|[a, b]| a != b).then_some(())
    }

    /// Whether the inner loop has fixed bounds and a few numbers as its state, and uses no state of the outer loop.
    fn only_accumulates(&self, function: &Function, inside: &FxHashSet<Value>) -> bool {
        let [outer, inner] = self.headers.map(|header| &function[header].params);
        let [counter, _] = self.counters(function);
        let passed = self.entering.iter().copied().chain(function[self.body].terminator.operands());
        let mut used = self.early(function).flat_map(|inst| function[inst].args.iter().copied()).chain(passed);
        let is_number = |&param: &Value| function.ty(param).scalar().is_some_and(|scalar| !scalar.is_address());
        [self.inner.start, self.inner.stop].iter().all(|bound| !inside.contains(bound))
            && inner.iter().all(is_number)
            && inner.len() - 1 + self.cells.len() <= MAX_ACCUMULATORS
            && used.all(|value| value == counter || !outer.contains(&value))
    }

    /// Whether the inner loop reads some array down a column, and the outer loop reads none that way.
    fn gains(&self, function: &Function, inside: &FxHashSet<Value>) -> bool {
        let [outer, inner] = self.counters(function);
        let along = |address: Value, counter| {
            let (&array, indices) = function[address].args.split_first().expect("an element has an array");
            let is_fortran = function.ty(array).array().is_some_and(|array| array.order == Order::F);
            let fastest = if is_fortran { 0 } else { indices.len().saturating_sub(1) };
            let on_axis = |(axis, &index)| match change(function, inside, index, counter, 8) {
                Change::Unit if axis != fastest => Change::Other,
                change => change,
            };
            indices.iter().enumerate().map(on_axis).max().unwrap_or(Change::None)
        };
        let loads = self.early(function).map(|inst| &function[inst]).filter(|inst| matches!(inst.op, Op::Load { .. }));
        let read = loads.map(|load| load.args[0]).filter(|address| !self.cells.contains_key(address));
        let changes: Vec<[Change; 2]> = read.map(|address| [outer, inner].map(|it| along(address, it))).collect();
        changes.contains(&[Change::Unit, Change::Other]) && changes.iter().all(|&[outer, _]| outer != Change::Other)
    }
}

fn change(function: &Function, inside: &FxHashSet<Value>, value: Value, counter: Value, depth: u32) -> Change {
    let of =
        |value| depth.checked_sub(1).map_or(Change::Other, |depth| change(function, inside, value, counter, depth));
    match AffineOp::of(function, value) {
        _ if value == counter => Change::Unit,
        _ if !inside.contains(&value) || function.as_inst(value).is_none() => Change::None,
        _ if let Some(SignCorrection { index, .. }) = SignCorrection::of_sum(function, value) => of(index),
        Some(AffineOp::Add(x, y)) => of(x).max(of(y)),
        Some(AffineOp::Sub(x, y)) if of(y) == Change::None => of(x),
        Some(AffineOp::Cast(x)) => of(x),
        _ if function[value].args.iter().all(|&arg| of(arg) == Change::None) => Change::None,
        _ => Change::Other,
    }
}
