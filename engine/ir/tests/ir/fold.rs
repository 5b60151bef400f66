use crate::parse;

/// Returns what the last instruction folds to, or `-` if it does not fold.
fn folded(insts: &str) -> String {
    let params = "v0: int, v1: float, v2: bool, v3: int | None";
    let mut function = parse(&format!("typed function f -> None {{\nblock0({params}):\n{insts}\nreturn None\n}}"));
    let last = function.insts().last().unwrap();
    let inst = function[last].clone();
    let ty = function.ty(last);
    let Some(value) = jitpad_ir::fold(&mut function, &inst.op, &inst.args, ty) else { return "-".into() };
    function.as_constant(value).map_or(value.to_string(), ToString::to_string)
}

fn check(cases: &[(&str, &str)]) {
    for (insts, expected) in cases {
        assert_eq!(folded(&format!("v9: {insts}")), *expected, "{insts}");
    }
}

#[test]
fn integers_wrap() {
    check(&[
        ("int8 = add int8(127), int8(1)", "int8(-128)"),
        ("int8 = abs int8(-128)", "int8(-128)"),
        ("uint8 = shl uint8(3), uint8(15)", "uint8(128)"),
        ("int = shr -8, 1", "-4"),
        ("int = rem -7, 2", "-1"),
        ("int = div 1, 0", "-"),
        ("uint16 = leading_zeros uint16(0)", "uint16(16)"),
        ("uint = mul uint(18446744073709551615), uint(18446744073709551615)", "uint(1)"),
        ("uint = mul_high uint(18446744073709551615), uint(18446744073709551615)", "uint(18446744073709551614)"),
        ("bool = overflows[mul] uint(18446744073709551615), uint(18446744073709551615)", "True"),
        ("bool = overflows[sub] uint8(1), uint8(1)", "False"),
    ]);
}

#[test]
fn floats_follow_ieee() {
    check(&[
        ("float = rint 2.5", "2.0"),
        ("float = div -1.0, 0.0", "-inf"),
        ("bool = ne NaN, NaN", "True"),
        ("bool = le NaN, 1.0", "False"),
        ("uint8 = cast 300.0", "uint8(255)"),
        ("int = cast NaN", "0"),
        ("float32 = cast 9007199791611905", "float32(9007200000000000.0)"),
        ("int = bitcast -0.0", "-9223372036854775808"),
        ("float = add v1, 0.0", "-"),
        ("bool = eq v1, v1", "-"),
    ]);
}

#[test]
fn identities_need_no_constants() {
    check(&[
        ("int = add 0, v0", "v0"),
        ("int = sub 0, v0", "-"),
        ("int = mul v0, 0", "0"),
        ("bool = and True, v2", "v2"),
        ("bool = or v2, True", "True"),
        ("bool = ge v0, v0", "True"),
        ("int = select False, 1, v0", "v0"),
        ("bool = not v2\nv10: bool = not v9", "v2"),
        ("tuple[int, float] = make v0, v1\nv10: float = field[1] v9", "v1"),
        ("int | None = retag v0\nv10: bool = holds[None] v9", "False"),
        ("bool = holds[int] v3", "-"),
        ("int = call[g] 1", "-"),
    ]);
}
