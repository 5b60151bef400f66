use jitpad_ir::Type;

fn ty(text: &str) -> Type {
    crate::parse(&format!("typed function f -> {text} {{\nblock0:\nunreachable\n}}")).result
}

#[test]
fn leaves_lie_as_in_a_c_struct() {
    for (text, leaves, size, align) in [
        ("None", "", 0, 1),
        ("str", "ref@0", 8, 8),
        ("tuple[bool, float, int16]", "bool_@0 float64@8 int16@16", 24, 8),
        ("tuple[int8, tuple[int8, int32], None]", "int8@0 int8@4 int32@8", 12, 4),
        ("float32[:]", "ref@0 ptr@8 int64@16 int64@24", 32, 8),
        ("int | None", "uint8@0 int64@8", 16, 8),
        ("int | str | tuple[int, int, str]", "uint8@0 int64@8 ref@16 int64@24", 32, 8),
    ] {
        let layout = ty(text).layout();
        let found: Vec<_> = layout.leaves.iter().map(|leaf| format!("{}@{}", leaf.scalar, leaf.offset)).collect();
        assert_eq!((found.join(" ").as_str(), layout.size, layout.align), (leaves, size, align), "{text}");
    }
}

#[test]
fn only_counted_references_are_listed() {
    let layout = ty("tuple[ptr, list[int], tuple[int, str]]").layout();
    assert_eq!(layout.ref_offsets().collect::<Vec<_>>(), [8, 24]);
    assert_eq!(layout.field_offsets, [0, 8, 16]);
}

#[test]
fn a_type_without_leaves_is_a_singleton_if_it_has_a_value() {
    let singletons =
        ["tuple[None, Literal[1]]", "type[int]", "Never", "unbound | None"].map(|text| ty(text).is_singleton());
    assert_eq!(singletons, [true, true, false, false]);
}
