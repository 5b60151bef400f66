//! Implements libdevice's math functions with the host's C library, for PTX that calls them without defining them.

use crate::lanes::{Compute, lanewise};
use crate::ptx::Type;

pub struct MathFunction {
    /// The number of arguments that are values. The pointers for `outputs` follow them.
    pub arity: usize,
    pub compute: Compute,
    /// Further results, which are stored through pointers.
    pub outputs: Vec<(Compute, Type)>,
}

pub fn find(symbol: &str) -> Option<MathFunction> {
    let name = symbol.strip_prefix("__nv_")?;
    let name = name.strip_prefix("fast_").unwrap_or(name);
    let (arity, compute) = match from_c_library(name).or_else(|| derived(name)) {
        Some(function) => function,
        None => return with_outputs(name),
    };
    Some(MathFunction { arity, compute, outputs: Vec::new() })
}

/// Declares C functions in both precisions, and `from_c_library`, which finds one by name. `T` is the float type.
macro_rules! c_functions {
    ($($double:ident $single:ident $parameters:tt -> $result:ty;)*) => {
        mod double {
            type T = f64;
            unsafe extern "C" {
                $(pub safe fn $double $parameters -> $result;)*
            }
        }

        mod single {
            type T = f32;
            unsafe extern "C" {
                $(pub safe fn $single $parameters -> $result;)*
            }
        }

        fn from_c_library(name: &str) -> Option<(usize, Compute)> {
            match name {
                $(stringify!($double) => c_functions!(@call f64, double::$double, $parameters),)*
                $(stringify!($single) => c_functions!(@call f32, single::$single, $parameters),)*
                _ => None,
            }
        }
    };
    (@call $float:ty, $function:path, ($($parameter:ident: $ty:ty),*)) => {{
        type T = $float;
        Some(([$(stringify!($parameter)),*].len(), lanewise!(|$($parameter: $ty),*| $function($($parameter),*))))
    }};
}

c_functions! {
    acos acosf (x: T) -> T;
    acosh acoshf (x: T) -> T;
    asin asinf (x: T) -> T;
    asinh asinhf (x: T) -> T;
    atan atanf (x: T) -> T;
    atan2 atan2f (y: T, x: T) -> T;
    atanh atanhf (x: T) -> T;
    cbrt cbrtf (x: T) -> T;
    ceil ceilf (x: T) -> T;
    copysign copysignf (x: T, sign: T) -> T;
    cos cosf (x: T) -> T;
    cosh coshf (x: T) -> T;
    erf erff (x: T) -> T;
    erfc erfcf (x: T) -> T;
    exp expf (x: T) -> T;
    exp2 exp2f (x: T) -> T;
    expm1 expm1f (x: T) -> T;
    fabs fabsf (x: T) -> T;
    fdim fdimf (x: T, y: T) -> T;
    floor floorf (x: T) -> T;
    fma fmaf (x: T, y: T, z: T) -> T;
    fmax fmaxf (x: T, y: T) -> T;
    fmin fminf (x: T, y: T) -> T;
    fmod fmodf (x: T, y: T) -> T;
    hypot hypotf (x: T, y: T) -> T;
    ilogb ilogbf (x: T) -> i32;
    ldexp ldexpf (x: T, exponent: i32) -> T;
    llrint llrintf (x: T) -> i64;
    llround llroundf (x: T) -> i64;
    log logf (x: T) -> T;
    log10 log10f (x: T) -> T;
    log1p log1pf (x: T) -> T;
    log2 log2f (x: T) -> T;
    logb logbf (x: T) -> T;
    nearbyint nearbyintf (x: T) -> T;
    nextafter nextafterf (x: T, towards: T) -> T;
    pow powf (x: T, y: T) -> T;
    remainder remainderf (x: T, y: T) -> T;
    rint rintf (x: T) -> T;
    round roundf (x: T) -> T;
    scalbn scalbnf (x: T, exponent: i32) -> T;
    sin sinf (x: T) -> T;
    sinh sinhf (x: T) -> T;
    sqrt sqrtf (x: T) -> T;
    tan tanf (x: T) -> T;
    tanh tanhf (x: T) -> T;
    tgamma tgammaf (x: T) -> T;
    trunc truncf (x: T) -> T;
}

