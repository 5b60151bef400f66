//! What a pass may ask of the compiler.

use jitpad_ir::{
    Attrs, CodeKind, DeviceWork, Diagnostic, Function, FunctionId, Key, Location, Request, Service, SourceMap, Span,
    Summary, Type,
};

use crate::device::DeviceTables;
use crate::outlined::Outlined;
use crate::row_kernel::RowKernel;

/// What a pass may know about a specialisation: the one that it is running on, or a callee.
pub struct FunctionInfo<'a> {
    pub id: FunctionId,
    pub key: &'a Key,
    pub signature: &'a str,
    pub kind: CodeKind,
    pub attrs: Attrs,
    /// The typed IR. It is absent while the function is being inferred or optimised.
    pub body: Option<&'a Function>,
    pub result: Type,
    pub callees: &'a [FunctionId],
    /// What it is for, if a pass made it.
    pub outlined: Option<&'a Outlined>,
    pub work: DeviceWork,
    pub is_generator: bool,
    pub is_recursive: bool,
    /// Whether the typed passes have run on `body`.
    pub is_optimised: bool,
    /// Whether it is host code of a device's target, which launches its loops and array expressions as kernels.
    pub is_staged: bool,
    /// Whether it is library code that relies on nothing that can change, and so is never compiled again.
    pub is_permanent: bool,
    /// Whether it compiles to different code on the host and on a device.
    pub depends_on_place: bool,
}

/// What a pass has to say about one of the user's loops or array expressions, for `:loops`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub span: Span,
    pub text: String,
    /// The function that has the loop, if a pass has moved it out.
    pub kernel: Option<FunctionId>,
}

/// Read-only access to other functions.
pub trait Callees {
    /// Returns `None` for a function that is unknown, as those in IR text may be.
    fn lookup(&self, id: FunctionId) -> Option<FunctionInfo<'_>>;

    /// Panics if the function is unknown.
    fn function(&self, id: FunctionId) -> FunctionInfo<'_> {
        self.lookup(id).expect("a callee is compiled before its caller")
    }

    fn body(&self, id: FunctionId) -> Option<&Function> {
        self.lookup(id)?.body
    }
}

pub trait PassContext: Callees + Offloading {
    /// The function that the pass is running on.
    fn current(&self) -> FunctionInfo<'_>;

    /// Whether that function runs on a device.
    fn is_on_device(&self) -> bool;

    fn sources(&self) -> &SourceMap;

    fn add_remark(&mut self, remark: Remark);

    /// Remarks on a loop. The library's loops have no place in the source, and get no remarks.
    fn remark(&mut self, at: Location, text: String) {
        if let Some(span) = at.span {
            self.add_remark(Remark { span, text, kernel: None });
        }
    }

    /// Optimises a typed function that lives as long as the current one, and shares its pipeline and its dumps.
    fn outline(&mut self, function: Function, purpose: Outlined) -> Result<FunctionId, Diagnostic>;

    /// The function for a kernel that is made of the library's code alone. All callers share it, so `build` is called
    /// only the first time.
    fn shared_kernel(
        &mut self,
        kernel: RowKernel,
        build: fn(&RowKernel, &dyn PassContext) -> Function,
    ) -> Result<FunctionId, Diagnostic>;
}

/// What only the passes that produce code for a device need.
pub trait Offloading {
    fn device_tables(&mut self) -> &mut DeviceTables;

    /// Returns the number for an [`Op::Request`](jitpad_ir::Op::Request) instruction.
    fn add_request(&mut self, request: Request) -> u32;

    fn service(&self, request: u32) -> &Service;

    /// Keeps a loop of a staged function as it is, for `offload` to make a kernel of. It gets no code of its own.
    fn set_aside(&mut self, function: Function, purpose: Outlined) -> FunctionId;

    /// As [`PassContext::outline`], for a kernel.
    fn outline_kernel(&mut self, kernel: Function) -> Result<FunctionId, Diagnostic>;

    /// The type of a function of the prelude's module for offloading.
    fn offload_support(&mut self, name: &str) -> Result<Type, Diagnostic>;

    /// Infers a function that the current one did not call before.
    fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic>;

    /// Optimises such a function, and records that the current one calls it.
    fn add_callee(&mut self, callee: FunctionId) -> Result<(), Diagnostic>;
}

/// Names a place in a remark or a signature.
pub fn line_of(sources: &SourceMap, function: &Function, at: Location) -> String {
    let span = function.frames(at).first().copied();
    span.map_or("the library".into(), |span| format!("line {}", sources[span.file].position(span.start).line))
}
