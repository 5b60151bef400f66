//! What a pass may ask of the compiler.

use jitpad_ir::{
    Attrs, CodeKind, DeviceWork, Diagnostic, Function, FunctionId, Key, Location, Request, Service, SourceMap, Span,
    Summary, Type,
};

use crate::device::DeviceTables;
use crate::outlined::Outlined;
use crate::overwrites::Overwrites;
use crate::row_kernel::RowKernel;

/// What a pass may know about a specialisation: either the current function or a callee.
pub struct FunctionInfo<'a> {
    pub id: FunctionId,
    pub key: &'a Key,
    pub signature: &'a str,
    pub kind: CodeKind,
    pub attrs: Attrs,
    /// The typed IR. It is absent while the function is being inferred or optimised.
    pub body: Option<&'a Function>,
    /// What callers inline instead of `body`, if a pass has kept an earlier form.
    pub inlined_body: Option<&'a Function>,
    pub result: Type,
    pub callees: &'a [FunctionId],
    /// The function's purpose, if a pass created it.
    pub outlined: Option<&'a Outlined>,
    pub work: DeviceWork,
    /// Everything, until the typed passes have run.
    pub overwrites: Overwrites,
    pub is_generator: bool,
    pub is_recursive: bool,
    /// Whether the typed passes have run on `body`.
    pub is_optimised: bool,
    /// Whether the function is host code for a device target, which launches its loops and array expressions as
    /// kernels.
    pub is_staged: bool,
    /// Whether the function is library code with no dependencies that can change, and so is never recompiled.
    pub is_permanent: bool,
    /// Whether the function compiles to different code on the host and on a device.
    pub depends_on_place: bool,
}

/// An optimisation remark about one of the user's loops or array expressions, for `:loops`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub span: Span,
    pub text: String,
    /// The function that contains the loop, if a pass has outlined it.
    pub kernel: Option<FunctionId>,
}

/// Read-only access to other functions.
pub trait Callees {
    /// Returns `None` for an unknown function, such as one that IR text calls without defining.
    fn lookup(&self, id: FunctionId) -> Option<FunctionInfo<'_>>;

    /// Like [`Callees::lookup`], but panics if the function is unknown.
    fn function(&self, id: FunctionId) -> FunctionInfo<'_> {
        self.lookup(id).expect("a callee is compiled before its caller")
    }

    /// A function's typed IR, unless the function is unknown or is being compiled.
    fn body(&self, id: FunctionId) -> Option<&Function> {
        self.lookup(id)?.body
    }
}

/// Everything that a built-in pass may ask of the compiler.
pub trait PassContext: Callees + Offloading {
    /// The function that the pass is running on.
    fn current(&self) -> FunctionInfo<'_>;

    /// Whether the current function runs on a device.
    fn is_on_device(&self) -> bool;

    fn sources(&self) -> &SourceMap;

    fn add_remark(&mut self, remark: Remark);

    /// Adds a remark about a loop. Loops in the library have no source location, and get no remarks.
    fn remark(&mut self, at: Location, text: String) {
        if let Some(span) = at.span {
            self.add_remark(Remark { span, text, kernel: None });
        }
    }

    /// Adds and optimises a typed function that a pass has created. It lives as long as the current function, and
    /// shares its pipeline and its dumps.
    fn outline(&mut self, function: Function, purpose: Outlined) -> Result<FunctionId, Diagnostic>;

    /// Has callers inline this form of the current function, instead of the one that the remaining passes leave.
    fn keep_for_inlining(&mut self, function: Function);

    /// The function for a row kernel that consists only of library code. All callers share it, so `build` is called
    /// only the first time.
    fn shared_kernel(
        &mut self,
        kernel: RowKernel,
        build: fn(&RowKernel, &dyn PassContext) -> Function,
    ) -> Result<FunctionId, Diagnostic>;
}

/// The part of [`PassContext`] that only the passes that produce device code need.
pub trait Offloading {
    fn device_tables(&mut self) -> &mut DeviceTables;

    /// Returns the number for an [`Op::Request`](jitpad_ir::Op::Request) instruction.
    fn add_request(&mut self, request: Request) -> u32;

    fn service(&self, request: u32) -> &Service;

    /// Adds an outlined loop of a staged function without optimising it. It gets no machine code of its own, because
    /// `offload` makes a kernel from it.
    fn set_aside(&mut self, function: Function, purpose: Outlined) -> FunctionId;

    /// Like [`PassContext::outline`], for a kernel.
    fn outline_kernel(&mut self, kernel: Function) -> Result<FunctionId, Diagnostic>;

    /// The type of a function of the prelude's module for offloading.
    fn offload_support(&mut self, name: &str) -> Result<Type, Diagnostic>;

    /// Infers a function that the current one did not call before.
    fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic>;

    /// Optimises a function from [`Offloading::specialise`], and records that the current function calls it.
    fn add_callee(&mut self, callee: FunctionId) -> Result<(), Diagnostic>;
}

/// Describes a location for a remark or a signature, as `line 3` or `the library`.
pub fn line_of(sources: &SourceMap, function: &Function, at: Location) -> String {
    let span = function.frames(at).first().copied();
    span.map_or("the library".into(), |span| format!("line {}", sources[span.file].position(span.start).line))
}
