//! Python to lowered IR: inference, overloads, the passes and the prelude.
//!
//! The compiler does no I/O and runs no code. It is asked for a top-level statement or a kernel, specialises what that
//! reaches, and hands over a [`Program`] for a backend.

mod cursor;
mod device;
mod footprint;
mod infer;
mod library;
mod limits;
mod loop_report;
mod namespace;
mod outline;
mod overloads;
mod passes;
mod pipelines;
mod prelude;
mod program;
mod recovery;
mod reflection;
mod remarks;
mod specialisation;
mod speculation;
mod standalone;
mod sweeping;
mod syntax;
mod tiering;
mod trampoline;
mod validity;
mod vars;

use std::rc::Rc;

use jitpad_ir::{CodeId, Diagnostic, FileId, FunctionId, Name, SourceMap, Type};
use jitpad_pass::{Driver, DumpRequest, Runner};
use jitpad_targets::{Target, TargetError, Targets};
use rustc_hash::{FxHashMap, FxHashSet};

pub use device::{DeviceTables, ErrorRecord, Writes};
pub use footprint::Footprint;
pub use infer::{class_of, complex, in_numpy, storable};
pub use loop_report::LoopReport;
pub use namespace::{LAST_VALUES, Namespace, SHOWN, Widening};
pub use outline::Part;
pub use overloads::{HostChooser, NativeChooser, Subject};
pub use passes::{Obstacle, Prange, Reduction, default_pipeline, minimal_pipeline};
pub use program::{Program, Statement};
pub use reflection::Callable;
pub use remarks::Remark;
pub use specialisation::{Key, Mode, Place, Specialisation};
pub use speculation::{opaque, opaque_description};
pub use syntax::{Defined, Definition, LoopDefinition, ends_in_block, is_unfinished, is_valid};
pub use tiering::Tierable;
pub use trampoline::trampoline;

use syntax::{Code, Codes, Origin};

#[derive(Default)]
pub struct Compiler {
    pub sources: SourceMap,
    targets: Targets,
    codes: Codes,
    prelude: prelude::Prelude,
    /// The user's modules, each with the names that its functions declare `global`.
    modules: FxHashMap<Name, FxHashSet<Name>>,
    globals: namespace::Globals,
    vars: vars::Vars,
    /// The kinds of array that the user's code has made views of.
    viewed: FxHashSet<infer::ArrayKind>,
    overloads: overloads::Overloads,
    specialisations: specialisation::Specialisations,
    pipelines: pipelines::Pipelines,
    kernels: passes::Kernels,
    requests: Vec<Rc<Request>>,
    device: DeviceTables,
    dumps: Dumps,
    runner: Runner,
}

/// Which IR to keep as text while compiling the user's functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dumps {
    pub request: DumpRequest,
    /// The one function to dump, if not all.
    pub function: Option<String>,
}

/// What a `request` instruction asks of the session.
pub struct Request {
    pub service: Service,
    /// A tuple.
    pub operands: Type,
    pub result: Type,
}

pub enum Service {
    /// Runs this specialisation in one thread of the device. The operands are the function and its arguments.
    Offload(FunctionId),
    /// Runs a kernel that `offload` has made. The operands are the number of threads, the kernel and its arguments.
    Spread(FunctionId),
    /// Launches a kernel. The operands are the launch configuration, the kernel and its arguments.
    Launch(Key),
    /// One of the services that the prelude asks for by name.
    Named(Name),
}

impl Compiler {
    /// Parses a cell or a file and translates its top-level statements. With `show_last`, a final expression
    /// displays its value.
    pub fn parse(
        &mut self,
        module: Name,
        file: FileId,
        text: &str,
        show_last: bool,
    ) -> Result<Vec<CodeId>, Diagnostic> {
        if !self.has_module(module) {
            self.retire_if(|old| old.facts.missing_modules.contains(&module));
        }
        let mut origin = self.origin(module, file);
        origin.statements(&origin.parse(text)?, show_last)
    }

    fn origin(&mut self, module: Name, file: FileId) -> Origin<'_> {
        let assigned_by_functions = self.modules.entry(module).or_default();
        Origin { module, file: Some((file, &mut self.sources)), codes: &mut self.codes, assigned_by_functions }
    }

    pub fn has_module(&self, name: Name) -> bool {
        self.modules.contains_key(&name)
    }

    /// Lets a module whose import failed be imported again.
    pub fn forget_module(&mut self, name: Name) {
        self.modules.remove(&name);
    }

    /// Forgets the user's modules and the overloads that cells added.
    pub fn forget_definitions(&mut self) {
        self.modules.clear();
        self.overloads.keep_native_only();
        self.retire_if(|old| old.code.kind != syntax::CodeKind::Prelude || !old.facts.consulted.is_empty());
    }

    /// While this flag is set, compiling stops with `KeyboardInterrupt` at the end of the running pass.
    pub fn set_interrupt(&mut self, flag: Option<std::sync::Arc<std::sync::atomic::AtomicBool>>) {
        self.runner.interrupt = flag;
    }

    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    pub fn add_target(&mut self, name: &str, parent: &str) -> Result<Target, TargetError> {
        self.retire_if(|old| old.facts.mentions_targets);
        self.targets.add(name, parent)
    }

    pub fn dumps(&self) -> &Dumps {
        &self.dumps
    }

    /// Dumps come from compiling, so the functions that they are wanted of are compiled again at their next call.
    pub fn set_dumps(&mut self, dumps: Dumps) {
        self.dumps = dumps;
        let wanted = self.specialisations().filter(|old| self.dump_request(old) != DumpRequest::default());
        let wanted: FxHashSet<FunctionId> = wanted.map(|old| old.id).collect();
        self.retire_if(|old| wanted.contains(&old.id));
    }

    /// What to dump of one function. The library and top-level statements are left out, unless asked for by name.
    pub fn dump_request(&self, of: &Specialisation) -> DumpRequest {
        let is_wanted = self.dumps.function.as_deref().map_or(of.is_shown(), |name| of.name() == name);
        if is_wanted { self.dumps.request.clone() } else { DumpRequest::default() }
    }

    pub fn request(&self, index: u32) -> Rc<Request> {
        self.requests[index as usize].clone()
    }

    fn add_request(&mut self, request: Request) -> u32 {
        self.requests.push(Rc::new(request));
        self.requests.len() as u32 - 1
    }

    fn code_of(&self, function: Type) -> Rc<Code> {
        self.codes[function.function().expect("only a function has code").code].clone()
    }
}

impl Driver for Compiler {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }
}
