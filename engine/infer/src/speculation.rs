//! What speculative code leaves to CPython: whatever cannot be undone, and whatever may not give exactly CPython's and
//! NumPy's answer. Each compiles to an `UnsupportedError`, so only a run that reaches it bails out.

use jitpad_abi::{Changes, Routine};
use jitpad_frontend::Code;
use jitpad_ir::{Attr, CodeKind, Constant, Name, Op, Type, TypeKind};

/// The attributes of library functions whose results may differ from Python's, each with the reason.
const INEXACT: &[(Attr, &str)] = &[
    (Attr::OrdersTies, "NumPy has its own order for ties"),
    (Attr::WarnsOfNan, "NumPy may have to warn of a slice that is all NaN"),
    (Attr::ChangesSettings, "it changes NumPy's settings"),
    (Attr::UsesLapack, "LAPACK has its own signs, orders and tolerances"),
    (Attr::ReturnsWrapper, "its result has to be Python's own object"),
];

/// The name prefixes of the routines that change a file or a random generator's state. That can be undone, because the
/// runtime saves the file first, and the host copies the state back only after a successful run.
const UNDOABLE: &[&str] = &["draw_", "new_pcg_stream", "random_", "seed_legacy_stream", "stream_"];

/// Exceptions to [`UNDOABLE`]: routines that are not deterministic, or whose state the host does not have.
const UNREPEATABLE: &[&str] = &["random_new", "random_unseed"];

/// Checks that speculative code may call this function. The error is the reason why not.
pub fn check_call(code: &Code) -> Result<(), String> {
    let Code { module, name, body, .. } = code;
    if code.kind != CodeKind::Prelude {
        let has_handler = code.is_generator && body.insts().any(|inst| body[inst].op == Op::Catch);
        return if has_handler { Err(format!("{name} would have to clean up when it is dropped")) } else { Ok(()) };
    }
    if code.attrs.contains(Attr::StandIn) {
        return Err(format!("{module}.{name} has an effect that cannot be rolled back"));
    }
    let inexact = INEXACT.iter().find(|&&(attr, _)| code.attrs.contains(attr));
    inexact.map_or(Ok(()), |(_, why)| Err(format!("{module}.{name} is left to Python: {why}")))
}

/// Checks that speculative code may call this routine. The error is the reason why not.
pub fn check_routine(routine: &Routine, is_numba: bool) -> Result<(), &'static str> {
    let name = routine.name;
    let is_undoable = UNDOABLE.iter().any(|start| name.starts_with(start)) && !UNREPEATABLE.contains(&name);
    match name {
        "exception_message" => Err("the text of an exception has to be Python's"),
        "array_to_str" => Err("an array has to be printed by NumPy"),
        _ if routine.changes != Changes::Session => Ok(()),
        // The host buffers what is written, and the others change nothing that a program can see.
        "write" | "write_later" | "new_identity" | "transform_rows" | "get_num_threads" | "get_thread_id" => Ok(()),
        // Reading the clock again after a rollback is harmless, since nothing derived from this reading was shown.
        "epoch_nanoseconds" | "monotonic_nanoseconds" => Ok(()),
        _ if is_undoable && is_numba => Err("the random state of jitted code cannot be rolled back"),
        _ if is_undoable => Ok(()),
        _ => Err("this has an effect that cannot be rolled back"),
    }
}

/// Whether values of this type have the same hashes as in CPython, which hashes functions and most instances by
/// address.
pub fn hashes_as_python(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Python(_) | TypeKind::Scalar(_) | TypeKind::Str | TypeKind::None | TypeKind::Var(_) => true,
        TypeKind::Tuple(parts)
        | TypeKind::Union(parts)
        | TypeKind::Record { fields: parts, .. }
        | TypeKind::Object { params: parts, .. } => parts.iter().copied().all(hashes_as_python),
        _ => false,
    }
}

const OPAQUE: &str = "<opaque>";

/// The type of a variable whose value the host cannot convert. Reading it raises an `UnsupportedError` that says that
/// the variable is `description`, such as "a Fraction".
pub fn opaque(description: &str) -> Type {
    Type::record(OPAQUE, [Constant::from(Name::new(description)).literal_type()])
}

/// The description in an [`opaque`] type, or `None` for any other type.
pub fn opaque_description(ty: Type) -> Option<Name> {
    match ty.kind() {
        TypeKind::Record { class, fields } if *class == OPAQUE => match fields[0].kind() {
            TypeKind::Literal(description) => description.as_text(),
            _ => None,
        },
        _ => None,
    }
}
