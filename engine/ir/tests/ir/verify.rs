use jitpad_ir::verify;

use crate::parse;

/// Returns each error of the verifier, prefixed with the line that it is shown under.
fn errors(stage: &str, body: &str) -> Vec<String> {
    let function = parse(&format!("{stage} function f -> int64 {{\nblock0(v0: int64, v1: bool_):\n{body}\n}}"));
    let report = verify(&function).err().map(|error| error.to_string()).unwrap_or_default();
    let lines: Vec<&str> = report.lines().map(str::trim).collect();
    lines.windows(2).filter(|pair| pair[1].starts_with("^^^")).map(|pair| pair.join(" ")).collect()
}

#[test]
fn layout_order_and_unreachable_blocks_do_not_matter() {
    let body = "jump block2\nblock1:\nreturn v2\nblock2:\nv2: int64 = neg v0\njump block1\nblock3:\nreturn v1";
    assert_eq!(errors("lowered", body), [""; 0]);
}

#[test]
fn uses_must_be_dominated() {
    let body = "branch v1, block1, block2\nblock1:\nv2: int64 = neg v2\njump block2\nblock2:\nreturn v2";
    let error = "^^^ v2 is not defined on every path to here";
    assert_eq!(errors("typed", body), [format!("v2: int64 = neg v2 {error}"), format!("return v2 {error}")]);
}

#[test]
fn each_error_is_shown_under_its_line() {
    for (line, rest, error) in [
        ("v2: int64 = add v0, int32(1)", "return v0", "wrong operand types [int64, int32]"),
        ("v2: bool_ = cast v0", "return v0", "wrong operand types [int64]"),
        ("v2: int64 = load[any+0] v0", "return v0", "wrong operand types [int64]"),
        ("v2: int64 = add v0, 1", "return v0", "type int does not belong in the lowered stage"),
        ("v2: int64 = retag v0", "return v0", "not allowed in the lowered stage"),
        ("return v1", "", "wrong result type"),
        ("jump block0(v0, v1)", "", "nothing may jump to the entry"),
        ("jump block1(v1)", "block1(v2: int64):\nreturn v2", "the arguments do not match the parameters of block1"),
        ("branch v0, block1, block1", "block1:\nreturn v0", "the test is no boolean"),
    ] {
        assert_eq!(errors("lowered", &format!("{line}\n{rest}")), [format!("{line} ^^^ {error}")]);
    }
}

#[test]
fn a_jump_to_a_removed_block_is_an_error() {
    let mut function = parse("untyped function f {\nblock0:\njump block1\nblock1:\nreturn None\n}");
    function.layout.pop();
    assert!(verify(&function).unwrap_err().to_string().contains("^^^ block1 is gone"));
}
