//! Replaces loads of attributes by the values that were last stored or loaded there, and removes the instances that
//! are then never read. So a temporary such as the vector in `(a - b).length()` is never allocated.

use indexmap::IndexMap;
use jitpad_ir::{Block, Cfg, Constant, Diagnostic, Dominators, Function, Loops, Op, Region, Scalar, Terminator, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::dce::remove_dead_code;
use super::fold::simplify;
use super::simplify_cfg::simplify_fully;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo::new(
    "forward-attributes",
    "Keeps attributes in registers, and removes the instances that do not escape",
    TYPED,
    Effect::ControlFlow,
);

/// The most attributes that are tracked at once, which keeps the pass linear in the function's size.
const MAX_KNOWN: usize = 96;
/// Removing an instance may free those that it held, down to this depth.
const MAX_ROUNDS: usize = 3;

fn run(function: &mut Function, _: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    if !function.insts().any(|inst| attribute(function, inst).is_some()) {
        return Ok(false);
    }
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        if forward(function) {
            changed = true;
            simplify_fully(function);
            remove_dead_code(function);
        }
        if !remove_unread_instances(function) {
            break;
        }
        changed = true;
        simplify_fully(function);
    }
    Ok(changed)
}

/// An instance, and an offset in it.
type Place = (Value, u32);

/// The attribute that an instruction loads or stores. An instance of one of several classes is reached as a plain
/// `ref`.
fn attribute(function: &Function, inst: Value) -> Option<Place> {
    let (Op::Load { offset, region: Region::Field } | Op::Store { offset, region: Region::Field }) = function[inst].op
    else {
        return None;
    };
    let object = function[inst].args[0];
    (function.ty(object).instance().is_some() || function.ty(object) == Scalar::Ref.into()).then_some((object, offset))
}

/// Whether a value is an instance that the function allocates.
pub(super) fn is_new_instance(function: &Function, value: Value) -> bool {
    function.ty(value).instance().is_some()
        && function.as_inst(value).is_some_and(|it| matches!(it.op, Op::Allocate(_)))
}

/// The operands of an instruction, without the instance whose attribute it accesses.
fn escaping_operands(function: &Function, inst: Value) -> &[Value] {
    &function[inst].args[usize::from(attribute(function, inst).is_some())..]
}

/// What is known of attributes at some point.
#[derive(Clone, Default)]
struct Known {
    values: IndexMap<Place, Value, FxBuildHasher>,
    /// The new instances that nothing else can reach yet. Their attributes are zero unless `values` says otherwise.
    private: Vec<Value>,
}

impl Known {
    /// Forgets all but what is known of some of the private instances.
    fn keep_private(&mut self, keep: impl Fn(Value) -> bool) {
        self.private.retain(|&object| keep(object));
        self.values.retain(|(object, _), _| self.private.contains(object));
    }

    fn set(&mut self, place: Place, value: Value) {
        self.values.insert(place, value);
        if self.values.len() > MAX_KNOWN {
            let (&(oldest, _), _) = self.values.first().expect("there are many");
            self.private.retain(|&object| object != oldest);
            self.values.retain(|&(object, _), _| object != oldest);
        }
    }

    /// Accounts for an instruction, and returns the value that it loads if that is known.
    fn step(&mut self, function: &mut Function, inst: Value) -> Option<Value> {
        self.private.retain(|object| !escaping_operands(function, inst).contains(object));
        match (attribute(function, inst), &function[inst].op) {
            (Some(place), Op::Load { .. }) => {
                let ty = function.ty(inst);
                let known = match self.values.get(&place) {
                    None if self.private.contains(&place.0) => Some(zero(function, inst)),
                    known => known.copied().filter(|&value| function.ty(value) == ty),
                };
                self.set(place, known.unwrap_or(inst));
                return known;
            }
            (Some(place @ (object, offset)), _) => {
                let stored = function[inst].args[1];
                if !self.private.contains(&object) {
                    let end = |offset: u32, value: Value| offset + function.ty(value).layout().size;
                    self.values.retain(|&(other, at), &mut value| {
                        self.private.contains(&other) || end(at, value) <= offset || end(offset, stored) <= at
                    });
                }
                self.set(place, stored);
            }
            _ if is_new_instance(function, inst) => self.private.push(inst),
            (_, Op::Load { .. } | Op::Guard(_) | Op::Poll | Op::CheckStack | Op::Allocate(_) | Op::KeepAlive) => {}
            (_, Op::SetGlobal(_) | Op::Store { region: Region::Array | Region::Buffer | Region::Field, .. }) => {}
            _ if function[inst].is_pure() => {}
            _ => self.keep_private(|_| true),
        }
        None
    }
}

