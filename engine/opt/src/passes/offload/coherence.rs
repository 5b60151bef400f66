//! Makes host code synchronise an array with the device before accessing its elements, since a kernel may have changed
//! them.
//!
//! A loop that launches nothing synchronises the whole array once, beforehand. Any other access synchronises its one
//! element. If the addresses are unknown, as in a call to the runtime, all arrays are copied back.

use indexmap::IndexMap;
use jitpad_ir::{
    ArrayType, Attr, Block, Callee, Cfg, CodeKind, DeviceWork, Diagnostic, Dominators, Function, FunctionId, Inst,
    InstBuilder, Loop, Loops, Op, Scalar, Service, Terminator, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewriter::{Rewriter, rewrite};
use crate::analysis::may_write::may_hold_elements;
use crate::context::PassContext;
use crate::transform::add_preheader;

/// The request to the session that has to precede an instruction.
#[derive(Clone, Copy)]
enum SyncRequest {
    Element {
        writes: bool,
    },
    AllArrays,
    /// The instruction calls a library function that launches kernels, which are to be attributed to this line.
    LaunchSite,
}

/// The array or object that an address was computed from, or else the earliest address that is known.
pub fn base_of(function: &Function, mut address: Value) -> Value {
    while let Some(inst) = function.as_inst(address).filter(|_| function.ty(address) == Scalar::Ptr.into()) {
        match inst.op {
            Op::Offset | Op::Element | Op::Reinterpret => address = inst.args[0],
            Op::Field(ArrayType::DATA) if function.ty(inst.args[0]).array().is_some() => address = inst.args[0],
            _ => break,
        }
    }
    address
}

/// Inserts the requests, and returns whether there were any.
pub fn insert(function: &mut Function, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let mut analysis = SyncAnalysis { context, launchers: FxHashMap::default() };
    let mut syncs: FxHashMap<Value, SyncRequest> =
        function.insts().filter_map(|inst| Some((inst, analysis.sync_for(function, &function[inst])?))).collect();
    if syncs.is_empty() {
        return Ok(false);
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let without_launches: Vec<&Loop> = loops.iter().filter(|body| !analysis.launches_in(function, body)).collect();
    let hoisted: Vec<_> =
        without_launches.into_iter().map(|body| (body, take_arrays(function, body, &mut syncs))).collect();
    for (body, arrays) in hoisted.into_iter().filter(|(_, arrays)| !arrays.is_empty()) {
        let outside: Vec<Block> =
            function.layout.iter().copied().filter(|block| !body.latches.contains(block)).collect();
        let (preheader, entering) = add_preheader(function, &outside, body.header);
        let mut rewriter = Rewriter::new(InstBuilder::new(function, preheader), context);
        for (array, writes) in arrays {
            rewriter.request(if writes { "write_all" } else { "read_all" }, &[array]);
        }
        rewriter.out.end(Terminator::jump(body.header, &entering));
    }
    let emit_sync = |rewriter: &mut Rewriter<'_>, value: Value| {
        match syncs[&value] {
            SyncRequest::AllArrays => rewriter.request("settle", &[]),
            SyncRequest::LaunchSite => rewriter.set_launch_site(rewriter.frames()),
            SyncRequest::Element { writes } => {
                let Inst { op, args, .. } = rewriter.out.function[value].clone();
                let offset = if let Op::Load { offset, .. } | Op::Store { offset, .. } = op { offset } else { 0 };
                let size = rewriter.out.ty(args.get(1).copied().unwrap_or(value)).layout().size;
                let [offset, size] = [offset, size].map(|bytes| rewriter.out.int(bytes.into()));
                let address = rewriter.out.offset(args[0], offset);
                rewriter.request(if writes { "write" } else { "read" }, &[address, size]);
            }
        }
        rewriter.out.place(value);
        Ok(())
    };
    rewrite(function, context, |_, inst| syncs.contains_key(&inst), emit_sync)?;
    Ok(true)
}

/// Removes from `syncs` a loop's accesses to arrays that are defined before the loop. Returns those arrays, each with
/// whether the loop writes it.
fn take_arrays(function: &Function, body: &Loop, syncs: &mut FxHashMap<Value, SyncRequest>) -> IndexMap<Value, bool> {
    let blocks = || function.layout.iter().filter(|block| body.blocks.contains(block)).map(|&block| &function[block]);
    let inside: FxHashSet<Value> =
        blocks().flat_map(|block| block.params.iter().chain(&block.insts)).copied().collect();
    let mut arrays = IndexMap::<Value, bool>::new();
    for &inst in blocks().flat_map(|block| &block.insts) {
        let Some(&SyncRequest::Element { writes }) = syncs.get(&inst) else { continue };
        let element = function.as_inst(function[inst].args[0]).filter(|address| address.op == Op::Element);
        let array = element.map(|element| element.args[0]);
        if let Some(array) = array.filter(|array| function.ty(*array).array().is_some() && !inside.contains(array)) {
            *arrays.entry(array).or_default() |= writes;
            syncs.remove(&inst);
        }
    }
    arrays
}

/// Decides which instructions need a [`SyncRequest`]. `launchers` caches whether each callee may launch a kernel.
struct SyncAnalysis<'a> {
    context: &'a dyn PassContext,
    launchers: FxHashMap<FunctionId, bool>,
}

