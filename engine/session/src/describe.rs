//! Describes names, for `NAME?`, `:help NAME` and a notebook's tooltips.

use jitpad_compiler::{Callable, Compiler, Globals as _};
use jitpad_ir::{GlobalId, Name, Span, Type, TypeKind};
use jitpad_jit::{MAIN, errors};
use jitpad_output::{Entry, Output, truncate};

use crate::cell::is_in_path;
use crate::executor::Executor;
use crate::{commands, pyplot_signatures};

/// A container with more items is counted instead of shown.
const MAX_SHOWN_ITEMS: u64 = 10;
const MAX_SHOWN_CHARACTERS: usize = 60;

/// Describes the name at the byte `cursor`, or else the function whose call the cursor is in.
pub fn inspect(executor: &mut Executor, text: &str, cursor: usize, with_source: bool) -> Option<Output> {
    let (before, after) = text.split_at(text.floor_char_boundary(cursor));
    let end = before.len() + after.find(|c| !is_in_path(c) || c == '.').unwrap_or(after.len());
    let line = text[..end].rsplit('\n').next().unwrap_or_default();
    if let Some(help) = line.strip_prefix(':').and_then(commands::help_for) {
        return Some(Output::Note(help));
    }
    let mut paths = std::iter::once(path_at_end(&text[..end])).chain(open_call(before));
    paths.find_map(|path| describe_name(executor, path, with_source))
}

pub fn path_at_end(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_path).len()..]
}

/// The name before the innermost parenthesis that is open at the end of a text.
pub fn open_call(text: &str) -> Option<&str> {
    let mut depth = 0;
    let is_open = |c: char| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    };
    text.rfind(is_open).map(|at| path_at_end(&text[..at]))
}

/// The function or class that a name such as `np.sum` refers to.
pub fn callable_at(compiler: &mut Compiler, path: &str) -> Option<Callable> {
    jitpad_compiler::callable_at(compiler, MAIN.into(), path).or_else(|| {
        let ty = jitpad_compiler::type_at(compiler, MAIN.into(), path)?;
        let parameters = pyplot_signatures::parameters(ty, path.rsplit('.').next()?)?;
        Some(Callable { parameters, doc: None, span: None, overloads: Vec::new() })
    })
}

/// Describes a name such as `f` or `np.linalg.solve`.
pub fn describe_name(executor: &mut Executor, path: &str, with_source: bool) -> Option<Output> {
    let mut sections = Vec::new();
    let compiler = &mut executor.engine.compiler;
    match (callable_at(compiler, path), jitpad_compiler::type_at(compiler, MAIN.into(), path)) {
        (Some(callable), _) => describe_callable(executor, path, callable, with_source, &mut sections),
        (None, Some(ty)) => {
            sections.push(("Type", type_name(ty).into()));
            let is_variable = compiler.present_type(GlobalId { module: MAIN.into(), name: path.into() }) == ty;
            sections
                .extend(is_variable.then(|| summary(executor, path, ty)).flatten().map(|text| ("Value", text.into())));
        }
        (None, None) => return None,
    }
    Some(Output::Description(sections))
}

fn describe_callable(
    executor: &mut Executor,
    path: &str,
    callable: Callable,
    with_source: bool,
    sections: &mut Vec<(&str, Entry)>,
) {
    let Callable { parameters, doc, span, overloads } = callable;
    let specialisations = span.and_then(|_| executor.engine.inspector().specialisations_of(path));
    let sources = &executor.engine.compiler.sources;
    let place = |span: Span| {
        let frame = errors::frame(span, sources);
        format!("{}:{}", frame.file, frame.line)
    };
    let overload = |(target, span): (&str, Option<Span>)| format!("{target}: {}", span.map_or("Rust".into(), place));

    sections.push(("Signature", Entry::Source(format!("{path}({parameters})"))));
    sections.extend(doc.map(|doc| ("Docstring", dedented(&doc).into())));
    sections.push(("Defined", span.map_or("in jitpad's library".into(), |span| format!("at {}", place(span))).into()));
    sections.extend(specialisations.map(|lines| ("Specialisations", lines)));
    if !overloads.is_empty() {
        sections.push(("Overloads", Entry::Lines(overloads.into_iter().map(overload).map(Entry::from).collect())));
    }
    if let Some(Span { file, start, end }) = span.filter(|_| with_source) {
        sections.push(("Source", Entry::Source(sources[file].text[start as usize..end as usize].into())));
    }
}

/// A variable's name, its type, and a summary of its value.
pub fn describe_variable(executor: &mut Executor, name: Name) -> [String; 3] {
    let ty = executor.engine.compiler.present_type(GlobalId { module: MAIN.into(), name });
    [name.to_string(), type_name(ty), summary(executor, &name, ty).unwrap_or_default()]
}

/// A short summary of a variable's value. Returns `None` if the type already says all that there is.
fn summary(executor: &mut Executor, name: &str, ty: Type) -> Option<String> {
    match ty.kind() {
        TypeKind::Module(_) | TypeKind::Class(_) | TypeKind::TypeOf(_) => return None,
        TypeKind::Function(_) => {
            let parameters = jitpad_compiler::callable_at(&mut executor.engine.compiler, MAIN.into(), name)?.parameters;
            return Some(format!("{name}({})", truncate(&parameters, MAX_SHOWN_CHARACTERS)));
        }
        TypeKind::Object { .. } => {
            let length = value_of(executor, &format!("{name}.__len__()")).and_then(|it| it.repr()?.parse::<u64>().ok());
            if let Some(length) = length.filter(|&length| length > MAX_SHOWN_ITEMS) {
                return Some(format!("{length} items"));
            }
        }
        _ => {}
    }
    // The value is wrapped in a tuple, so that `None` is shown too and a figure is not drawn.
    match value_of(executor, &if ty.array().is_some() { name.into() } else { format!("({name},)") })? {
        Output::Array(array) => Some(array.summary()),
        value => {
            let repr = value.repr()?.strip_prefix('(')?.strip_suffix(",)")?;
            Some(truncate(repr, MAX_SHOWN_CHARACTERS).replace('\n', " "))
        }
    }
}

pub fn value_of(executor: &mut Executor, expression: &str) -> Option<Output> {
    let file = executor.engine.compiler.sources.add("<value>".into(), expression.into());
    let mut value = None;
    executor.run_python(file, 0..expression.len(), true, &mut |output| value = Some(output)).ok()?;
    value
}

fn type_name(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Function(_) => "function".into(),
        TypeKind::Module(name) => format!("module {name}"),
        // A record's fields are internal to the library, so only its class is named.
        TypeKind::Record { class, .. } if *class != "vartuple" => class.to_string(),
        _ => ty.to_string(),
    }
}

/// A docstring without the indentation that its function gave it.
fn dedented(doc: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = doc.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    doc.trim().lines().map(|line| &line[indent(line).min(margin)..]).collect::<Vec<_>>().join("\n")
}
