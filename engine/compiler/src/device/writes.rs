//! Which of a kernel's arrays it may store to. Only those have to be copied back.

use jitpad_ir::{Callee, Def, Function, FunctionId, Op, Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Compiler, Program};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Writes {
    /// The positions of the parameters that are stored through, or kept where that cannot be seen.
    parameters: FxHashSet<usize>,
    /// Whether it stores through an address that it has loaded, such as that of a global array.
    pub elsewhere: bool,
}

/// The context and the address of the result.
const HIDDEN_PARAMETERS: usize = 2;

impl Writes {
    /// `leaf` counts the leaves of the kernel's own arguments.
    pub fn through_parameter(&self, leaf: usize) -> bool {
        self.parameters.contains(&(HIDDEN_PARAMETERS + leaf))
    }
}

impl Compiler {
    pub fn writes(&self, program: &Program) -> Writes {
        let mut known = FxHashMap::<FunctionId, Writes>::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &id in program.0.iter().rev() {
                let writes = find(self.specialisation(id).lowered.as_deref().expect("a program is lowered"), &known);
                has_changed |= known.insert(id, writes.clone()).as_ref() != Some(&writes);
            }
        }
        known.remove(&program.0[0]).unwrap_or_default()
    }
}

/// Follows each address that is stored through back to where it came from.
fn find(function: &Function, callees: &FxHashMap<FunctionId, Writes>) -> Writes {
    let mut writes = Writes::default();
    let mut pending = Vec::new();
    for inst in function.insts().map(|inst| &function[inst]) {
        match inst.op {
            Op::Call(Callee::Function(callee, _)) => {
                let Some(callee) = callees.get(&callee) else { continue };
                writes.elsewhere |= callee.elsewhere;
                pending.extend(callee.parameters.iter().map(|&at| inst.args[at]));
            }
            Op::Store { .. } | Op::Atomic(_) | Op::Call(_) => {
                pending.extend(inst.args.iter().filter(|&&arg| function.ty(arg) == Scalar::Ptr.into()));
            }
            _ => {}
        }
    }
    let mut incoming = FxHashMap::<Value, Vec<Value>>::default();
    for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
        let pairs = function[edge.block].params.iter().zip(&edge.args);
        for (&param, &arg) in pairs {
            incoming.entry(param).or_default().push(arg);
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match function.def(value) {
            _ if !seen.insert(value) => {}
            Def::Param => {
                writes.parameters.extend(function.params().iter().position(|&param| param == value));
                pending.extend(incoming.get(&value).into_iter().flatten());
            }
            Def::Inst(inst) => match inst.op {
                Op::Offset => pending.push(inst.args[0]),
                Op::Select => pending.extend(&inst.args[1..]),
                Op::Reserve { .. } => {}
                _ if inst.op.is_pure() => pending.extend(&inst.args),
                _ => writes.elsewhere = true,
            },
            _ => {}
        }
    }
    writes
}