impl SyncAnalysis<'_> {
    fn sync_for(&mut self, function: &Function, inst: &Inst) -> Option<SyncRequest> {
        let has_address = |&arg: &Value| holds_host_address(function.ty(arg));
        match inst.op {
            Op::Load { region, .. } | Op::Store { region, .. } if !may_hold_elements(region) => None,
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(_) => {
                let base = function.as_inst(base_of(function, inst.args[0]));
                let is_on_stack = base.is_some_and(|base| matches!(base.op, Op::Reserve { .. }));
                (!is_on_stack).then_some(SyncRequest::Element { writes: !matches!(inst.op, Op::Load { .. }) })
            }
            Op::Call(Callee::Function(callee, _)) => {
                let compiled = self.context.function(callee);
                if !compiled.is_staged {
                    Some(SyncRequest::AllArrays)
                } else if compiled.kind == CodeKind::User || compiled.attrs.contains(Attr::OffloadSupport) {
                    None
                } else {
                    self.launches(callee).then_some(SyncRequest::LaunchSite)
                }
            }
            // These routines read only addresses and strides, not elements.
            Op::Call(Callee::Routine(name)) if name == "are_independent" || name == "follow_strides" => None,
            Op::Call(Callee::Routine(_)) => inst.args.iter().any(has_address).then_some(SyncRequest::AllArrays),
            Op::Request(index) => match self.context.service(index) {
                Service::Named(name) if name.starts_with("device.memory.") => Some(SyncRequest::AllArrays),
                // A launch copies the arrays that it needs by itself.
                _ => None,
            },
            _ => None,
        }
    }

    fn launches_in(&mut self, function: &Function, body: &Loop) -> bool {
        body.blocks.iter().flat_map(|&block| &function[block].insts).any(|&inst| match function[inst].op {
            Op::Call(Callee::Function(callee, _)) => self.launches(callee),
            Op::Request(_) => true,
            _ => false,
        })
    }

    /// Whether a function, or any function that it calls, may launch a kernel.
    fn launches(&mut self, callee: FunctionId) -> bool {
        let context = self.context;
        *self.launchers.entry(callee).or_insert_with(|| {
            let mut pending = vec![callee];
            let mut seen = FxHashSet::default();
            while let Some(id) = pending.pop() {
                let Some(function) = context.lookup(id).filter(|_| seen.insert(id)) else { continue };
                if function.work != DeviceWork::Serial {
                    return true;
                }
                pending.extend(function.callees);
            }
            false
        })
    }
}

fn holds_host_address(ty: Type) -> bool {
    ty.layout().scalars().any(|scalar| scalar == Scalar::Ptr)
}
