//! The Cranelift types of jitpad's scalars.

use cranelift_codegen::ir::{self, types};
use jitpad_ir::Scalar;

pub(crate) const POINTER: ir::Type = types::I64;

pub(crate) fn machine_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Bool | Scalar::I8 | Scalar::U8 => types::I8,
        Scalar::I16 | Scalar::U16 => types::I16,
        Scalar::I32 | Scalar::U32 => types::I32,
        Scalar::I64 | Scalar::U64 => types::I64,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        Scalar::Ptr | Scalar::Ref => POINTER,
    }
}