unsafe extern "C" {
    // Plain `lgamma` writes a global, which blocks on several threads would race on.
    safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
    safe fn modf(x: f64, integral: &mut f64) -> f64;
    safe fn j0(x: f64) -> f64;
    safe fn j1(x: f64) -> f64;
    safe fn y0(x: f64) -> f64;
    safe fn y1(x: f64) -> f64;
}

/// Functions that not every C library has in both precisions. They are computed in `f64`.
fn derived(name: &str) -> Option<(usize, Compute)> {
    macro_rules! both_precisions {
        ($($name:literal => |$x:ident| $body:expr,)*) => {
            match name {
                $($name => return Some((1, lanewise!(|$x: f64| $body))),)*
                $(concat!($name, "f") => return Some((1, lanewise!(|x: f32| { let $x = f64::from(x); $body as f32 }))),)*
                _ => {}
            }
        };
    }
    both_precisions! {
        "lgamma" => |x| lgamma_r(x, &mut 0),
        "exp10" => |x| 10f64.powf(x),
        "rsqrt" => |x| x.sqrt().recip(),
        "rcbrt" => |x| x.cbrt().recip(),
        "normcdf" => |x| double::erfc(-x * std::f64::consts::FRAC_1_SQRT_2) / 2.0,
        "j0" => |x| j0(x),
        "j1" => |x| j1(x),
        "y0" => |x| y0(x),
        "y1" => |x| y1(x),
    }
    Some(match name {
        "powi" => (2, lanewise!(|x: f64, n: i32| x.powf(n.into()))),
        "powif" => (2, lanewise!(|x: f32, n: i32| f64::from(x).powf(n.into()) as f32)),
        "saturatef" => (1, lanewise!(|x: f32| if x > 0.0 { x.min(1.0) } else { 0.0 })),
        "fdividef" => (2, lanewise!(|x: f32, y: f32| x / y)),
        "isnand" => (1, lanewise!(|x: f64| x.is_nan())),
        "isnanf" => (1, lanewise!(|x: f32| x.is_nan())),
        "isinfd" => (1, lanewise!(|x: f64| x.is_infinite())),
        "isinff" => (1, lanewise!(|x: f32| x.is_infinite())),
        "isfinited" => (1, lanewise!(|x: f64| x.is_finite())),
        "finitef" => (1, lanewise!(|x: f32| x.is_finite())),
        "signbitd" => (1, lanewise!(|x: f64| x.is_sign_negative())),
        "signbitf" => (1, lanewise!(|x: f32| x.is_sign_negative())),
        _ => return None,
    })
}

fn with_outputs(name: &str) -> Option<MathFunction> {
    fn exponent(x: f64) -> i32 {
        let mut exponent = 0;
        frexp(x, &mut exponent);
        exponent
    }
    let nothing = lanewise!(|x: u64| x);
    let (compute, outputs) = match name {
        "frexp" => (lanewise!(|x: f64| frexp(x, &mut 0)), vec![(lanewise!(|x: f64| exponent(x)), Type::S32)]),
        "frexpf" => (
            lanewise!(|x: f32| frexp(x.into(), &mut 0) as f32),
            vec![(lanewise!(|x: f32| exponent(x.into())), Type::S32)],
        ),
        "modf" => (lanewise!(|x: f64| modf(x, &mut 0.0)), vec![(lanewise!(|x: f64| x.trunc()), Type::F64)]),
        "modff" => {
            (lanewise!(|x: f32| modf(x.into(), &mut 0.0) as f32), vec![(lanewise!(|x: f32| x.trunc()), Type::F32)])
        }
        "sincos" => (nothing, vec![(lanewise!(|x: f64| x.sin()), Type::F64), (lanewise!(|x: f64| x.cos()), Type::F64)]),
        "sincosf" => {
            (nothing, vec![(lanewise!(|x: f32| x.sin()), Type::F32), (lanewise!(|x: f32| x.cos()), Type::F32)])
        }
        _ => return None,
    };
    Some(MathFunction { arity: 1, compute, outputs })
}
