use jitpad_ir::Scalar;

use super::*;
use crate::testing::run;

fn print<T>(data: &[T], kind: i64, shape: &[i64], as_repr: bool, options: &[(&str, i64)]) -> String {
    let strides = (1..=shape.len()).map(|axis| shape[axis..].iter().product::<i64>() * size_of::<T>() as i64);
    let mut extents: Vec<i64> = shape.iter().copied().chain(strides).collect();
    run(|cx| {
        options.iter().try_for_each(|&(name, value)| set_print_option(cx, name.into(), value))?;
        // SAFETY: the extents describe `data`, whose elements are of this kind.
        unsafe { array_to_str(cx, data.as_ptr() as _, kind, shape.len() as i64, extents.as_mut_ptr().cast(), as_repr) }
    })
}

#[test]
fn floats_share_one_format() {
    let floats = |data: &[f64], options| print(data, Scalar::F64 as i64, &[data.len() as i64], false, options);
    assert_eq!(floats(&[1.0, -2.25, f64::NAN], &[]), "[ 1.   -2.25   nan]");
    assert_eq!(floats(&[1e-5, 1.5e100], &[]), "[1.0e-005 1.5e+100]");
    assert_eq!(floats(&[1e-5, 2.0 / 3.0], &[("precision", 3), ("suppress", 1)]), "[0.    0.667]");
    assert_eq!(print(&[[1f32, 0.5], [0.0, -2.0]], 100, &[2], true, &[]), "array([1.+0.5j, 0.-2.j ], dtype=complex64)");
}

#[test]
fn long_arrays_wrap_or_are_summarised() {
    let data = (0..2000).collect::<Vec<i32>>();
    let kind = Scalar::I32 as i64;
    assert_eq!(
        print(&data, kind, &[2, 1, 6], false, &[("linewidth", 16)]),
        "[[[ 0  1  2\n    3  4  5]]\n\n [[ 6  7  8\n    9 10 11]]]"
    );
    let summary = "array([[   0, ...,   49],\n       ...,\n       [1950, ..., 1999]], shape=(40, 50), dtype=int32)";
    assert_eq!(print(&data, kind, &[40, 50], true, &[("edgeitems", 1)]), summary);
}

#[test]
fn arrays_without_axes_or_elements_have_their_own_forms() {
    let kind = Scalar::Bool as i64;
    assert_eq!([false, true].map(|as_repr| print(&[true], kind, &[], as_repr, &[])), ["True", "array(True)"]);
    assert_eq!(print(&[true], kind, &[1], false, &[]), "[ True]");
    assert_eq!(print(&[true], kind, &[0, 3], true, &[]), "array([], shape=(0, 3), dtype=bool)");
}
