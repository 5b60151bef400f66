use super::*;
use crate::testing::run;

#[test]
fn floats_take_the_fewest_digits() {
    let texts = [1e16, 1e-5, -0.0, 100.0, 0.0001, 2f64.powi(49) + 0.25, -f64::NAN].map(|x| float_text(x, false, true));
    assert_eq!(texts, ["1e+16", "1e-05", "-0.0", "100.0", "0.0001", "562949953421312.2", "nan"]);
    assert_eq!([0.1, 1e-4, 1e6].map(|x| run(|cx| float32_to_str(cx, x))), ["0.1", "1e-04", "1e+06"]);
    assert_eq!([(0.0, -2.0), (-0.0, 1.5)].map(|(x, y)| complex_text(x, y, false)), ["-2j", "(-0+1.5j)"]);
}

#[test]
fn integers_follow_the_spec() {
    for (n, spec, expected) in [
        (1234, "08,", "0,001,234"),
        (-255, "#012_X", "-0X0000_00FF"),
        (7, "€=+5", "+€€€7"),
        (0x20ac, "^4c", " €  "),
        (1, ".1%", "100.0%"),
        (1, ".2", "ValueError: Precision not allowed in integer format specifier"),
        (1, ",x", "ValueError: Cannot specify ',' with 'x'."),
        (1, "1125899906842624", "MemoryError: unable to allocate 4294967296 MiB"),
    ] {
        assert_eq!(run(|cx| format_int(cx, n, spec.into())), expected);
    }
}

#[test]
fn floats_follow_the_spec() {
    for (x, spec, expected) in [
        (1234.5, "012,.2f", "0,001,234.50"),
        (2.5, ".0f", "2"),
        (123.0, ".3", "1.23e+02"),
        (123.0, "#.3g", "123."),
        (-0.001, "z.1f", "0.0"),
        (1e-7, "G", "1E-07"),
        (f64::INFINITY, "+06,F", "+00INF"),
        (1.0, "d", "ValueError: Unknown format code 'd' for object of type 'float'"),
    ] {
        assert_eq!(run(|cx| format_float(cx, x, spec.into())), expected);
    }
    assert_eq!(run(|cx| format_float(cx, 0.5, ".70000f".into())).len(), 70_002);
    assert_eq!(run(|cx| format_complex(cx, 1.0, -2.0, ">10.1f".into())), "  1.0-2.0j");
}

#[test]
fn strings_are_cut_and_padded() {
    let texts = ["*^5.2", "05", "+"].map(|spec| run(|cx| format_str(cx, "ab€".into(), spec.into())));
    assert_eq!(texts, ["*ab**", "ab€00", "ValueError: Sign not allowed in string format specifier"]);
}
