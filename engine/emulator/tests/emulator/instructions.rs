//! Single instructions, from the table in `instructions.txt`, and the math that the emulator supplies.

use std::iter;

use jitpad_device::LaunchShape;

use crate::support::{check, emulator, module, run, sanitized};

#[test]
fn every_case_in_the_table() {
    for case in include_str!("instructions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (code, bits) = case.split_once(" => ").unwrap();
        let widen = if bits.len() == 8 { "cvt.u64.u32 %d0, %r0;" } else { "" };
        let ptx = module("", &format!("{code}; {widen} st.global.v2.u64 [%data], {{%d0, 0}};"));
        check(&ptx, LaunchShape::new(1, 1), [u64::from_str_radix(bits, 16).unwrap(), 0]);

        // A full warp takes another path through the interpreter than a lone lane does.
        if !code.contains('[') {
            let ptx = module("", &format!("{code}; {widen} st.global.u64 [%own], %d0;"));
            check(&ptx, LaunchShape::new(1, 35), iter::repeat_n(u64::from_str_radix(bits, 16).unwrap(), 35));
        }
    }
}

#[test]
fn undefined_libdevice_functions_are_answered() {
    let call = |name: &str, result: &str, arguments: &[(&str, &str)]| {
        let mut body = format!("{{ .param .{result} result;");
        for (index, (ty, value)) in arguments.iter().enumerate() {
            body += &format!(".param .{ty} p{index}; st.param.{ty} [p{index}], {value};");
        }
        let names: Vec<_> = (0..arguments.len()).map(|index| format!("p{index}")).collect();
        body += &format!("call.uni (result), __nv_{name}, ({});", names.join(", "));
        body += &format!("ld.param.{result} %d0, [result]; }} st.global.{result} [%data+8], %d0;");
        run(&emulator(), &module("", &body), LaunchShape::new(1, 1), &[0, 0], &sanitized()).unwrap()
    };
    assert_eq!(call("atan2", "f64", &[("f64", "1.0"), ("f64", "0.0")])[1], std::f64::consts::FRAC_PI_2.to_bits());
    assert_eq!(call("tgammaf", "f32", &[("f32", "5.0")])[1], 24f32.to_bits().into());
    assert_eq!(call("lgamma", "f64", &[("f64", "2.0")])[1], 0);
    assert_eq!(call("ldexpf", "f32", &[("f32", "3.0"), ("b32", "-1")])[1], 1.5f32.to_bits().into());
    assert_eq!(call("frexp", "f64", &[("f64", "12.0"), ("b64", "%data")]), [4, 0.75f64.to_bits()]);
}
