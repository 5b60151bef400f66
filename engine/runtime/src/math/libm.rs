//! Binds the C library's math functions, which CPython calls too. Each has a `float32` version with the suffix `f`, and
//! libdevice has both with the prefix `__nv_`.

use crate::binding::{Abi, Binding, Signature};

macro_rules! libm {
    ($($double:ident $single:ident ($($arg:ident),*);)*) => {
        unsafe extern "C" {$(
            pub(super) safe fn $double($($arg: f64),*) -> f64;
            pub(super) safe fn $single($($arg: f32),*) -> f32;
        )*}

        pub(crate) fn routines() -> Vec<Binding> {
            vec![$(
                bind::<f64, { [$(stringify!($arg)),*].len() }>(stringify!($double), $double as _),
                bind::<f32, { [$(stringify!($arg)),*].len() }>(stringify!($single), $single as _),
            )*]
        }
    };
}

/// Binds a function whose `ARITY` parameters and result all have type `F`.
pub(super) fn bind<F: Abi, const ARITY: usize>(name: &'static str, address: *const ()) -> Binding {
    let signature = || Signature { params: vec![F::ty(); ARITY], result: F::ty(), raises: false };
    Binding { name, address: address as usize, signature }
}

libm! {
    sin sinf (x);
    cos cosf (x);
    tan tanf (x);
    asin asinf (x);
    acos acosf (x);
    atan atanf (x);
    atan2 atan2f (y, x);
    sinh sinhf (x);
    cosh coshf (x);
    tanh tanhf (x);
    asinh asinhf (x);
    acosh acoshf (x);
    atanh atanhf (x);
    exp expf (x);
    exp2 exp2f (x);
    expm1 expm1f (x);
    log logf (x);
    log2 log2f (x);
    log10 log10f (x);
    log1p log1pf (x);
    pow powf (x, y);
    cbrt cbrtf (x);
    hypot hypotf (x, y);
    fmod fmodf (x, y);
    remainder remainderf (x, y);
    nextafter nextafterf (x, y);
    erf erff (x);
    erfc erfcf (x);
    tgamma tgammaf (x);
    lgamma lgammaf (x);
}
