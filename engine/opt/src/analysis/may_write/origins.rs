//! Finds the memory that a piece of typed code and its callees read and write, and their other side effects.
//!
//! Each address is traced to its *origins*: the values from outside the code that it may point into. Memory that the
//! code allocates itself has no origins. The analysis is flow-insensitive.

use cranelift_entity::SecondaryMap;
use jitpad_abi::{Changes, Routine};
use jitpad_ir::{ArrayType, Block, Function, FunctionId, Op, Region, Space, Terminator, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

use super::instruction::{Write, writes_of};
use crate::context::Callees;

/// A set of origins, with one bit for each value from outside the code.
pub type Origins = u64;
/// The origin of the globals and everything that they point to.
pub const GLOBALS: Origins = 1 << 63;

/// The bit for the outside value with this index. All indices from 63 on share the last bit.
pub fn origin_bit(index: usize) -> Origins {
    1 << index.min(63)
}

/// A read or a write of memory by one instruction.
pub struct Access {
    pub inst: Value,
    /// The address or the array that is accessed, if the access is confined to it.
    pub place: Option<Value>,
    pub origins: Origins,
    pub writes: bool,
}

/// The side effects of some blocks, as found by [`MayWrite::trace`].
#[derive(Default)]
pub struct Effects {
    /// Every write to outside memory, and every read of an outside array.
    pub accesses: Vec<Access>,
    /// The first instruction that only the session's own thread may run, with a description of what it does.
    pub obstacle: Option<(Value, &'static str)>,
    origins: SecondaryMap<Value, Origins>,
    /// The origins of everything that has been stored in memory. Any load may return one of these.
    stored: Origins,
    has_grown: bool,
}

/// A function's effects, with its parameters as the origins.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct EffectSummary {
    pub reads: Origins,
    pub writes: Origins,
    pub obstacle: Option<&'static str>,
    stored: Origins,
    result: Origins,
}

/// Answers may-write queries, and remembers what it has found out about callees.
pub struct MayWrite<'c> {
    pub(super) callees: &'c dyn Callees,
    /// Whether each function that has been looked at may write the elements of an array.
    pub(super) element_writers: FxHashMap<FunctionId, bool>,
    summaries: FxHashMap<FunctionId, EffectSummary>,
    /// The functions that are being summarised, and whether a recursive call has used the provisional summary.
    open: FxHashMap<FunctionId, bool>,
}

/// Whether a value of this type can point to mutable memory.
pub fn can_point(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Scalar(scalar) => scalar.is_address(),
        TypeKind::Array(_) | TypeKind::Object { .. } | TypeKind::Instance(_) | TypeKind::Buffer(_) => true,
        TypeKind::TypeOf(_) => false,
        kind => kind.children().iter().copied().any(can_point),
    }
}

