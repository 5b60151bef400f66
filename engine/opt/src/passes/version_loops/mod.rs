//! Loop versioning: removes the checks from counted innermost loops, so that checked code vectorises like unchecked.
//!
//! An index that is affine in the counter is in range throughout if it is in range in the first and last iterations, so
//! those two are tested before the loop. If all tests pass, a copy without the checks runs. Otherwise the original
//! runs, and if it fails, it does so after exactly the stores that Python would have made.

mod copy;
mod peeling;
mod plan;
mod speculation;
mod sums;
mod undo;

use jitpad_ir::{
    BinaryOp, Block, Cfg, CompareOp, Diagnostic, Dominators, Edge, Function, InstBuilder, Loop, Loops, Op, Terminator,
    Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

use copy::{Trips, Version};
use peeling::Peeling;
pub(super) use plan::can_trap;
use plan::{Plan, Precondition, TRIP_COUNT_BITS};
pub(super) use speculation::max_trips;

use crate::analysis::counted::CountedLoop;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::add_preheader;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Dominators::ID, Loops::ID],
    after: &["generators"],
    ..PassInfo::new(
        "version-loops",
        "Gives a counted loop a copy without checks, for when they cannot fail",
        TYPED,
        Effect::ControlFlow,
    )
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // A device's loops are short, and are not vectorised.
    if context.is_on_device() {
        return Ok(false);
    }
    let cfg = analyses.get::<Cfg>(function);
    let dominators = analyses.get::<Dominators>(function);
    let loops = analyses.get::<Loops>(function);
    let mut changed = false;
    for body in loops.iter() {
        changed |= version(function, &cfg, &dominators, body).is_some();
    }
    function.apply_replacements();
    Ok(changed)
}

/// Loops with at most this many iterations are left to unrolling. Loops with more than `MAX_INSTRUCTIONS` would cost
/// too much to compile twice.
const MIN_TRIPS: i64 = 8;
const MAX_INSTRUCTIONS: usize = 600;

/// Why a loop is not versioned.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Obstacle {
    #[strum(to_string = "it has an inner loop")]
    Outer,
    #[strum(to_string = "it has no fixed count")]
    NotCounted,
    #[strum(to_string = "it has only a few iterations")]
    Short,
    #[strum(to_string = "it can be left early")]
    SideExit,
    /// Next to a call, the cost of the checks is negligible.
    #[strum(to_string = "each iteration makes a call")]
    Slow,
    #[strum(to_string = "it is too large to compile twice")]
    Large,
}

pub fn obstacle_to_versioning(function: &Function, dominators: &Dominators, body: &Loop) -> Option<Obstacle> {
    examine(function, dominators, body).err()
}

/// Checks that a loop has the right form and size to be versioned.
fn examine(function: &Function, dominators: &Dominators, body: &Loop) -> Result<CountedLoop, Obstacle> {
    let require = |holds: bool, obstacle| if holds { Ok(()) } else { Err(obstacle) };
    require(body.is_innermost, Obstacle::Outer)?;
    let counted = CountedLoop::recognise(function, body).ok_or(Obstacle::NotCounted)?;
    require(!body.has_side_exit(function), Obstacle::SideExit)?;
    require(!counted.is_within(function, MIN_TRIPS), Obstacle::Short)?;
    let blocks = Vec::from_iter(body.blocks.iter().copied());
    let mut always = blocks.iter().filter(|&&block| dominators.dominates(block, counted.latch));
    require(!always.any(|&block| function[block].insts.iter().any(|&inst| function[inst].is_slow())), Obstacle::Slow)?;
    require(function.size_of(&blocks) <= MAX_INSTRUCTIONS, Obstacle::Large)?;
    Ok(counted)
}

/// Versions the loop that contains a block, for a pass that has just made it.
pub(super) fn version_loop_at(function: &mut Function, block: Block) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    if let Some(body) = loops.iter().find(|body| body.is_innermost && body.blocks.contains(&block)) {
        version(function, &cfg, &dominators, body);
    }
    function.apply_replacements();
}

