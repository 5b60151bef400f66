//! What compiled code can ask its host to do, through an [`Op::Request`](crate::Op::Request) instruction.

use crate::{FunctionId, Key, Name, Term, Type};

/// A service that compiled code asks for, with the types that it passes and expects back.
pub struct Request {
    pub service: Service,
    /// The tuple of the operands' types.
    pub operands: Type,
    pub result: Type,
}

/// The kinds of [`Request`].
pub enum Service {
    /// Runs this specialisation in one thread of the device. The operands are the function and its arguments.
    Offload(FunctionId),
    /// Runs a kernel that `offload` has made. The operands are the number of threads, the kernel and its arguments.
    GridLaunch(FunctionId),
    /// Launches a user-defined kernel. The operands are the launch configuration, the kernel and its arguments.
    Launch(Key),
    /// Compiles a user-defined kernel, and describes it. The operands are an `_Inspection`, the kernel and its arguments.
    Inspect(Key),
    /// One of the services that the prelude asks for by name.
    Named(Name),
}

/// The formula of an elementwise operation that runs on a device. It names its steps by key and not by id, so that all
/// operations with the same formula share their kernels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DeviceFormula {
    /// Each step's function and inputs. Any further arguments of a function are singletons.
    pub steps: Vec<(Key, Vec<Term>)>,
    pub value: Term,
}