/// The value of the same type as `model` whose bits are all zero.
fn zero(function: &mut Function, model: Value) -> Value {
    let ty = function.ty(model);
    function.constant(Constant::zeroed(ty))
}

/// Replaces the loads whose values are known, and follows only the branches that may then be taken.
fn forward(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut arrivals = FxHashMap::from_iter([(function.entry(), vec![(function.entry(), Known::default())])]);
    let mut changed = false;
    for &block in cfg.order() {
        let Some(mut arriving) = arrivals.remove(&block) else {
            function[block].terminator = Terminator::Unreachable;
            continue;
        };
        if cfg.is_loop_header(block) {
            let body = loops.iter().find(|body| body.header == block).map(|body| touched_in(function, &body.blocks));
            for (_, known) in &mut arriving {
                known.keep_private(|object| body.as_ref().is_some_and(|touched| !touched.contains(&object)));
            }
        }
        let mut known = merge(function, block, arriving, !cfg.is_loop_header(block));
        for inst in function[block].insts.clone() {
            function.resolve_args(inst);
            if let Some(value) = simplify(function, inst).or_else(|| known.step(function, inst)) {
                function.replace(inst, value);
                changed = true;
            }
        }
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for operand in terminator.operands_mut() {
            *operand = function.resolve(*operand);
            known.private.retain(|object| object != operand);
        }
        if let Terminator::Branch(test, edges) = &terminator
            && let Some(truth) = function.as_integer(*test)
        {
            terminator = Terminator::Jump(edges[usize::from(truth == 0)].clone());
            changed = true;
        }
        for edge in terminator.edges() {
            arrivals.entry(edge.block).or_default().push((block, known.clone()));
        }
        function[block].terminator = terminator;
    }
    function.apply_replacements();
    changed
}

/// The values that some blocks store to or let escape.
fn touched_in(function: &Function, blocks: &FxHashSet<Block>) -> FxHashSet<Value> {
    let insts = blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
    let operands = insts.filter(|inst| !matches!(inst.op, Op::Load { .. })).flat_map(|inst| inst.args.iter().copied());
    let passed = blocks.iter().flat_map(|&block| function[block].terminator.operands());
    operands.chain(passed).map(|value| function.resolve(value)).collect()
}

/// What is known on all the edges into a block. With `may_add_params`, an attribute of a private instance that has
/// different values on them becomes a parameter.
fn merge(function: &mut Function, block: Block, mut arriving: Vec<(Block, Known)>, may_add_params: bool) -> Known {
    if arriving.len() == 1 {
        return arriving.swap_remove(0).1;
    }
    let mut merged = Known { private: arriving[0].1.private.clone(), ..Known::default() };
    merged.private.retain(|object| arriving.iter().all(|(_, known)| known.private.contains(object)));
    let places: IndexMap<Place, Value, FxBuildHasher> =
        arriving.iter().flat_map(|(_, known)| known.values.clone()).collect();
    // A block that branches here twice knows the same on both edges.
    arriving.dedup_by_key(|(from, _)| *from);
    for (place, model) in places {
        let is_private = merged.private.contains(&place.0);
        let values: Vec<Option<Value>> = arriving.iter().map(|(_, known)| known.values.get(&place).copied()).collect();
        let has_one_type = values.iter().flatten().all(|&value| function.ty(value) == function.ty(model));
        if values.iter().all(|&value| value == Some(model)) {
            merged.values.insert(place, model);
        } else if is_private && may_add_params && has_one_type {
            merged.values.insert(place, function.add_param(block, function.ty(model)));
            for (&(from, _), value) in arriving.iter().zip(values) {
                let value = value.unwrap_or_else(|| zero(function, model));
                for edge in function[from].terminator.edges_mut().iter_mut().filter(|edge| edge.block == block) {
                    edge.args.push(value);
                }
            }
        } else {
            merged.private.retain(|&object| object != place.0);
        }
    }
    merged
}

/// Removes the new instances that are only stored to.
fn remove_unread_instances(function: &mut Function) -> bool {
    let mut unread: FxHashSet<Value> = function.insts().filter(|&inst| is_new_instance(function, inst)).collect();
    let used = function.insts().flat_map(|inst| match function[inst].op {
        Op::Store { .. } => escaping_operands(function, inst),
        _ => &function[inst].args,
    });
    for value in used.copied().chain(function.layout.iter().flat_map(|&block| function[block].terminator.operands())) {
        unread.remove(&value);
    }
    for block in function.layout.clone() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|inst| !unread.contains(&attribute(function, *inst).map_or(*inst, |(object, _)| object)));
        function[block].insts = insts;
    }
    !unread.is_empty()
}
