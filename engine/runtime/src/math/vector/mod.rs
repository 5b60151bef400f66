//! The math functions for SIMD vectors. `NAME.N` is routine `NAME` for `N` lanes, and gives the same bits in each lane.
//!
//! A formula that covers the usual arguments runs on all lanes, and the C library computes the lanes that it does not
//! cover. NumPy uses the C library's `sin` and `cos` on every CPU, so those formulas also leave near-ties to the
//! library. They never differ from it, and any loop may use them. The other functions have scalar versions, named
//! `vector_NAME`, which the compiler calls where an answer need not match CPython's to the last bit.

mod double;
mod inverse;
mod pair;
mod series;
mod single;
#[cfg(test)]
mod tests;

use std::arch::x86_64::{__m256, __m256d, __m512, __m512d};
use std::mem::transmute;

use num_traits::AsPrimitive;

use super::libm::{self, bind};
use crate::binding::Binding;

/// Applies `formula` to each lane, and `library` to the lanes that it does not cover. Once this is inlined into a
/// function with the CPU's features, the first loop becomes vector instructions.
#[inline(always)]
fn lanes<F: AsPrimitive<f64>, const ARITY: usize, const N: usize>(
    args: [[F; N]; ARITY],
    formula: impl Fn([f64; ARITY]) -> (f64, bool),
    library: impl Fn([F; ARITY]) -> F,
) -> [F; N]
where
    f64: AsPrimitive<F>,
{
    let mut results = args[0];
    let mut left = 0u64;
    for lane in 0..N {
        // `array::from_fn` is avoided, because its closure may not be inlined, which would keep the loop scalar.
        let mut operands = [0.0; ARITY];
        for arg in 0..ARITY {
            operands[arg] = args[arg][lane].as_();
        }
        let (value, is_sure) = formula(operands);
        results[lane] = value.as_();
        left |= u64::from(!is_sure) << lane;
    }
    while left != 0 {
        let lane = left.trailing_zeros() as usize % N;
        results[lane] = library(std::array::from_fn(|arg| args[arg][lane]));
        left &= left - 1;
    }
    results
}

/// Binds one function for one vector width, if the CPU supports that width.
macro_rules! variant {
    ($all:ident, $name:expr, $formula:path, $library:ident($($arg:ident),*), $float:ty, $n:literal, $vector:ty, $feature:tt) => {{
        #[target_feature(enable = "fma")]
        #[target_feature(enable = $feature)]
        #[allow(improper_ctypes_definitions, clippy::useless_transmute, clippy::missing_transmute_annotations)]
        extern "C" fn variant($($arg: $vector),*) -> $vector {
            // SAFETY: a SIMD vector has the layout of an array of its lanes.
            unsafe {
                let args = [$(transmute::<$vector, [$float; $n]>($arg)),*];
                transmute(lanes(args, #[inline(always)] |args| $formula(args), |[$($arg),*]| libm::$library($($arg),*)))
            }
        }
        if is_x86_feature_detected!("fma") && is_x86_feature_detected!($feature) {
            $all.push(bind::<$float, { [$(stringify!($arg)),*].len() }>($name, variant as _));
        }
    }};
}

macro_rules! functions {
    ($($kind:ident $wide:ident::$double:ident $narrow:ident::$single:ident $args:tt;)*) => {
        pub(crate) fn routines() -> Vec<Binding> {
            let mut all = Vec::new();
            $(
                functions!(@$kind all, $wide::$double $args);
                variant!(all, concat!("vector_", stringify!($single)), $narrow::$double, $single $args, f32, 1, f32, "avx2");
                variant!(all, concat!("vector_", stringify!($single), ".8"), $narrow::$double, $single $args, f32, 8, __m256, "avx2");
                variant!(all, concat!("vector_", stringify!($single), ".16"), $narrow::$double, $single $args, f32, 16, __m512, "avx512dq");
            )*
            all
        }
    };
    (@exact $all:ident, $module:ident::$name:ident $args:tt) => {
        functions!(@wide $all, "", $module::$name $args);
    };
    (@with_scalar $all:ident, $module:ident::$name:ident $args:tt) => {
        variant!($all, concat!("vector_", stringify!($name)), $module::$name, $name $args, f64, 1, f64, "avx2");
        functions!(@wide $all, "vector_", $module::$name $args);
    };
    (@wide $all:ident, $prefix:literal, $module:ident::$name:ident $args:tt) => {
        variant!($all, concat!($prefix, stringify!($name), ".4"), $module::$name, $name $args, f64, 4, __m256d, "avx2");
        variant!($all, concat!($prefix, stringify!($name), ".8"), $module::$name, $name $args, f64, 8, __m512d, "avx512dq");
    };
}

functions! {
    exact double::sin single::sinf (x);
    exact double::cos single::cosf (x);
    with_scalar double::exp single::expf (x);
    with_scalar double::exp2 single::exp2f (x);
    with_scalar double::log single::logf (x);
    with_scalar double::log2 single::log2f (x);
    with_scalar double::pow single::powf (x, y);
    with_scalar double::tan single::tanf (x);
    with_scalar double::expm1 single::expm1f (x);
    with_scalar double::log10 single::log10f (x);
    with_scalar double::log1p single::log1pf (x);
    with_scalar double::sinh single::sinhf (x);
    with_scalar double::cosh single::coshf (x);
    with_scalar double::tanh single::tanhf (x);
    with_scalar inverse::asin inverse::asinf (x);
    with_scalar inverse::acos inverse::acosf (x);
    with_scalar inverse::atan inverse::atanf (x);
    with_scalar inverse::atan2 inverse::atan2f (x, y);
    with_scalar inverse::asinh inverse::asinhf (x);
    with_scalar inverse::acosh inverse::acoshf (x);
    with_scalar inverse::atanh inverse::atanhf (x);
    with_scalar inverse::cbrt inverse::cbrtf (x);
    with_scalar inverse::hypot inverse::hypotf (x, y);
}
