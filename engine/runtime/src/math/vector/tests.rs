use std::arch::x86_64::{__m256d, __m512d};
use std::mem::transmute;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use jitpad_abi::Routine;
use num_traits::AsPrimitive;

use crate::binding::Binding;

/// Calls a routine of one or two parameters on each group of lanes.
macro_rules! caller {
    ($name:ident, $lanes:ty, $feature:literal) => {
        #[target_feature(enable = $feature)]
        #[allow(improper_ctypes_definitions, unnecessary_transmutes)]
        unsafe fn $name(routine: &Binding, [x, y]: [&[u8]; 2]) -> Vec<u8> {
            let groups = x.chunks(size_of::<$lanes>()).zip(y.chunks(size_of::<$lanes>()));
            let mut results = Vec::new();
            for (x, y) in groups {
                // SAFETY: the routine takes this type, and the chunks have its size.
                unsafe {
                    let [x, y] = [x, y].map(|bytes| bytes.as_ptr().cast::<$lanes>().read_unaligned());
                    let result = match (routine.signature)().params.len() {
                        1 => transmute::<usize, extern "C" fn($lanes) -> $lanes>(routine.address)(x),
                        _ => transmute::<usize, extern "C" fn($lanes, $lanes) -> $lanes>(routine.address)(x, y),
                    };
                    results.extend(transmute::<$lanes, [u8; size_of::<$lanes>()]>(result));
                }
            }
            results
        }
    };
}

caller!(call_4, f32, "sse2");
caller!(call_8, f64, "sse2");
caller!(call_32, __m256d, "avx2");
caller!(call_64, __m512d, "avx512f");

fn apply<F: Pod>(name: &str, [x, y]: &[Vec<F>; 2]) -> Vec<F> {
    let lanes: usize = name.split_once('.').map_or(1, |(_, lanes)| lanes.parse().unwrap());
    let call = [call_4, call_8, call_32, call_32, call_64][(lanes * size_of::<F>() / 4).ilog2() as usize];
    let routine = crate::addresses::bindings().find(|binding| binding.name == name).unwrap();
    // SAFETY: a routine is listed only if the CPU has its features.
    pod_collect_to_vec(&unsafe { call(&routine, [cast_slice(x), cast_slice(y)]) })
}

/// Test arguments: every pair of special values, and then ordinary values of several magnitudes.
fn arguments<F: Copy + 'static>() -> [Vec<F>; 2]
where
    f64: AsPrimitive<F>,
{
    let edges = [0.0, 5e-324, 1e-300, 1e-40, 1e-17, 0.5, 1.0, 2.0, 3.0, 10.0, 88.8, 104.0, 709.9, 745.0, 1e22, 1e308];
    let edges = edges.into_iter().chain([f64::INFINITY, f64::NAN, std::f64::consts::PI, std::f64::consts::FRAC_PI_2]);
    let edges: Vec<f64> = edges.flat_map(|x| [x, -x]).collect();
    let special = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y)));
    let spread = |index: u32, step: f64| (f64::from(index) * step).fract() * 2.0 - 1.0;
    let sizes = [1e-6, 1.0, 4.0, 30.0, 700.0, 1e7].into_iter();
    let usual =
        sizes.flat_map(|size| (0..800).map(move |at| (size * spread(at, 0.618034), 9.0 * spread(at, 0.414214))));
    let (x, y) = special.chain(usual).map(|(x, y)| (x.as_(), y.as_())).unzip();
    [x, y]
}

fn check<F: Pod + AsPrimitive<f64>>(name: &str, bits: fn(F) -> u64)
where
    f64: AsPrimitive<F>,
{
    let arguments = arguments::<F>();
    let scalar = name.split('.').next().unwrap();
    let [found, one_lane, library] = [name, scalar, Routine::in_libm(scalar).unwrap()].map(|it| apply(it, &arguments));
    for (at, &value) in found.iter().enumerate() {
        let gap =
            |other: F| if value.as_().is_nan() && other.as_().is_nan() { 0 } else { bits(value).abs_diff(bits(other)) };
        // The library's own hyperbolic functions are up to two ulps out.
        assert!(
            gap(one_lane[at]) == 0 && gap(library[at]) <= 2,
            "{name}({}, {})",
            arguments[0][at].as_(),
            arguments[1][at].as_()
        );
    }
}

#[test]
fn each_lane_has_its_scalar_routines_bits_and_is_close_to_the_library() {
    let routines = super::routines();
    assert_eq!(routines.is_empty(), !is_x86_feature_detected!("fma") || !is_x86_feature_detected!("avx2"));
    for routine in routines {
        match (routine.signature)().result.layout().size {
            4 => check::<f32>(routine.name, |x| x.to_bits().into()),
            _ => check::<f64>(routine.name, f64::to_bits),
        }
    }
}
