//! One function, compiled for one combination of argument types and mode.

use std::rc::Rc;

use jitpad_frontend::Code;
use jitpad_infer::{Dependencies, Findings};
use jitpad_ir::{CodeKind, Diagnostic, Function, FunctionId, Key, Name, Role, Summary, SyntaxOp, Type};
use jitpad_opt::{FunctionInfo, Outlined, Overwrites, Remark};
use jitpad_pass::Report;

use crate::pipelines::PipelineId;

/// The IR of one specialisation at each stage, and what the compiler knows about it.
pub struct Specialisation {
    pub id: FunctionId,
    pub key: Key,
    pub signature: String,
    pub report: Report,
    /// The IR as each stage left it. The untyped IR is kept only for the user's functions.
    pub untyped: Option<Function>,
    pub typed: Option<Function>,
    /// The form that callers inline, if that is not `typed`.
    pub(crate) kept_for_inlining: Option<Function>,
    pub lowered: Option<Rc<Function>>,
    pub remarks: Vec<Remark>,
    /// Whether the function is host code for a device target, which launches its loops and array expressions as
    /// kernels.
    pub is_staged: bool,
    /// The function's purpose, if a pass created it.
    pub outlined: Option<Outlined>,
    /// The functions that passes have outlined from this one. They are invalidated with it.
    pub(crate) parts: Vec<FunctionId>,
    pub(crate) code: Rc<Code>,
    pub(crate) pipeline: PipelineId,
    pub(crate) dependencies: Dependencies,
    pub(crate) findings: Findings,
    /// The result type. During inference, this is the type that recursive calls are assumed to return.
    pub(crate) result: Type,
    pub(crate) may_raise: bool,
    /// See [`Summary::is_trivial`].
    pub(crate) is_trivial: bool,
    pub(crate) is_recursive: bool,
    pub(crate) is_optimised: bool,
    pub(crate) overwrites: Overwrites,
    /// The last epoch in which the dependencies were validated, or [`PERMANENT`].
    pub(crate) checked: u64,
    /// The number of garbage collections that had run when a caller last asked for this specialisation.
    pub(crate) last_used: u32,
}

/// The epoch of a library function with no dependencies that can change, as most are. It is never validated again.
pub(crate) const PERMANENT: u64 = u64::MAX;

impl Specialisation {
    /// The positions of the arguments that it should be specialised for by value.
    pub fn wanted_literals(&self) -> &[usize] {
        &self.findings.wanted_literals
    }

    pub fn name(&self) -> Name {
        self.code.name
    }

    pub fn result(&self) -> Type {
        self.result
    }

    pub fn parameter_names(&self) -> Vec<Name> {
        self.code.params.iter().map(|param| param.name).collect()
    }

    pub fn is_library(&self) -> bool {
        self.code.kind == CodeKind::Prelude
    }

    pub fn is_statement(&self) -> bool {
        self.code.kind == CodeKind::Statement && self.outlined.is_none()
    }

    /// Whether tables and dumps show this function. They show user functions, and top-level statements that have a
    /// loop.
    pub fn is_shown(&self) -> bool {
        let body = &self.code.body;
        match self.code.kind {
            _ if matches!(self.outlined, Some(Outlined::Entry)) => false,
            CodeKind::User => self.key.mode.options.role != Role::OverloadSelector && !self.code.is_thunk,
            CodeKind::Statement => body.insts().any(|inst| body[inst].applies(SyntaxOp::Poll)),
            CodeKind::Prelude => false,
        }
    }

    /// The reason why the function cannot be compiled for a device, if there is one.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.findings.refusal.as_ref()
    }

    pub(crate) fn is_permanent(&self) -> bool {
        self.checked == PERMANENT
    }

    pub(crate) fn summary(&self) -> Summary {
        Summary {
            id: self.id,
            name: self.name(),
            result: self.result,
            constant: self.findings.constant.clone(),
            may_raise: self.may_raise,
            is_trivial: self.is_trivial,
            work: self.findings.work,
            refusal: self.findings.refusal.clone(),
        }
    }

    pub(crate) fn info(&self) -> FunctionInfo<'_> {
        FunctionInfo {
            id: self.id,
            key: &self.key,
            signature: &self.signature,
            kind: self.code.kind,
            attrs: self.code.attrs,
            body: self.typed.as_ref(),
            inlined_body: self.kept_for_inlining.as_ref(),
            result: self.result,
            callees: &self.dependencies.callees,
            outlined: self.outlined.as_ref(),
            work: self.findings.work,
            is_generator: self.code.is_generator,
            is_recursive: self.is_recursive,
            is_optimised: self.is_optimised,
            overwrites: self.overwrites,
            is_staged: self.is_staged,
            is_permanent: self.is_permanent(),
            depends_on_place: self.findings.depends_on_place,
        }
    }
}
