//! The math functions of the C library, which CPython calls too.
//!
//! Each function `NAME` is a routine for `float64`, and `NAMEf` is the routine for `float32`. Some also have a
//! version `vector_NAME`, which LLVM can vectorise but whose last bit may differ from the C library's.

use jitpad_ir::{Scalar, Type};

use crate::{Changes, Routine};

/// A function's names for `float64` and `float32`, in that order.
struct Function {
    names: [&'static str; 2],
    vector_names: [Option<&'static str>; 2],
    arity: usize,
}

macro_rules! functions {
    ($($name:ident($($param:ident),*) $(, $vector:ident)?;)*) => {
        const FUNCTIONS: &[Function] = &[$(Function {
            names: [stringify!($name), concat!(stringify!($name), "f")],
            vector_names: functions!(@ $name $($vector)?),
            arity: [$(stringify!($param)),*].len(),
        }),*];
    };
    (@ $name:ident) => { [None, None] };
    (@ $name:ident vector_float32) => { [None, Some(concat!("vector_", stringify!($name), "f"))] };
    (@ $name:ident vector) => {
        [Some(concat!("vector_", stringify!($name))), Some(concat!("vector_", stringify!($name), "f"))]
    };
}

functions! {
    sin(x), vector_float32;
    cos(x), vector_float32;
    tan(x), vector;
    asin(x), vector;
    acos(x), vector;
    atan(x), vector;
    atan2(y, x), vector;
    sinh(x), vector;
    cosh(x), vector;
    tanh(x), vector;
    asinh(x), vector;
    acosh(x), vector;
    atanh(x), vector;
    exp(x), vector;
    exp2(x), vector;
    expm1(x), vector;
    log(x), vector;
    log2(x), vector;
    log10(x), vector;
    log1p(x), vector;
    pow(x, y), vector;
    cbrt(x), vector;
    hypot(x, y), vector;
    fmod(x, y);
    remainder(x, y);
    nextafter(x, y);
    erf(x);
    erfc(x);
    tgamma(x);
    lgamma(x);
}

pub(crate) fn libm_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().flat_map(|function| function.names)
}

pub(crate) fn routines() -> impl Iterator<Item = Routine> {
    FUNCTIONS.iter().flat_map(|function| {
        let types = [Type::float(), Scalar::F32.into()];
        (0..types.len()).flat_map(move |precision| {
            let vector = function.vector_names[precision].filter(|_| cpu_runs_vector_versions());
            std::iter::once(function.names[precision]).chain(vector).map(move |name| Routine {
                name,
                params: vec![types[precision]; function.arity],
                result: types[precision],
                raises: false,
                changes: Changes::Arguments,
            })
        })
    })
}

/// Whether the CPU has a fused multiply-add, which NumPy's loops then use too.
pub fn cpu_has_fma() -> bool {
    cfg!(target_arch = "aarch64") || cpu_runs_vector_versions()
}

fn cpu_runs_vector_versions() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
