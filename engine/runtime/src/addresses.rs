//! Finds the machine address of a routine by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::binding::Binding;
use crate::{
    allocation, array, big, buffer, callbacks, exception, fft, files, foreign, format, generators, globals, hash_table,
    hashing, io, linalg, math, parallel, parse, random, sampling, streams, string,
};

/// The address of a routine that [`jitpad_abi`] declares, or of `NAME.N`, which is math routine `NAME` for `N` lanes.
pub fn routine_address(name: &str) -> Option<usize> {
    static ADDRESSES: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| bindings().map(|binding| (binding.name, binding.address)).collect());
    ADDRESSES.get(name).copied()
}

pub(crate) fn bindings() -> impl Iterator<Item = Binding> {
    let modules = [
        allocation::routines,
        array::elementwise::routines,
        array::print::routines,
        array::masks::routines,
        array::sort::routines,
        array::summation::routines,
        array::views::routines,
        big::routines,
        buffer::routines,
        callbacks::routines,
        exception::routines,
        fft::routines,
        files::routines,
        foreign::routines,
        format::numbers::routines,
        format::template::routines,
        generators::routines,
        globals::routines,
        hash_table::routines,
        hashing::routines,
        io::routines,
        linalg::routines,
        math::cpython::routines,
        math::libm::routines,
        math::powers::routines,
        #[cfg(target_arch = "x86_64")]
        math::vector::routines,
        parallel::routines,
        parallel::independence::routines,
        parallel::prange::routines,
        parallel::range::routines,
        parse::routines,
        random::routines,
        sampling::routines,
        streams::routines,
        string::bytes::routines,
        string::build::routines,
        string::case::routines,
        string::repr::routines,
        string::search::routines,
        string::split::routines,
    ];
    modules.into_iter().flat_map(|routines| routines())
}

#[cfg(test)]
mod tests {
    use jitpad_abi::Routine;

    use super::*;
    use crate::binding::Signature;

    #[test]
    fn each_function_has_its_declared_signature() {
        for binding in bindings() {
            let scalar_name = binding.name.split('.').next().unwrap();
            let declared = Routine::find(scalar_name).unwrap_or_else(|| panic!("{scalar_name} is not declared"));
            let Routine { params, result, raises, .. } = declared.clone();
            assert_eq!((binding.signature)(), Signature { params, result, raises }, "{}", binding.name);
        }
    }

    #[test]
    fn each_declared_routine_is_bound_once() {
        for routine in Routine::all() {
            assert_eq!(bindings().filter(|binding| binding.name == routine.name).count(), 1, "{}", routine.name);
        }
    }
}
