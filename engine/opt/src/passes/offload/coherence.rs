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
enum Need {
    Element {
        writes: bool,
    },
    Everything,
    /// The instruction calls a library function that launches kernels, which are to be attributed to this line.
    Name,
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
    let mut survey = Survey { context, launchers: FxHashMap::default() };
    let mut needs: FxHashMap<Value, Need> =
        function.insts().filter_map(|inst| Some((inst, survey.need(function, &function[inst])?))).collect();
    if needs.is_empty() {
        return Ok(false);
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let quiet: Vec<&Loop> = loops.iter().filter(|body| !survey.launches_in(function, body)).collect();
    let hoisted: Vec<_> = quiet.into_iter().map(|body| (body, take_arrays(function, body, &mut needs))).collect();
    for (body, arrays) in hoisted.into_iter().filter(|(_, arrays)| !arrays.is_empty()) {
        let outside: Vec<Block> = function.layout.iter().copied().filter(|it| !body.latches.contains(it)).collect();
        let (preheader, entering) = add_preheader(function, &outside, body.header);
        let mut rewriter = Rewriter::new(InstBuilder::new(function, preheader), context);
        for (array, writes) in arrays {
            rewriter.request(if writes { "write_all" } else { "read_all" }, &[array]);
        }
        rewriter.out.end(Terminator::jump(body.header, &entering));
    }
    let ask = |this: &mut Rewriter<'_>, value: Value| {
        match needs[&value] {
            Need::Everything => this.request("settle", &[]),
            Need::Name => this.name_part(this.frames()),
            Need::Element { writes } => {
                let Inst { op, args, .. } = this.out.function[value].clone();
                let offset = if let Op::Load { offset, .. } | Op::Store { offset, .. } = op { offset } else { 0 };
                let size = this.out.ty(args.get(1).copied().unwrap_or(value)).layout().size;
                let [offset, size] = [offset, size].map(|bytes| this.out.int(bytes.into()));
                let address = this.out.offset(args[0], offset);
                this.request(if writes { "write" } else { "read" }, &[address, size]);
            }
        }
        this.out.place(value);
        Ok(())
    };
    rewrite(function, context, |_, inst| needs.contains_key(&inst), ask)?;
    Ok(true)
}

/// Removes from `syncs` a loop's accesses to arrays that are defined before the loop. Returns those arrays, each with
/// whether the loop writes it.
fn take_arrays(function: &Function, body: &Loop, needs: &mut FxHashMap<Value, Need>) -> IndexMap<Value, bool> {
    let blocks = || function.layout.iter().filter(|block| body.blocks.contains(block)).map(|&block| &function[block]);
    let inside: FxHashSet<Value> = blocks().flat_map(|it| it.params.iter().chain(&it.insts)).copied().collect();
    let mut arrays = IndexMap::<Value, bool>::new();
    for &inst in blocks().flat_map(|block| &block.insts) {
        let Some(&Need::Element { writes }) = needs.get(&inst) else { continue };
        let element = function.as_inst(function[inst].args[0]).filter(|address| address.op == Op::Element);
        let array = element.map(|element| element.args[0]);
        if let Some(array) = array.filter(|array| function.ty(*array).array().is_some() && !inside.contains(array)) {
            *arrays.entry(array).or_default() |= writes;
            needs.remove(&inst);
        }
    }
    arrays
}

/// Decides which instructions need a [`SyncRequest`]. `launchers` caches whether each callee may launch a kernel.
struct Survey<'a> {
    context: &'a dyn PassContext,
    launchers: FxHashMap<FunctionId, bool>,
}

impl Survey<'_> {
    fn need(&mut self, function: &Function, inst: &Inst) -> Option<Need> {
        let has_address = |&arg: &Value| holds_host_address(function.ty(arg));
        match inst.op {
            Op::Load { region, .. } | Op::Store { region, .. } if !may_hold_elements(region) => None,
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(_) => {
                let base = function.as_inst(base_of(function, inst.args[0]));
                let is_on_stack = base.is_some_and(|base| matches!(base.op, Op::Reserve { .. }));
                (!is_on_stack).then_some(Need::Element { writes: !matches!(inst.op, Op::Load { .. }) })
            }
            Op::Call(Callee::Function(callee, _)) => {
                let compiled = self.context.function(callee);
                match compiled.is_staged {
                    false => Some(Need::Everything),
                    true if compiled.kind == CodeKind::User || compiled.attrs.contains(Attr::OffloadSupport) => None,
                    true => self.launches(callee).then_some(Need::Name),
                }
            }
            // These routines read only addresses and strides, not elements.
            Op::Call(Callee::Routine(name)) if name == "are_independent" || name == "follow_strides" => None,
            Op::Call(Callee::Routine(_)) => inst.args.iter().any(has_address).then_some(Need::Everything),
            Op::Request(index) => match self.context.service(index) {
                Service::Named(name) if name.starts_with("device.memory.") => Some(Need::Everything),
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
