//! The math functions of the C library, which CPython calls too.
//!
//! Each function `NAME` is a routine for `float64`, and `NAMEf` is the routine for `float32`. Some also have a *twin*,
//! `vector_NAME`, which LLVM can vectorise but whose last bit may differ from the C library's.

use jitpad_ir::{Scalar, Type};

use crate::{Changes, Routine};

/// A function's names for `float64` and `float32`, in that order.
struct Function {
    names: [&'static str; 2],
    twins: [Option<&'static str>; 2],
    arity: usize,
}

macro_rules! functions {
    ($($name:ident($($param:ident),*) $(, $twins:ident)?;)*) => {
        const FUNCTIONS: &[Function] = &[$(Function {
            names: [stringify!($name), concat!(stringify!($name), "f")],
            twins: functions!(@ $name $($twins)?),
            arity: [$(stringify!($param)),*].len(),
        }),*];
    };
    (@ $name:ident) => { [None, None] };
    (@ $name:ident float32_twin) => { [None, Some(concat!("vector_", stringify!($name), "f"))] };
    (@ $name:ident twins) => {
        [Some(concat!("vector_", stringify!($name))), Some(concat!("vector_", stringify!($name), "f"))]
    };
}

functions! {
    sin(x), float32_twin;
    cos(x), float32_twin;
    tan(x), twins;
    asin(x);
    acos(x);
    atan(x);
    atan2(y, x);
    sinh(x), twins;
    cosh(x), twins;
    tanh(x), twins;
    asinh(x);
    acosh(x);
    atanh(x);
    exp(x), twins;
    exp2(x), twins;
    expm1(x), twins;
    log(x), twins;
    log2(x), twins;
    log10(x), twins;
    log1p(x), twins;
    pow(x, y), twins;
    cbrt(x);
    hypot(x, y);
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
            let twin = function.twins[precision].filter(|_| cpu_runs_twins());
            std::iter::once(function.names[precision]).chain(twin).map(move |name| Routine {
                name,
                params: vec![types[precision]; function.arity],
                result: types[precision],
                raises: false,
                changes: Changes::Arguments,
            })
        })
    })
}

fn cpu_runs_twins() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