/// Versions one loop. Returns `None` if it is left unchanged.
fn version(function: &mut Function, cfg: &Cfg, dominators: &Dominators, body: &Loop) -> Option<()> {
    let counted = examine(function, dominators, body).ok()?;
    let blocks = body.in_order(cfg);
    let always_runs = |block| dominators.dominates(block, counted.latch);
    let counter = function[body.header].params[counted.counter];
    let induction_variables = counted.induction_variables(function, body.header);
    let peeling = Peeling::find(function, &counted, &blocks);
    let plan = Plan::new(function, &blocks, counter, &induction_variables, peeling, always_runs);
    let version = Version::new(function, plan, always_runs)?;
    let plan = &version.plan;

    let entry = match plan.peeling.start {
        0 => counted.entry,
        start => copy::peel_first_iterations(function, &counted, &blocks, start),
    };
    let (preheader, carried) = add_preheader(function, &[entry], body.header);
    for &block in &blocks {
        let (moved, kept): (Vec<Value>, _) = function[block].insts.iter().partition(|inst| plan.moved.contains(inst));
        function[block].insts = kept;
        function[preheader].insts.extend(moved);
    }
    let edge = |block| Edge { block, args: carried[..].into() };
    let mut out = InstBuilder::new(function, preheader);
    let stop = plan.peeling.stops.iter().fold(counted.stop, |stop, bound| {
        let offset = out.int(bound.offset);
        let bound = bound.base.map_or(offset, |base| out.binary(BinaryOp::Add, offset, base));
        out.pick(CompareOp::Lt, bound, stop)
    });
    let one = out.int(1);
    let first = carried[counted.counter];
    let last = out.binary(BinaryOp::Sub, stop, one);
    let span = out.binary(BinaryOp::Sub, last, first);
    let entering = out.function[body.header].params.iter().copied().zip(carried.iter().copied());
    let mut ends = [entering.collect(), FxHashMap::from_iter([(counter, last)])];
    for (param, gain) in induction_variables {
        let gain = out.int(gain as i64);
        let gained = out.binary(BinaryOp::Mul, span, gain);
        let start = ends[0][&param];
        let gained = out.cast(gained, out.ty(param));
        ends[1].insert(param, out.binary(BinaryOp::Add, start, gained));
    }
    let is_safe = out.compare(CompareOp::Lt, first, stop);
    let mut emitter = PreconditionEmitter { out, plan, known: FxHashMap::default(), ends, is_safe };
    let most = emitter.out.int(1 << TRIP_COUNT_BITS);
    let is_short = emitter.out.is_below(span, most);
    emitter.require(is_short);
    for &precondition in &plan.preconditions {
        emitter.establish(precondition, edge(body.header));
    }
    for &value in &plan.invariant {
        emitter.evaluate(value, 0);
    }

    emitter.branch_unless_safe(edge(body.header));
    if let Some(speculation) = &version.speculation {
        for holds in speculation.tests(&mut emitter.out, &emitter.known, &carried, span) {
            emitter.require(holds);
        }
        emitter.branch_unless_safe(edge(body.header));
    }
    copy::unchecked(
        emitter.out,
        &version,
        &blocks,
        emitter.known,
        &carried,
        Trips { counter: counted.counter, stop, span },
    );
    let test = function[body.header].terminator.subject().expect("it is counted");
    function[test].flags.cold = true;
    Some(())
}

/// Emits the tests of a [`Plan`]'s preconditions, before the loop.
struct PreconditionEmitter<'a> {
    out: InstBuilder<'a>,
    plan: &'a Plan,
    /// Replacements for the loop's values that hold in every iteration of the copy. `ends` has their values in its
    /// first and last iterations.
    known: FxHashMap<Value, Value>,
    ends: [FxHashMap<Value, Value>; 2],
    /// A boolean that is true if every test since the last branch has passed.
    is_safe: Value,
}

impl PreconditionEmitter<'_> {
    fn require(&mut self, holds: Value) {
        self.is_safe = self.out.binary(BinaryOp::And, self.is_safe, holds);
    }

    /// Branches to `otherwise` unless every test so far has passed.
    fn branch_unless_safe(&mut self, otherwise: Edge) {
        if self.out.function.as_integer(self.is_safe) != Some(1) {
            let next: Block = self.out.function.add_block();
            self.out.end(Terminator::Branch(self.is_safe, [next.into(), otherwise]));
            self.out.block = next;
            self.is_safe = self.out.bool(true);
        }
    }

    /// A value in the first and last iterations, or just once if it is invariant.
    fn ends_of(&mut self, value: Value) -> Vec<Value> {
        (0..if self.plan.is_invariant(value) { 1 } else { 2 }).map(|end| self.evaluate(value, end)).collect()
    }

    fn establish(&mut self, precondition: Precondition, otherwise: Edge) {
        match precondition {
            Precondition::Outcome(test, outcome) => {
                for holds in self.ends_of(test) {
                    let agrees = if outcome { holds } else { self.out.not(holds) };
                    self.require(agrees);
                }
                self.known.insert(test, self.out.bool(outcome));
            }
            Precondition::Small(value, bits) => {
                for end in self.ends_of(value) {
                    let half = self.out.like(end, 1 << bits);
                    let width = self.out.int(2 << bits);
                    let shifted = self.out.binary(BinaryOp::Add, end, half);
                    let is_small = self.out.is_below(shifted, width);
                    self.require(is_small);
                }
            }
            Precondition::Unwrapped(remainder) => {
                let [dividend, divisor] = [0, 1].map(|arg| self.out.function[remainder].args[arg]);
                for end in 0..2 {
                    let dividend = self.evaluate(dividend, end);
                    let divisor = self.evaluate(divisor, end);
                    let is_natural = self.out.compare_to(CompareOp::Ge, dividend, 0);
                    let is_less = self.out.compare(CompareOp::Lt, dividend, divisor);
                    self.require(is_natural);
                    self.require(is_less);
                    self.ends[end].insert(remainder, dividend);
                }
            }
            Precondition::Implied(test) => _ = self.known.insert(test, self.out.bool(true)),
            Precondition::Reachable(value) => {
                self.branch_unless_safe(otherwise);
                self.evaluate(value, 0);
            }
        }
    }

    /// Computes one of the loop's values before the loop, for the first iteration (`end` 0) or the last (`end` 1).
    fn evaluate(&mut self, value: Value, end: usize) -> Value {
        if let Some(&result) = self.known.get(&value).or(self.ends[end].get(&value)) {
            return result;
        }
        if self.plan.is_available(value) {
            return value;
        }
        let mut inst = self.out.function[value].clone();
        for arg in &mut inst.args {
            *arg = self.evaluate(*arg, end);
        }
        // A `step` is known not to wrap only at its original position.
        if inst.op == Op::Binary(BinaryOp::Step) {
            inst.op = Op::Binary(BinaryOp::Add);
        }
        let result = self.out.push(inst, self.out.ty(value));
        if self.plan.is_invariant(value) { &mut self.known } else { &mut self.ends[end] }.insert(value, result);
        result
    }
}
