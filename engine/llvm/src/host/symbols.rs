//! The symbol names in a host module.

use jitpad_ir::{Function, FunctionId};

use crate::translate::identifier;

/// Prefixes the symbols of runtime routines, so that LLVM does not recognise them as the C library's. It would fold
/// `sinf` in double precision and turn `pow` into `exp10`, and the two tiers would then give different results.
pub(super) const ROUTINE_PREFIX: &str = "rt.";

pub(super) fn function_name(id: FunctionId, function: &Function) -> String {
    format!("{}.{id}", identifier(&function.name))
}
