//! Describes the parts of shared arrays that each iteration of a loop accesses, so that the runtime's `are_independent`
//! can check that iterations do not conflict.

use jitpad_abi::Touch;
use jitpad_ir::{
    ArrayType, BinaryOp, Block, Callee, CompareOp, Flags, Function, InstBuilder, Loops, Op, Region, Scalar, Type,
    TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parallel_loop::ParallelLoop;
use crate::analysis::affine::{AffineOp, SignCorrection, is_64_bit};
use crate::analysis::counted::CountedLoop;
use crate::analysis::may_write::{Access, Effects, GLOBALS, can_point, origin_bit};

/// The run-time check for a loop. It starts at `entry`, which has no predecessors yet, and computes `passes` in `block`,
/// which has no terminator.
pub struct Check {
    pub entry: Block,
    pub block: Block,
    pub passes: Value,
    /// The counter's start and stop, as values that exist before the loop.
    pub bounds: [Value; 2],
    /// For a `range` loop, which the runtime checks only once it has proved long.
    pub deferred: Option<Deferred>,
}

pub struct Deferred {
    /// The address of the table of accesses.
    pub table: Value,
    /// The owners that have to outlive the check.
    pub written: Vec<Value>,
    /// The block, with no terminator yet, that is reached if the loop is too short to describe.
    pub short: Block,
}

/// An instruction that keeps the loop serial, with a description of what it does.
type Obstacle = (Value, &'static str);

/// The values of an integer in iteration `i`: `slope * i` plus an offset from `low` to `high`.
#[derive(Clone, Copy)]
struct IndexRange {
    slope: Value,
    low: Value,
    high: Value,
}

/// One axis of a [`Footprint`].
struct Axis {
    stride: Value,
    length: Value,
    /// The range of the index, or `None` if it is unknown.
    index: Option<IndexRange>,
}

/// The elements of one array that an access may touch.
struct Footprint {
    owner: Value,
    base: Value,
    axes: Vec<Axis>,
}

const UNKNOWN_PLACE: &str = "changes something that the iterations share, at a place that is not known";

/// The deepest index expression that is analysed, which keeps the search short.
const MAX_INDEX_DEPTH: u32 = 10;

/// Emits the code that computes a loop's footprints. `words` is their encoding for the runtime.
pub(super) struct FootprintBuilder<'a> {
    pub out: InstBuilder<'a>,
    parallel_loop: &'a ParallelLoop,
    loops: &'a Loops,
    /// The block of the access that is being described.
    site: Block,
    hoisted: FxHashMap<Value, Option<Value>>,
    /// A boolean that is true if no bound has overflowed.
    fits: Value,
    words: Vec<Value>,
    /// The owners of the written arrays.
    written: Vec<Value>,
    /// Whether the runtime may have to undo the writes.
    is_undoable: bool,
}

/// Emits the check that the iterations of a loop are independent. Fails if some access cannot be described.
pub(super) fn check(
    function: &mut Function,
    parallel_loop: &ParallelLoop,
    loops: &Loops,
    effects: &Effects,
    outside: &[Value],
) -> Result<Check, Obstacle> {
    let block = function.add_block();
    let test = function[parallel_loop.header].insts[0];
    let mut builder = FootprintBuilder::new(InstBuilder::new(function, block), parallel_loop, loops, false);
    let writes = effects.accesses.iter().any(|access| access.writes);
    let bounds = builder.hoist(parallel_loop.counted.start).zip(builder.hoist(parallel_loop.counted.stop));
    let described = bounds
        .ok_or((test, "has bounds that change"))
        .and_then(|bounds| if writes { builder.accesses(effects, outside).map(|()| bounds) } else { Ok(bounds) });
    let (start, stop) = described.inspect_err(|_| _ = builder.out.function.layout.pop())?;
    let FootprintBuilder { mut out, words, fits: mut passes, written, .. } = builder;
    if writes {
        let args = [out.spill(&words), out.int(words.len() as i64), start, stop];
        let is_apart = out.call(Callee::Routine("are_independent".into()), &args, Flags::default(), Type::bool());
        keep_alive(&mut out, &written);
        passes = out.binary(BinaryOp::And, passes, is_apart);
    }
    Ok(Check { entry: block, block, passes, bounds: [start, stop], deferred: None })
}

/// The runtime assumes that no container or global holds an owner whose count is 1, so the loop's function has to keep
/// its own reference until the check is over.
pub(super) fn keep_alive(out: &mut InstBuilder<'_>, owners: &[Value]) {
    for &owner in owners {
        out.effect(Op::KeepAlive, &[owner]);
    }
}

/// Emits the table of a `range` loop's accesses, behind the test that `is_long` emits.
pub(super) fn deferred_check(
    function: &mut Function,
    parallel_loop: &ParallelLoop,
    loops: &Loops,
    effects: &Effects,
    outside: &[Value],
    is_long: impl FnOnce(&mut FootprintBuilder<'_>) -> Value,
) -> Result<Check, Obstacle> {
    let blocks = function.layout.len();
    let entry = function.add_block();
    let mut builder = FootprintBuilder::new(InstBuilder::new(function, entry), parallel_loop, loops, true);
    let is_long = is_long(&mut builder);
    let short = builder.out.fork(is_long);
    if effects.accesses.iter().any(|access| access.writes) {
        builder.accesses(effects, outside).inspect_err(|_| builder.out.function.layout.truncate(blocks))?;
    }
    let FootprintBuilder { mut out, mut words, fits, written, .. } = builder;
    words.insert(0, out.int(words.len() as i64));
    let deferred = Some(Deferred { table: out.spill(&words), written, short });
    let bounds = [parallel_loop.counted.start, parallel_loop.counted.stop];
    Ok(Check { entry, block: out.block, passes: fits, bounds, deferred })
}

impl<'a> FootprintBuilder<'a> {
    fn new(mut out: InstBuilder<'a>, parallel_loop: &'a ParallelLoop, loops: &'a Loops, is_undoable: bool) -> Self {
        let (site, fits) = (out.block, out.bool(true));
        let (hoisted, words, written) = Default::default();
        FootprintBuilder { out, parallel_loop, loops, site, hoisted, fits, words, written, is_undoable }
    }

    fn accesses(&mut self, effects: &Effects, outside: &[Value]) -> Result<(), Obstacle> {
        let function = &*self.out.function;
        let homes: FxHashMap<Value, Block> = (self.parallel_loop.blocks.iter())
            .flat_map(|&block| function[block].insts.iter().map(move |&inst| (inst, block)))
            .collect();
        let mut seen = FxHashSet::default();
        let (writes, reads): (Vec<&Access>, _) = effects.accesses.iter().partition(|access| access.writes);
        for access in writes.into_iter().chain(reads) {
            self.site = homes[&access.inst];
            if access.place.is_none_or(|place| seen.insert((place, self.site))) {
                self.access(access, outside).map_err(|what| (access.inst, what))?;
            }
        }
        Ok(())
    }

    fn access(&mut self, access: &Access, outside: &[Value]) -> Result<(), &'static str> {
        let footprint = access.place.and_then(|place| self.footprint(place));
        let moves = |(footprint, _): &(Footprint, _)| {
            let mut ranges = footprint.axes.iter().filter_map(|axis| axis.index);
            ranges.any(|range| self.out.function.as_integer(range.slope) != Some(0))
        };
        match footprint {
            Some((footprint, size)) if !access.writes => self.describe(Touch::Read, footprint, size),
            Some(found) if moves(&found) => {
                let owner = found.0.owner;
                self.written.push(owner);
                self.describe(Touch::Write, found.0, found.1);
                if self.is_undoable {
                    let whole = self.whole_array(access, owner).and_then(|array| self.footprint(array));
                    let (whole, size) = whole.ok_or(UNKNOWN_PLACE)?;
                    self.describe(Touch::Whole, whole, size);
                }
            }
            Some(_) => {
                return Err("writes at an index that does not step with the loop, so iterations could meet there");
            }
            None if access.writes => return Err(UNKNOWN_PLACE),
            None => return self.read_anywhere(access, outside),
        }
        Ok(())
    }

    /// The array that a write goes through, if it exists before the loop. A view that the loop makes may be out of
    /// bounds in the iterations that never make it.
    fn whole_array(&self, write: &Access, owner: Value) -> Option<Value> {
        let indexed = write.place.and_then(|place| self.out.function.operands_of(place, &Op::Element)).map(|it| it[0]);
        let owning = self.operands(owner, &Op::Field(ArrayType::OWNER)).map(|[array]| array);
        let exists = |array: &Value| {
            let is_recomputed = self.hoisted.iter().any(|(&old, &new)| new == Some(*array) && old != *array);
            let is_loaded = self.out.function.as_inst(*array).is_some_and(|inst| matches!(inst.op, Op::Load { .. }));
            !self.parallel_loop.inside.contains(array) && (is_loaded || !is_recomputed)
        };
        indexed.into_iter().chain(owning).filter(|&array| self.out.ty(array).array().is_some()).find(exists)
    }

    /// Describes a read at an unknown address, which may touch any element of any of its origins.
    fn read_anywhere(&mut self, access: &Access, outside: &[Value]) -> Result<(), &'static str> {
        let is_origin = |&(index, _): &(usize, _)| access.origins & origin_bit(index) != 0;
        let mut pending: Vec<Value> =
            outside.iter().copied().enumerate().filter(is_origin).map(|(_, value)| value).collect();
        let mut is_stored = access.origins & GLOBALS != 0;
        let null = self.out.int(0);
        while let Some(value) = pending.pop() {
            let ty = self.out.ty(value);
            let made_from = self.out.function.as_inst(value).filter(|inst| inst.is_pure()).map(|inst| inst.args[0]);
            match ty.kind() {
                _ if !can_point(ty) => {}
                TypeKind::Array(_) => pending.push(self.out.field(value, ArrayType::OWNER)),
                TypeKind::Scalar(Scalar::Ref) => {
                    self.describe(Touch::ReadAnywhere, Footprint { owner: value, base: null, axes: Vec::new() }, 0);
                }
                TypeKind::Object { .. } | TypeKind::Instance(_) | TypeKind::Buffer(_) => is_stored = true,
                _ if ty.fields().is_some() => pending.extend(self.out.fields(value)),
                _ => pending.push(made_from.ok_or("reads an array that may be one that the loop writes")?),
            }
        }
        if is_stored {
            self.describe(Touch::ReadStored, Footprint { owner: null, base: null, axes: Vec::new() }, 0);
        }
        Ok(())
    }

    /// Appends a footprint to `words`. An unknown index is encoded as an empty range.
    fn describe(&mut self, touch: Touch, Footprint { owner, base, axes }: Footprint, size: u32) {
        let out = &mut self.out;
        let [touch, size, ndim, zero, one] = [touch as i64, size.into(), axes.len() as i64, 0, 1].map(|n| out.int(n));
        let [owner, base] = [owner, base].map(|address| out.cast(address, Type::int()));
        self.words.extend([touch, owner, base, size, ndim]);
        for Axis { stride, length, index } in axes {
            let IndexRange { slope, low, high } = index.unwrap_or(IndexRange { slope: zero, low: one, high: zero });
            self.words.extend([stride, length, slope, low, high]);
        }
    }

    /// The footprint of an element's address or of a whole array, and the size of an element.
    fn footprint(&mut self, place: Value) -> Option<(Footprint, u32)> {
        let element = self.out.function.as_inst(place).filter(|inst| inst.op == Op::Element).cloned();
        let (array, indices) = element.as_ref().map_or((place, &[][..]), |inst| (inst.args[0], &inst.args[1..]));
        let size = self.out.ty(array).array()?.dtype.layout().size;
        let [owner, data, shape, strides] = match self.hoist(array) {
            Some(array) => self.out.fields(array).try_into().ok()?,
            None => self.made_from(array)?.try_into().ok()?,
        };
        let (base, mut axes) = self.pointer(data)?;
        let mut items = |tuple| self.made_from(tuple).or_else(|| self.hoist(tuple).map(|tuple| self.out.fields(tuple)));
        for (axis, (length, stride)) in items(shape)?.into_iter().zip(items(strides)?).enumerate() {
            let index = indices.get(axis).and_then(|&index| self.index(index).0);
            axes.push(Axis { stride: self.hoist(stride)?, length: self.hoist(length)?, index });
        }
        Some((Footprint { owner: self.hoist(owner)?, base, axes }, size))
    }

    fn made_from(&self, aggregate: Value) -> Option<Vec<Value>> {
        let inst = self.out.function.as_inst(aggregate)?;
        match inst.op {
            Op::Make => Some(inst.args.to_vec()),
            Op::Reinterpret => self.made_from(inst.args[0]),
            _ => None,
        }
    }

    /// Splits the data pointer of a view into a loop-invariant address and the axes that indexing has removed.
    fn pointer(&mut self, address: Value) -> Option<(Value, Vec<Axis>)> {
        if let Some(base) = self.hoist(address) {
            return Some((base, Vec::new()));
        }
        let [start, bytes] = self.operands(address, &Op::Offset)?;
        let (base, mut axes) = self.pointer(start)?;
        if let Some(bytes) = self.hoist(bytes) {
            return Some((self.out.offset(base, bytes), axes));
        }
        let [index, stride] = self.operands(bytes, &Op::Binary(BinaryOp::Mul)).unwrap_or([bytes, self.out.int(1)]);
        let (index, length) = self.index(index);
        let length = length.and_then(|length| self.hoist(length)).unwrap_or(self.out.int(1 << 56));
        axes.push(Axis { stride: self.hoist(stride)?, length, index });
        Some((base, axes))
    }

    fn operands<const N: usize>(&self, value: Value, op: &Op) -> Option<[Value; N]> {
        self.out.function.operands_of(value, op)?.try_into().ok()
    }

    /// The range of an index before negative values are corrected, and the length that the correction would add.
    fn index(&mut self, index: Value) -> (Option<IndexRange>, Option<Value>) {
        let wrapped = SignCorrection::of_sum(self.out.function, index);
        match wrapped.filter(|_| self.hoist(index).is_none()) {
            Some(SignCorrection { index: plain, length }) => (self.index_range(plain, MAX_INDEX_DEPTH), Some(length)),
            None => (self.index_range(index, MAX_INDEX_DEPTH), None),
        }
    }

    /// Recomputes a loop-invariant value before the loop. Returns `None` if the value is not invariant.
    pub fn hoist(&mut self, value: Value) -> Option<Value> {
        if let Some(known) =
            self.hoisted.get(&value).copied().or((!self.parallel_loop.inside.contains(&value)).then_some(Some(value)))
        {
            return known;
        }
        let mut inst = self.out.function.as_inst(value)?.clone();
        let can_move = match inst.op {
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) => self.out.function.as_integer(inst.args[1]) > Some(0),
            Op::Load { region, .. } => region == Region::Global,
            ref op => op.is_pure(),
        };
        if inst.op == Op::Binary(BinaryOp::Step) {
            inst.op = Op::Binary(BinaryOp::Add);
        }
        let moved = can_move && inst.args.iter_mut().all(|arg| self.hoist(*arg).map(|new| *arg = new).is_some());
        let hoisted = moved.then(|| self.out.push(inst, self.out.ty(value)));
        self.hoisted.insert(value, hoisted);
        hoisted
    }

    /// The range of an integer, if it is affine in the loop's counter.
    fn index_range(&mut self, value: Value, depth: u32) -> Option<IndexRange> {
        let [zero, one] = [0, 1].map(|n| self.out.int(n));
        let depth = depth.checked_sub(1)?;
        if !is_64_bit(self.out.function, value) {
            return None;
        }
        if let Some(fixed) = self.hoist(value).map(|fixed| self.out.cast(fixed, Type::int())) {
            return Some(IndexRange { slope: zero, low: fixed, high: fixed });
        }
        if value == self.parallel_loop.counter(self.out.function) {
            return Some(IndexRange { slope: one, low: zero, high: zero });
        }
        if self.out.function.as_inst(value).is_none() {
            return self.inner_counter(value, depth);
        }
        match AffineOp::of(self.out.function, value)? {
            AffineOp::Cast(x) => self.index_range(x, depth),
            AffineOp::Add(x, y) => {
                let x = self.index_range(x, depth)?;
                let y = self.index_range(y, depth)?;
                Some(self.combine(BinaryOp::Add, x, y))
            }
            AffineOp::Sub(x, y) => {
                let x = self.index_range(x, depth)?;
                let y = self.index_range(y, depth)?;
                Some(self.combine(BinaryOp::Sub, x, IndexRange { low: y.high, high: y.low, ..y }))
            }
            AffineOp::Mul(x, y) => {
                let x = self.index_range(x, depth)?;
                let y = self.index_range(y, depth)?;
                let (x, factor) =
                    [(x, y), (y, x)].into_iter().find(|(_, range)| range.slope == zero && range.low == range.high)?;
                let [slope, a, b] = [x.slope, x.low, x.high].map(|x| self.checked_binary(BinaryOp::Mul, x, factor.low));
                let [low, high] = [CompareOp::Lt, CompareOp::Gt].map(|op| self.out.pick(op, a, b));
                Some(IndexRange { slope, low, high })
            }
            AffineOp::Neg(_) => None,
        }
    }

    fn combine(&mut self, op: BinaryOp, x: IndexRange, y: IndexRange) -> IndexRange {
        let pairs = [(x.slope, y.slope), (x.low, y.low), (x.high, y.high)];
        let [slope, low, high] = pairs.map(|(x, y)| self.checked_binary(op, x, y));
        IndexRange { slope, low, high }
    }

    /// The range of the counter of an inner loop around the access. Its start and stop must have the same slope.
    fn inner_counter(&mut self, value: Value, depth: u32) -> Option<IndexRange> {
        let function = &*self.out.function;
        let site = self.site;
        let around = self.loops.iter().find(|body| function[body.header].params.contains(&value))?;
        let counted = CountedLoop::recognise(function, around)
            .filter(|inner| function[around.header].params[inner.counter] == value)?;
        let least = self
            .operands(counted.stop, &Op::Select)
            .filter(|&[test, yes, no]| self.operands(test, &Op::Compare(CompareOp::Lt)) == Some([yes, no]));
        let start = self
            .index_range(counted.start, depth)
            .filter(|_| site != around.header && around.blocks.contains(&site))?;
        // If the bound is a `min`, each of its operands is a bound too.
        let mut bounds = std::iter::once(counted.stop).chain(least.into_iter().flat_map(|[_, yes, no]| [yes, no]));
        let stop = bounds.find_map(|stop| self.index_range(stop, depth).filter(|stop| stop.slope == start.slope))?;
        let one = self.out.int(1);
        Some(IndexRange { high: self.checked_binary(BinaryOp::Sub, stop.high, one), ..start })
    }

    /// Emits an operation, and clears `fits` if it overflows.
    fn checked_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let result = self.out.binary(op, x, y);
        if result != x && result != y {
            let wraps = self.out.test(Op::Overflows(op), &[x, y]);
            let fits = self.out.not(wraps);
            self.fits = self.out.binary(BinaryOp::And, self.fits, fits);
        }
        result
    }
}
