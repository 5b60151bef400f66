//! On-stack replacement, which lets a running function move to better code.
//!
//! The quick tier compiles a copy of a lowered function in which each interrupt poll first tests a flag that a timer
//! sets. When it is set, the function stores its live values and tells the session where it is. This both finds hot
//! code and lets it change tier: the session may respond by running a *continuation*, which is the same function
//! entered at that poll. Reference counts need no adjustment, since both versions come from one lowered IR.

use jitpad_abi::Tick;
use jitpad_ir::{
    Block, Callee, Cfg, CompareOp, Constant, Dominators, Flags, Function, FunctionId, InstBuilder, Loops, Op, Region,
    Scalar, Space, Terminator, Value,
};

use crate::analysis::liveness::live_in;
use crate::passes::simplify_cfg::remove_trivial_params;
use crate::transform::pass_as_params;

/// A lowered function that is prepared for on-stack replacement: each poll starts its own block.
pub struct Tierable {
    function: Function,
    points: Vec<PollPoint>,
}

/// A poll at which the function can report to the session.
struct PollPoint {
    /// The block that jumps to `poll`, which is the block that starts with the poll.
    before: Block,
    poll: Block,
    /// The values that a continuation needs, or `None` for a poll outside any loop. Such a poll belongs to a recursive
    /// function, which can change tier at its next call instead.
    live: Option<Vec<Value>>,
}

/// The offset in the frame of the live value at `index`. The runtime counts the call's ticks in the first word.
fn offset_of(index: usize) -> u32 {
    8 * (1 + index as u32)
}

impl Tierable {
    /// Returns `None` for a function that never polls, and so cannot run long by itself.
    pub fn new(lowered: &Function) -> Option<Tierable> {
        let is_poll =
            |function: &Function, inst: Value| matches!(function[inst].op, Op::Load { region: Region::Volatile, .. });
        lowered.insts().find(|&inst| is_poll(lowered, inst))?;
        let mut function = lowered.clone();
        function.layout = Cfg::new(&function).order().to_vec();
        let mut polls = Vec::new();
        for before in function.layout.clone() {
            if let Some(at) = function[before].insts.iter().position(|&inst| is_poll(&function, inst)) {
                let poll = function.split_block(before, at);
                function[before].terminator = Terminator::jump(poll, &[]);
                polls.push((before, poll));
            }
        }
        let cfg = Cfg::new(&function);
        let live = live_in(&function, &cfg, |_| true);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let point = |(before, poll)| {
            let is_in_loop = loops.iter().any(|body| body.blocks.contains(&poll));
            PollPoint { before, poll, live: is_in_loop.then(|| live[poll].iter().copied().collect()) }
        };
        Some(Tierable { points: polls.into_iter().map(point).collect(), function })
    }

    pub fn has_continuation(&self, point: usize) -> bool {
        self.points[point].live.is_some()
    }

    /// The function for the quick tier. `flag` is the address of the timer's byte.
    pub fn instrumented(&self, id: FunctionId, flag: usize) -> Function {
        let mut function = self.function.clone();
        let entry = function.entry();
        let context = function.params()[0];
        let words = self.points.iter().flat_map(|point| &point.live).map(Vec::len).max().unwrap_or(0);
        let rest = std::mem::take(&mut function[entry].insts);
        let mut out = InstBuilder::new(&mut function, entry);
        let frame = out.emit(Op::Reserve { space: Space::Stack, bytes: offset_of(words) }, &[], Scalar::Ptr);
        let zero = out.int(0);
        out.store(frame, 0, Region::Any, zero);
        out.function[entry].insts.extend(rest);

        for (index, point) in self.points.iter().enumerate() {
            let tick = out.function.add_block();
            let flag = out.constant(Constant::integer(Scalar::Ptr.into(), flag as i128));
            out.block = point.before;
            let is_set = out.load(flag, 0, Region::Volatile, Scalar::Bool);
            out.end(Terminator::Branch(is_set, [tick.into(), point.poll.into()]));

            out.block = tick;
            for (at, &value) in point.live.iter().flatten().enumerate() {
                out.store(frame, offset_of(at), Region::Any, value);
            }
            let args = [context, out.int(id.as_u32().into()), out.int(index as i64), frame];
            let answer = out.call(Callee::Routine("tick".into()), &args, Flags::default(), Scalar::U8);
            let stays = out.compare_to(CompareOp::Eq, answer, Tick::Stay as i128);
            let done = out.function.add_block();
            out.end(Terminator::Branch(stays, [point.poll.into(), done.into()]));
            out.block = done;
            let succeeded = out.compare_to(CompareOp::Eq, answer, Tick::Succeeded as i128);
            out.end(Terminator::Return(succeeded));
            out.function[tick].cold = true;
            out.function[done].cold = true;
        }
        function
    }

    /// The function that continues from one of the polls. Its only parameter is the address of the frame.
    pub fn continuation(&self, point: usize) -> Function {
        let mut function = self.function.clone();
        let PollPoint { poll, live, .. } = &self.points[point];
        let handed = live.as_ref().expect("the poll is in a loop");
        let cfg = Cfg::new(&function);
        let live = live_in(&function, &cfg, |value| handed.contains(&value));
        for &block in &cfg.order()[1..] {
            pass_as_params(&mut function, block, &|block| live[block].iter().copied());
        }

        let entry = function.add_block();
        let frame = function.add_param(entry, Scalar::Ptr.into());
        let mut out = InstBuilder::new(&mut function, entry);
        let load = |(at, &value): (usize, &Value)| out.load(frame, offset_of(at), Region::Any, out.ty(value));
        let args: Vec<Value> = handed.iter().enumerate().map(load).collect();
        out.end(Terminator::jump(*poll, &args));
        function.layout = vec![entry];
        function.layout = Cfg::new(&function).order().to_vec();
        // Most of the new parameters only ever get one value. Removing them here is faster than leaving it to LLVM.
        while remove_trivial_params(&mut function) {}
        function
    }
}
