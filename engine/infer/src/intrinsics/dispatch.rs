//! Finds an intrinsic by the name that the prelude calls it by, and runs its rule.

use jitpad_ir::{Name, Scalar, Type, TypeKind};

use super::arrays::ArrayIntrinsic;
use super::classes::ClassIntrinsic;
use super::device::DeviceIntrinsic;
use super::errors::ErrorIntrinsic;
use super::functions::FunctionIntrinsic;
use super::iteration::IterationIntrinsic;
use super::machine::MachineIntrinsic;
use super::memory::MemoryIntrinsic;
use super::tuples::TupleIntrinsic;
use super::types::TypeIntrinsic;
use crate::inferrer::{Args, Flow, Inferrer};

/// The module through which the prelude calls the runtime's routines.
pub const RUNTIME_MODULE: &str = "_rt";

/// Any intrinsic, by group.
#[derive(Clone, Copy)]
enum Intrinsic {
    Type(TypeIntrinsic),
    Error(ErrorIntrinsic),
    Machine(MachineIntrinsic),
    Tuple(TupleIntrinsic),
    Iteration(IterationIntrinsic),
    Memory(MemoryIntrinsic),
    Array(ArrayIntrinsic),
    Function(FunctionIntrinsic),
    Class(ClassIntrinsic),
    Device(DeviceIntrinsic),
    /// `(kernel, launch configuration, arguments...)`. It alone takes keywords, which are the kernel's.
    Launch,
}

impl Intrinsic {
    fn named(name: &str) -> Option<Intrinsic> {
        let name = if name == "isinstance" { name } else { name.strip_prefix('_')? };
        (name == "launch")
            .then_some(Intrinsic::Launch)
            .or_else(|| name.parse().ok().map(Intrinsic::Type))
            .or_else(|| name.parse().ok().map(Intrinsic::Error))
            .or_else(|| name.parse().ok().map(Intrinsic::Machine))
            .or_else(|| name.parse().ok().map(Intrinsic::Tuple))
            .or_else(|| name.parse().ok().map(Intrinsic::Iteration))
            .or_else(|| name.parse().ok().map(Intrinsic::Memory))
            .or_else(|| name.parse().ok().map(Intrinsic::Array))
            .or_else(|| name.parse().ok().map(Intrinsic::Function))
            .or_else(|| name.parse().ok().map(Intrinsic::Class))
            .or_else(|| name.parse().ok().map(Intrinsic::Device))
    }
}

/// What a name means in the prelude if no module there defines it.
pub fn builtin_of_prelude(name: &str) -> Option<TypeKind> {
    match name {
        RUNTIME_MODULE => Some(TypeKind::Module(name.into())),
        "_ptr" => Some(TypeKind::TypeOf(Scalar::Ptr.into())),
        "_ref" => Some(TypeKind::TypeOf(Scalar::Ref.into())),
        "_unsigned_int" => Some(TypeKind::TypeOf(Type::unsigned_int())),
        _ => Intrinsic::named(name).map(|_| TypeKind::Intrinsic(name.into())),
    }
}

impl Inferrer<'_> {
    /// Runs the typing rule of the intrinsic with this name.
    pub fn intrinsic(&mut self, name: Name, args: &Args) -> Flow {
        let intrinsic = Intrinsic::named(&name).expect("only an intrinsic's name makes such a type");
        let operands = &args.positional[..];
        let result = match intrinsic {
            Intrinsic::Type(intrinsic) => self.type_intrinsic(intrinsic, operands),
            Intrinsic::Error(intrinsic) => self.error_intrinsic(intrinsic, operands),
            Intrinsic::Machine(intrinsic) => self.machine_intrinsic(intrinsic, operands),
            Intrinsic::Tuple(intrinsic) => self.tuple_intrinsic(intrinsic, operands),
            Intrinsic::Iteration(intrinsic) => self.iteration_intrinsic(intrinsic, operands),
            Intrinsic::Memory(intrinsic) => self.memory_intrinsic(intrinsic, operands),
            Intrinsic::Array(intrinsic) => self.array_intrinsic(intrinsic, operands),
            Intrinsic::Function(intrinsic) => self.function_intrinsic(intrinsic, operands),
            Intrinsic::Class(intrinsic) => self.class_intrinsic(intrinsic, operands),
            Intrinsic::Device(intrinsic) => self.device_intrinsic(intrinsic, operands),
            Intrinsic::Launch => Some(self.launch(args)),
        };
        result.unwrap_or_else(|| {
            if let Intrinsic::Type(TypeIntrinsic::Isinstance) = intrinsic {
                return self.type_error(format!("isinstance expected 2 arguments, got {}", operands.len()));
            }
            if let Intrinsic::Class(ClassIntrinsic::Getattr | ClassIntrinsic::Setattr) = intrinsic {
                return self.unsupported(format!("{} cannot take {} arguments", &name[1..], operands.len()));
            }
            let types = Type::tuple(operands.iter().map(|&value| self.out.ty(value)));
            self.bug(format_args!("{name} cannot take {types}"))
        })
    }
}
