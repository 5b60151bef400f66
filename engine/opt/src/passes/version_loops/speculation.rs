//! Runs a loop speculatively, past the checks that depend on its data.
//!
//! A check for a zero divisor, a domain error or an overflow keeps a loop from vectorising. So the loop's copy merely
//! records whether the checks passed. It keeps the elements that it accumulates in, called *cells*, in registers, and
//! logs what its other stores overwrite. If the checks passed, it stores the cells. If not, it undoes the logged stores,
//! and the original runs from the start.

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{
    BinaryOp, Block, Callee, CompareOp, ErrorKind, Function, Inst, InstBuilder, Loop, Op, Region, Scalar, Type,
    UnaryOp, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Plan, can_trap};
use super::sums::Sums;
use super::undo::{MAX_LOGGED_TRIPS, UndoLog};
use crate::transform::have_different_owners;

/// The most cells in a loop. Each pair of cells costs a test for aliasing.
const MAX_CELLS: usize = 6;
/// The most logged stores in a loop. Each takes 8 KiB of stack.
const MAX_LOGGED: usize = 4;

/// The most iterations that a loop should run at a time, if its copy may have to log its stores.
pub fn max_trips(function: &Function, body: &Loop) -> Option<i64> {
    let insts = || body.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let stores = insts().any(|inst| matches!(function[inst].op, Op::Store { .. }));
    let mut checks = insts().filter(|&inst| checks_data(function, &function[inst]));
    let varies = |check: Value| insts().any(|inst| inst == function[check].args[0]);
    (stores && checks.any(varies)).then_some(MAX_LOGGED_TRIPS)
}

/// The memory that a speculative copy of a loop accesses.
pub struct SpeculativeLoop {
    /// The loop-invariant addresses that the loop stores to, with the type that is stored at each.
    cells: IndexMap<Value, Type>,
    /// The other stores, in order.
    logged: Vec<Value>,
    /// The arrays in which the loop accesses elements other than the cells.
    others: IndexSet<Value>,
    sums: Sums,
}

impl SpeculativeLoop {
    /// Returns `None` unless the loop can and needs to run speculatively. `always_runs` says whether every iteration
    /// passes through a block.
    pub fn find(function: &Function, plan: &Plan, always_runs: impl Fn(Block) -> bool) -> Option<SpeculativeLoop> {
        if !plan.can_fail || plan.must_fail || may_test_undefined(function, plan, &plan.live_blocks) {
            return None;
        }
        let blocks = plan.live_blocks.iter().map(|&block| (&function[block].insts, always_runs(block)));
        let insts = blocks.flat_map(|(insts, always_runs)| insts.iter().map(move |&inst| (inst, always_runs)));
        let is_number = |value| function.ty(value).scalar().is_some_and(|scalar| !scalar.is_address());
        let element = |inst: &Inst| function.as_inst(inst.args[0]).filter(|address| address.op == Op::Element);
        let stores = insts.clone().map(|(inst, _)| &function[inst]).filter(|inst| matches!(inst.op, Op::Store { .. }));
        let cells = stores.filter(|store| plan.is_invariant(store.args[0]));
        let mut speculation = SpeculativeLoop {
            cells: cells.map(|store| (store.args[0], function.ty(store.args[1]))).collect(),
            logged: Vec::new(),
            others: IndexSet::new(),
            sums: Sums::find(function, &plan.live_blocks),
        };
        let (mut has_checks, mut has_data_checks) = (false, false);
        for (value, always_runs) in insts.filter(|&(value, _)| !plan.is_invariant(value)) {
            let inst = &function[value];
            let is_cell_access = |moved: Value| {
                let is_plain =
                    is_number(moved) && function.ty(moved).scalar() == speculation.cells[&inst.args[0]].scalar();
                let is_of_array = element(inst).is_some_and(|address| function.ty(address.args[0]).array().is_some());
                always_runs && is_plain && is_of_array
            };
            let is_allowed = match inst.op {
                Op::Guard(_) if plan.eliminates_check(inst.args[0]) => true,
                Op::Guard(_) => {
                    has_checks = true;
                    has_data_checks |= checks_data(function, inst);
                    checks_data(function, inst) || speculation.sums.terms.contains_key(&value)
                }
                Op::Store { offset, region } if speculation.cells.contains_key(&inst.args[0]) => {
                    offset == 0 && region == Region::Array && is_cell_access(inst.args[1])
                }
                Op::Load { offset, .. } if speculation.cells.contains_key(&inst.args[0]) => {
                    offset == 0 && is_cell_access(value)
                }
                // Values are meaningless after a check has failed, so no address may depend on them.
                Op::Load { region, offset } | Op::Store { region, offset }
                    if matches!(region, Region::Array | Region::Buffer) =>
                {
                    let (&container, indices) = element(inst)?.args.split_first()?;
                    speculation.others.extend((region == Region::Array).then_some(container));
                    if let Some(&stored) = inst.args.get(1) {
                        (always_runs && offset == 0 && is_number(stored)).then_some(())?;
                        speculation.logged.push(value);
                    }
                    plan.is_invariant(container) && indices.iter().all(|&index| plan.slope(index).is_some())
                }
                Op::Binary(BinaryOp::Div | BinaryOp::Rem) => !can_trap(function, value),
                Op::Call(Callee::Routine(_)) => {
                    inst.flags.pure && !inst.flags.raises && inst.args.iter().all(|&arg| is_float(function, arg))
                }
                Op::SetGlobal(_) => plan.last_only.contains(&value),
                ref op => op.is_pure() || *op == Op::KeepAlive,
            };
            if !is_allowed {
                return None;
            }
        }
        let SpeculativeLoop { cells, logged, others, .. } = &speculation;
        let are_disjoint = cells.keys().all(|&cell| !others.contains(&function[cell].args[0]));
        let are_arrays = cells.is_empty() || others.iter().all(|&array| function.ty(array).array().is_some());
        // Beside a division or a math function, logging costs little. It would double the time of a running total.
        let gains = if logged.is_empty() { has_checks } else { has_data_checks };
        let is_small = cells.len() <= MAX_CELLS && logged.len() <= MAX_LOGGED;
        (gains && is_small && are_disjoint && are_arrays).then_some(speculation)
    }