impl<'c> MayWrite<'c> {
    pub fn new(callees: &'c dyn Callees) -> MayWrite<'c> {
        MayWrite {
            callees,
            element_writers: FxHashMap::default(),
            summaries: FxHashMap::default(),
            open: FxHashMap::default(),
        }
    }

    /// Finds the effects of `blocks`. Bit `n` of the origins stands for `outside[n]`.
    pub fn trace(&mut self, function: &Function, blocks: &[Block], outside: &[Value]) -> Effects {
        let mut effects = Effects { has_grown: true, ..Effects::default() };
        let mut is_outside = SecondaryMap::<Value, bool>::new();
        for (index, &value) in outside.iter().enumerate().filter(|&(_, &value)| can_point(function.ty(value))) {
            is_outside[value] = true;
            effects.origins[value] = if index < 63 { origin_bit(index) } else { Origins::MAX };
        }
        while std::mem::take(&mut effects.has_grown) {
            effects.accesses.clear();
            for &block in blocks {
                for &inst in function[block].insts.iter().filter(|&&inst| !is_outside[inst]) {
                    let origins = self.inst(function, inst, &mut effects);
                    effects.add(inst, origins);
                }
                for edge in function[block].terminator.edges() {
                    let passed = edge.args.iter().zip(&function[edge.block].params);
                    for (&arg, &param) in passed {
                        effects.add(param, effects.origins[arg]);
                    }
                }
            }
        }
        effects
    }

    /// The effects of calling a function. For a recursive function, this iterates to a fixed point.
    pub fn summary(&mut self, id: FunctionId) -> EffectSummary {
        if let Some(&known) = self.summaries.get(&id) {
            self.open.entry(id).and_modify(|was_relied_on| *was_relied_on = true);
            return known;
        }
        let Some(body) = self.callees.body(id) else {
            return EffectSummary { obstacle: Some("calls the function that it is in"), ..EffectSummary::default() };
        };
        let mut assumed = EffectSummary::default();
        let before = self.summaries.clone();
        loop {
            self.summaries.insert(id, assumed);
            self.open.insert(id, false);
            let found = self.summarise(body);
            if self.open.remove(&id) == Some(false) || std::mem::replace(&mut assumed, found) == found {
                self.summaries.insert(id, found);
                return found;
            }
            self.summaries.clone_from(&before);
        }
    }

    fn summarise(&mut self, body: &Function) -> EffectSummary {
        let effects = self.trace(body, &body.layout, body.params());
        let mut summary = EffectSummary {
            obstacle: effects.obstacle.map(|(_, what)| what),
            stored: effects.stored,
            ..EffectSummary::default()
        };
        for access in &effects.accesses {
            *(if access.writes { &mut summary.writes } else { &mut summary.reads }) |= access.origins;
        }
        for &block in &body.layout {
            if let Terminator::Return(value) = body[block].terminator {
                summary.result |= effects.origins[value];
            }
        }
        summary
    }

    /// Records what an instruction does, and returns the origins of its result.
    fn inst(&mut self, function: &Function, value: Value, effects: &mut Effects) -> Origins {
        let inst = &function[value];
        let ty = function.ty(value);
        let args = &inst.args[..];
        let of = |effects: &Effects, index: usize| effects.origins[inst.args[index]];
        match inst.op {
            Op::Element | Op::Offset => of(effects, 0),
            Op::Make if ty.array().is_some() => of(effects, 0) | of(effects, ArrayType::DATA as usize),
            Op::Field(_) | Op::Compare(_) | Op::Holds(_) if !can_point(ty) => 0,
            _ if inst.is_pure() => args.iter().fold(0, |all, &arg| all | effects.origins[arg]),
            Op::Load { region, .. } => {
                if matches!(region, Region::Array | Region::Any | Region::Volatile) {
                    effects.touch(function, value, args[0], false);
                }
                let held = if region == Region::Global { GLOBALS } else { of(effects, 0) | effects.stored };
                if can_point(ty) { held } else { 0 }
            }
            _ => {
                for &operand in inst.elementwise().into_iter().flat_map(|(_, operands)| operands) {
                    effects.touch(function, value, operand, false);
                }
                writes_of(function, inst)
                    .into_iter()
                    .fold(0, |all, write| all | self.write(function, value, write, effects))
            }
        }
    }

    /// Records one write of an instruction, and returns the origins that it gives the instruction's result.
    fn write(&mut self, function: &Function, inst: Value, write: Write, effects: &mut Effects) -> Origins {
        let args = &function[inst].args;
        match write {
            Write::Memory { place, stored, .. } => {
                let stored = stored.map_or(0, |value| effects.origins[value]);
                // A value that is spilled for a routine is reachable only through its stack slot.
                if function
                    .as_inst(place)
                    .is_some_and(|slot| matches!(slot.op, Op::Reserve { space: Space::Stack, .. }))
                {
                    effects.add(place, stored);
                } else {
                    effects.touch(function, inst, place, true);
                    effects.store(stored);
                }
            }
            Write::Callee(callee) => return self.call(function, inst, callee, args, effects),
            Write::Step(step) => _ = self.call(function, inst, step, &[], effects),
            Write::Routine(name) => {
                let changes = Routine::find(&name).map_or(Changes::Session, |routine| routine.changes);
                if changes == Changes::Session {
                    effects.obstacle.get_or_insert((inst, "does input or output, or draws random numbers"));
                }
                let pointers = args.iter().filter(|&&arg| can_point(function.ty(arg)));
                let origins = pointers.fold(0, |all, &arg| all | effects.origins[arg] | effects.stored);
                effects.record(Access { inst, place: None, origins, writes: changes != Changes::Result });
                if can_point(function.ty(inst)) {
                    return origins;
                }
            }
            Write::Global(_) => _ = effects.obstacle.get_or_insert((inst, "assigns a global")),
            Write::Unknown => _ = effects.obstacle.get_or_insert((inst, "needs the session")),
        }
        0
    }

    /// Records the effects of a call from the callee's summary, and returns the origins of its result.
    fn call(
        &mut self,
        function: &Function,
        inst: Value,
        callee: FunctionId,
        args: &[Value],
        effects: &mut Effects,
    ) -> Origins {
        let summary = self.summary(callee);
        effects.obstacle = effects.obstacle.or(summary.obstacle.map(|what| (inst, what)));
        let among = |origins: Origins| {
            args.iter().enumerate().filter(move |&(index, _)| origins & origin_bit(index) != 0).map(|(_, &arg)| arg)
        };
        let reached = |effects: &Effects, arg: Value| match function.ty(arg).array() {
            Some(_) => effects.origins[arg],
            None if can_point(function.ty(arg)) => effects.origins[arg] | effects.stored,
            None => effects.origins[arg],
        };
        for (origins, writes) in [(summary.reads, false), (summary.writes, true)] {
            effects.record(Access { inst, place: None, origins: origins & GLOBALS, writes });
            for arg in among(origins) {
                let place = function.ty(arg).array().map(|_| arg);
                effects.record(Access { inst, place, origins: reached(effects, arg), writes });
            }
        }
        let [stored, result] = [summary.stored, summary.result]
            .map(|origins| among(origins).fold(origins & GLOBALS, |all, arg| all | reached(effects, arg)));
        effects.store(stored);
        result
    }
}

impl Effects {
    fn add(&mut self, value: Value, origins: Origins) {
        if origins & !self.origins[value] != 0 {
            self.origins[value] |= origins;
            self.has_grown = true;
        }
    }

    fn store(&mut self, origins: Origins) {
        self.has_grown |= origins & !self.stored != 0;
        self.stored |= origins;
    }

    /// Records an access to `place`, if that can point to memory.
    fn touch(&mut self, function: &Function, inst: Value, place: Value, writes: bool) {
        if can_point(function.ty(place)) {
            self.record(Access { inst, place: Some(place), origins: self.origins[place], writes });
        }
    }

    fn record(&mut self, access: Access) {
        if access.origins != 0 {
            self.accesses.push(access);
        }
    }
}
