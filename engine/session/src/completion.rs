//! Completes names, attributes and commands, without running anything.

use jitpad_compiler::{Compiler, Globals as _};
use jitpad_ir::{Name, TypeKind};
use jitpad_jit::{Engine, MAIN};

use crate::cell::is_in_path;
use crate::commands;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte from which a candidate replaces the text, up to the cursor.
    pub start: usize,
    pub candidates: Vec<String>,
}

const KEYWORDS: &str = "False None True and as assert break continue def del elif else except finally for from global \
                        if import in is lambda nonlocal not or pass raise return try while with yield";

impl Completions {
    /// Keeps the known names that start with `word`, which is the end of `before`, the text up to the cursor.
    fn of(word: &str, before: &str, known: impl IntoIterator<Item = String>) -> Completions {
        let mut candidates: Vec<String> = known.into_iter().filter(|name| name.starts_with(word)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        Completions { start: before.len() - word.len(), candidates }
    }
}

/// Completes the last line of a text, if that is a command that takes no Python code.
pub fn complete_command(engine: &mut Engine, before: &str) -> Option<Completions> {
    let line = before.rsplit('\n').next()?;
    Some(Completions::of(line.rsplit([' ', ',']).next()?, before, commands::words_for(engine, line)?))
}

/// Completes the command, name or attribute that ends at the byte `cursor`.
pub fn complete(engine: &mut Engine, text: &str, cursor: usize) -> Completions {
    let before = &text[..text.floor_char_boundary(cursor)];
    if let Some(completions) = complete_command(engine, before) {
        return completions;
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let (lead, path) = line.split_at(line.trim_end_matches(is_in_path).len());
    let (owner, word) = path.rsplit_once('.').map_or((None, path), |(owner, word)| (Some(owner), word));
    let names = match lead.split_whitespace().collect::<Vec<_>>()[..] {
        ["from"] | ["import", ..] => modules_in(owner),
        ["from", _] => vec!["import"],
        ["from", module, "import", ..] => names_in_module(&mut engine.compiler, module.into()),
        _ => names_in(&mut engine.compiler, owner),
    };
    Completions::of(word, before, names.into_iter().map(String::from))
}

fn names_in(compiler: &mut Compiler, owner: Option<&str>) -> Vec<&'static str> {
    let Some(owner) = owner else {
        let globals = compiler.global_names(MAIN.into()).into_iter().map(Name::as_str);
        return globals.chain(jitpad_compiler::library_names("builtins")).chain(KEYWORDS.split_whitespace()).collect();
    };
    match jitpad_compiler::type_at(compiler, MAIN.into(), owner) {
        Some(ty) if let TypeKind::Module(module) = ty.kind() => names_in_module(compiler, *module),
        Some(ty) => jitpad_compiler::member_names(ty),
        None => Vec::new(),
    }
}

fn names_in_module(compiler: &mut Compiler, module: Name) -> Vec<&'static str> {
    let globals = compiler.global_names(module).into_iter().map(Name::as_str);
    globals.chain(jitpad_compiler::library_names(&module)).chain(modules_in(Some(&module))).collect()
}

/// The library's modules that are directly in `package`, or at the top level if that is `None`.
fn modules_in(package: Option<&str>) -> Vec<&'static str> {
    let within = |module: &'static str| match package {
        Some(package) => module.strip_prefix(package)?.strip_prefix('.'),
        None => Some(module),
    };
    jitpad_compiler::library_modules().filter_map(within).filter(|name| !name.contains('.')).collect()
}