    /// Emits tests that no other access in the loop aliases a cell, that the logs have room, and those of
    /// [`Sums::tests`]. `known` has the loop's hoisted invariants.
    pub fn tests(
        &self,
        out: &mut InstBuilder<'_>,
        known: &FxHashMap<Value, Value>,
        entering: &[Value],
        span: Value,
    ) -> Vec<Value> {
        let known = |value: Value| known.get(&value).copied().unwrap_or(value);
        let mut tests = self.sums.tests(out, entering, span);
        if !self.logged.is_empty() {
            tests.push(out.compare_to(CompareOp::Lt, span, MAX_LOGGED_TRIPS.into()));
        }
        for (index, (&cell, ty)) in self.cells.iter().enumerate() {
            let array = out.function[cell].args[0];
            let mut other_arrays = self.others.clone();
            for &earlier in self.cells.keys().take(index) {
                if out.function[earlier].args[0] != array {
                    other_arrays.insert(out.function[earlier].args[0]);
                    continue;
                }
                let [here, there] = [cell, earlier].map(|cell| out.cast(known(cell), Scalar::I64));
                let gap = out.binary(BinaryOp::Sub, here, there);
                let distance = out.unary(UnaryOp::Abs, gap);
                tests.push(out.compare_to(CompareOp::Ge, distance, ty.layout().size.into()));
            }
            for other in other_arrays {
                tests.push(have_different_owners(out, [array, other].map(&known)));
            }
        }
        tests
    }

    /// Emits the copy's initial state: a flag that no check has failed, followed by the value of each cell.
    pub fn start(&self, out: &mut InstBuilder<'_>, known: &FxHashMap<Value, Value>) -> Vec<Value> {
        let mut state = vec![out.bool(true)];
        state
            .extend(self.addresses(known).zip(self.cells.values()).map(|(at, &ty)| out.load(at, 0, Region::Array, ty)));
        state
    }

    /// Emits an empty log for each logged store.
    pub fn logs(&self, out: &mut InstBuilder<'_>) -> Vec<UndoLog> {
        let log = |&store: &Value| {
            let Op::Store { region, .. } = out.function[store].op else { unreachable!("only stores are logged") };
            UndoLog::reserve(out, out.ty(out.function[store].args[1]), region)
        };
        self.logged.iter().map(log).collect()
    }

