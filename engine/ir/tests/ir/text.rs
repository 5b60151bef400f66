use jitpad_ir::{Callee, Function, Op, Terminator, Type, Value};

use crate::parse;

const UNTYPED: &str = r#"untyped function <lambda> {
block0(v3, v1):
    v4 = get_local[x]
    set_local[.0] v4
    v5 = bound[x] unbound
    v6 = get_name[np]
    v7 = peek_name[é]
    set_name[y] (1, ("a # b", -2.5e-9), None)
    v8 = attribute[sum] v6
    v9 = py.call v8(v1, *v3, axis=-1, under=True, under "cuda")
    v10 = py.getitem v9, "\n\"\\\u{7f}\0'"
    v11 = closure[code7] v1, v3
    try block4, block2
block2 cold:
    v20 = catch
    unreachable
block4:
    v21 = yield inf
    return NaN
}
"#;

const TYPED: &str = r#"typed function f -> int | None {
block0(v0: float64[:, ::1], v1: device complex64[::1, :], v2: bool_[:], v3: int8[], v4: dict[str, list[uint]]):
    v5: tuple[int, tuple[]] = make 1, <tuple[]>
    v6: int = field[0] v5
    v7: int | None = retag v6
    v8: bool = holds[None] v7
    v9: buffer[range(int, int)] = allocate[range(int, int)] 3
    v10: ptr = element v0, v6, 0
    v11: ref = reinterpret v9
    guard[IndexError "index {0} is out of bounds]"] v8, v6
    v12: Never = raising call[g[int]] <type[float32]>, <type[list]>, <module[numpy.linalg]>, <Literal["C"]>
    request[2] <complex>(1.0, -0.0), uint(18446744073709551615), float32(0.1), bool_(False)
    set_global[m.n.x] v7
    poll
    check_stack
    keep_alive v11
    return v7
}
"#;

const LOWERED: &str = r#"lowered function f -> None {
block0(v0: ptr):
    jump block2
block1(v9: float32):
    v10: float32 = fast mul v9, v3
    store[array+8] v0, v10
    branch v4, block1(v10), block3
block2:
    v1: ptr = reserve[shared 0]
    v2: int32 = atomic[cas] v1, int32(-1), int32(2)
    v3: float32 = bitcast v2
    v4: bool_ = overflows[add] v2, v2
    v5: ref = exchange[field+16] @cell[x: list[int]], @text["hi"]
    v6: ref = take[0] @global[m.x]
    v7: float64 = fast pure routine[llvm.nvvm.x] @site[1], @shape[str], @tag[int | str], ptr(0)
    v8: int32 = leading_zeros v2
    jump block1(float32(1e20))
block3:
    return None
}
"#;

#[test]
fn every_stage_reads_back_as_printed() {
    for text in [UNTYPED, TYPED, LOWERED] {
        assert_eq!(parse(text).to_string(), text);
    }
}

#[test]
fn comments_and_spacing_are_ignored() {
    let function = parse("# A\n\n typed function f -> int { # B\nblock0( v0 : int ) :\n  # C\n return v0 # D\n}\n");
    assert_eq!(function.to_string(), "typed function f -> int {\nblock0(v0: int):\n    return v0\n}\n");
}

#[test]
fn an_instruction_without_a_result_is_used_as_none() {
    let mut function = parse("typed function f -> None {\nblock0:\ncall[g]\nunreachable\n}");
    let entry = function.entry();
    let call = function.insts().next().unwrap();
    assert_eq!(function.ty(call), Type::none());
    function[entry].terminator = Terminator::Return(call);
    assert!(parse(&function.to_string()).to_string().contains("return None"));
}

#[test]
fn callees_are_numbered_by_definition_and_then_by_first_call() {
    let text = "typed function f -> None {\nblock0:\ncall[other]\ncall[g]\ncall[f]\ncall[other]\nreturn None\n}
        typed function g -> None {\nblock0:\nreturn None\n}";
    let f = &Function::parse_all(text).unwrap()[0];
    let number =
        |inst: Value| if let Op::Call(Callee::Function(id, _)) = f[inst].op { Some(id.as_u32()) } else { None };
    assert_eq!(f.insts().filter_map(number).collect::<Vec<_>>(), [2, 1, 0, 2]);
}

#[test]
fn errors_name_the_line() {
    let nested = format!("v1: {} = make", "tuple[".repeat(10_000));
    for (line, message) in [
        ("v1: int = frobnicate v0", "expected an operation, found `frobnicate v0`"),
        ("v1: int = add v0, v7", "v7 is not defined"),
        ("v0: int = neg 1", "v0 is defined twice"),
        ("v1: int8 = neg int8(128)", "expected a value of int8, found `128)`"),
        ("v1: function[g] = make", "a function's type cannot be rebuilt from its text"),
        ("v1: list[?] = make", "a type variable cannot be rebuilt from its text"),
        ("v1: int | int = retag v0", "int is in the union twice"),
        ("v4000000000: int = neg 1", "expected `v` and a number up to 1048576, found `v4000000000: int = neg 1`"),
        ("block1:", "the block above has no terminator"),
        ("jump block9\nblock1:", "block9 is not defined"),
        (&nested, "brackets nest too deeply"),
    ] {
        let error =
            Function::parse(&format!("typed function f -> int {{\nblock0(v0: int):\n{line}\nreturn v0\n}}")).err();
        assert_eq!(error.map(|error| error.to_string()), Some(format!("line 3: {message}")));
    }
}

#[test]
fn damaged_text_is_an_error_or_a_function_that_reads_back() {
    for text in [UNTYPED, TYPED, LOWERED] {
        for (at, c) in text.char_indices() {
            assert!(at + 1 == text.len() || Function::parse(&text[..at]).is_err());
            if let Ok(function) = Function::parse(&format!("{}{}", &text[..at], &text[at + c.len_utf8()..])) {
                assert_eq!(parse(&function.to_string()).to_string(), function.to_string());
            }
        }
    }
}
