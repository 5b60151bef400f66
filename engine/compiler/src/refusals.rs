//! Lists every reason why a function cannot be compiled, for `:why`.

use jitpad_infer::{Globals, opaque_description};
use jitpad_ir::{CodeKind, Diagnostic, ErrorKind, FunctionId, GlobalId, Inst, Op, PyOp, SyntaxOp, TypeKind};

use crate::Compiler;

/// Every unsupported construct in an inferred function and in the user functions that it calls.
pub fn refusals(compiler: &mut Compiler, root: FunctionId) -> Vec<Diagnostic> {
    let mut refusals: Vec<Diagnostic> = Vec::new();
    for id in compiler.cache.reachable(root, |function| function.code.kind != CodeKind::Prelude) {
        for refusal in [compiler.cache[id].findings.refusals.clone(), hidden_refusals(compiler, id)].concat() {
            if refusals.iter().all(|known| known.trace != refusal.trace) {
                refusals.push(refusal);
            }
        }
    }
    refusals.sort_by_key(|refusal| refusal.trace.first().map(|span| (span.file, span.start)));
    refusals
}

/// Inference stops at an unsupported construct. This finds the unsupported syntax and opaque globals beyond it, from
/// the untyped IR.
fn hidden_refusals(compiler: &mut Compiler, id: FunctionId) -> Vec<Diagnostic> {
    let specialisation = &compiler.cache[id];
    if specialisation.findings.refusals.is_empty() {
        return Vec::new();
    }
    let code = specialisation.code.clone();
    let mut global = |module, name| compiler.present_type(GlobalId { module, name });
    let refusal = |inst| {
        let inst: &Inst = &code.body[inst];
        let is_opaque = |name, ty| Some(format!("{name} is {}, which cannot be compiled", opaque_description(ty)?));
        let message = match inst.op {
            Op::Apply(PyOp::Syntax(SyntaxOp::Unsupported)) => {
                code.body.as_constant(inst.args[0])?.as_text()?.to_string()
            }
            Op::GetName(name) => is_opaque(name, global(code.module, name))?,
            Op::Attribute(name) => {
                let Op::GetName(owner) = code.body.as_inst(inst.args[0])?.op else { return None };
                let TypeKind::Module(module) = *global(code.module, owner).kind() else { return None };
                is_opaque(format!("{module}.{name}").into(), global(module, name))?
            }
            _ => return None,
        };
        Some(Diagnostic::new(ErrorKind::UnsupportedError, message).at(inst.location.span))
    };
    code.body.insts().filter_map(refusal).collect()
}