    /// Threads the state through the copy's blocks, replacing their checks and their accesses to cells, and logging
    /// their other stores. `trip` counts the iterations. Returns the state at the header, which is the first block.
    pub fn thread(
        &self,
        function: &mut Function,
        copies: &[Block],
        start: &[Value],
        (logs, trip): (&[UndoLog], Value),
        known: &FxHashMap<Value, Value>,
    ) -> Vec<Value> {
        let addresses: Vec<Value> = self.addresses(known).collect();
        let copy = |value: &Value| *known.get(value).unwrap_or(value);
        let terms: FxHashMap<Value, Value> =
            self.sums.terms.iter().map(|(check, term)| (copy(check), copy(term))).collect();
        let logs: FxHashMap<Value, &UndoLog> = self.logged.iter().map(copy).zip(logs).collect();
        let mut at_header = None;
        for &block in copies {
            let mut state: Vec<Value> =
                start.iter().map(|&value| function.add_param(block, function.ty(value))).collect();
            at_header.get_or_insert_with(|| state.clone());
            let (mut out, insts, mut terminator) = InstBuilder::rewriting(function, block);
            for value in insts {
                out.function.resolve_args(value);
                let Inst { op, args, .. } = out.function[value].clone();
                match (op, addresses.iter().position(|address| args.first() == Some(address))) {
                    (Op::Guard(_), _) => {
                        let term = terms.get(&value).map(|&term| out.function.resolve(term));
                        let holds = term.map_or(args[0], |term| self.sums.is_small(&mut out, term));
                        let holds = out.cast(holds, out.ty(state[0]));
                        state[0] = out.binary(BinaryOp::And, state[0], holds);
                    }
                    (Op::Store { .. }, Some(cell)) => state[1 + cell] = out.cast(args[1], self.cells[cell]),
                    (Op::Load { .. }, Some(cell)) => {
                        let held = out.cast(state[1 + cell], out.ty(value));
                        out.function.replace(value, held);
                    }
                    _ => {
                        if let Some(log) = logs.get(&value) {
                            log.record(&mut out, trip, args[0]);
                        }
                        out.place(value);
                    }
                }
            }
            let inner = terminator.edges_mut().iter_mut().filter(|edge| copies.contains(&edge.block));
            for edge in inner {
                edge.args.extend(state.iter().copied());
            }
            out.end(terminator);
        }
        at_header.expect("a loop has a header")
    }

    /// Stores the final values of the cells.
    pub fn commit(&self, out: &mut InstBuilder<'_>, state: &[Value], known: &FxHashMap<Value, Value>) {
        for (at, &value) in self.addresses(known).zip(&state[1..]) {
            out.store(at, 0, Region::Array, value);
        }
    }

    fn addresses(&self, known: &FxHashMap<Value, Value>) -> impl Iterator<Item = Value> {
        self.cells.keys().map(|cell| *known.get(cell).unwrap_or(cell))
    }
}

/// Whether a test may depend on a quotient whose check has failed. Under `fastmath`, LLVM may treat such a quotient as
/// undefined.
fn may_test_undefined(function: &Function, plan: &Plan, blocks: &[Block]) -> bool {
    let insts = || blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let params = blocks.iter().flat_map(|&block| function[block].params.iter().copied());
    let mut tainted: FxHashSet<Value> = params.filter(|&param| plan.slope(param).is_none()).collect();
    let container = |address| function.operands_of(address, &Op::Element).map(|args| args[0]);
    let stores = insts().map(|inst| &function[inst]).filter(|inst| matches!(inst.op, Op::Store { .. }));
    let stored: FxHashSet<_> = stores.map(|store| container(store.args[0])).collect();
    for value in insts().filter(|&value| !plan.is_invariant(value)) {
        let Inst { op, args, .. } = &function[value];
        let is_checked = matches!(op, Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Call(_));
        let may_be_stored =
            matches!(op, Op::Load { .. }) && (plan.is_invariant(args[0]) || stored.contains(&container(args[0])));
        if is_checked || may_be_stored || args.iter().any(|arg| tainted.contains(arg)) {
            tainted.insert(value);
        }
    }
    let guards = insts().filter(|&value| matches!(function[value].op, Op::Guard(_)));
    let mut tests = guards.chain(blocks.iter().filter_map(|&block| function[block].terminator.subject()));
    insts().any(|value| function[value].flags.fast) && tests.any(|test| tainted.contains(&test))
}

fn is_float(function: &Function, value: Value) -> bool {
    function.ty(value).scalar().is_some_and(Scalar::is_float)
}

/// Whether an instruction checks a divisor, or the domain or range of a float.
fn checks_data(function: &Function, inst: &Inst) -> bool {
    let Op::Guard(fault) = inst.op else { return false };
    fault.kind == ErrorKind::ZeroDivisionError || tests_floats(function, inst.args[0])
}

/// Whether a check compares floats, as a domain check does. Such a check cannot be what keeps an index in range.
fn tests_floats(function: &Function, test: Value) -> bool {
    function.as_inst(test).is_some_and(|inst| match inst.op {
        Op::Compare(_) => is_float(function, inst.args[0]),
        Op::Unary(UnaryOp::Not) | Op::Binary(BinaryOp::Or) => inst.args.iter().all(|&arg| tests_floats(function, arg)),
        _ => false,
    })
}
