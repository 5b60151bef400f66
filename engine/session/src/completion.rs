//! Completes names, attributes, keywords, keys and commands, without running any of the user's code.

use jitpad_compiler::{Compiler, Globals as _};
use jitpad_ir::{Name, Type, TypeKind};
use jitpad_jit::{Engine, MAIN};

use crate::cell::is_in_path;
use crate::commands;
use crate::describe::{callable_at, open_call, path_at_end, value_of};
use crate::executor::Executor;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte from which a candidate replaces the text, up to the cursor.
    pub start: usize,
    pub candidates: Vec<String>,
}

const KEYWORDS: &str = "False None True and as assert break continue def del elif else except finally for from global \
                        if import in is lambda nonlocal not or pass raise return try while with yield";

const DICTS: [&str; 4] = ["dict", "defaultdict", "OrderedDict", "Counter"];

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

/// Completes the command, name, attribute, keyword argument or key that ends at the byte `cursor`.
pub fn complete(executor: &mut Executor, text: &str, cursor: usize) -> Completions {
    let before = &text[..text.floor_char_boundary(cursor)];
    if let Some(completions) = complete_command(&mut executor.engine, before).or_else(|| complete_key(executor, before))
    {
        return completions;
    }
    let compiler = &mut executor.engine.compiler;
    let line = before.rsplit('\n').next().unwrap_or_default();
    let (lead, path) = line.split_at(line.trim_end_matches(is_in_path).len());
    let (owner, word) = path.rsplit_once('.').map_or((None, path), |(owner, word)| (Some(owner), word));
    let mut keywords = Vec::new();
    let names = match lead.split_whitespace().collect::<Vec<_>>()[..] {
        ["from"] | ["import", ..] => modules_in(owner),
        ["from", _] => vec!["import"],
        ["from", module, "import", ..] => names_in_module(compiler, module.into()),
        _ if owner.is_some() => {
            let owner = type_at_end(compiler, &line[..line.len() - word.len() - 1]);
            owner.map(|owner| attributes(compiler, owner)).unwrap_or_default()
        }
        _ => {
            keywords = keyword_arguments(compiler, &before[..before.len() - word.len()]).unwrap_or_default();
            let globals = compiler.global_names(MAIN.into()).into_iter().map(Name::as_str);
            globals.chain(jitpad_compiler::library_names("builtins")).chain(KEYWORDS.split_whitespace()).collect()
        }
    };
    Completions::of(word, before, names.into_iter().map(String::from).chain(keywords))
}

/// Completes a string that follows `[`, with the keys of the dict before that.
fn complete_key(executor: &mut Executor, before: &str) -> Option<Completions> {
    let line = before.rsplit('\n').next()?;
    let (lead, word) = line.rsplit_once(['\'', '"'])?;
    let path = path_at_end(lead.strip_suffix('[')?);
    let quote = &line[lead.len()..][..1];
    let TypeKind::Object { class, params } =
        jitpad_compiler::type_at(&mut executor.engine.compiler, MAIN.into(), path)?.kind()
    else {
        return None;
    };
    if !DICTS.contains(&class.as_str()) || params.first() != Some(&Type::str()) {
        return None;
    }
    // A `repr` escapes the keys, and shows the separator as these four characters.
    let joined = value_of(executor, &format!("'\\0'.join({path})"))?;
    let keys = joined.repr()?.get(1..joined.repr()?.len() - 1)?.split("\\x00");
    Some(Completions::of(word, before, keys.filter(|key| !key.is_empty() && !key.contains(quote)).map(String::from)))
}

/// The `name=` of each parameter that can be passed by keyword, if an argument of a call starts after `text`.
fn keyword_arguments(compiler: &mut Compiler, text: &str) -> Option<Vec<String>> {
    let callee = open_call(text).filter(|_| text.trim_end().ends_with(['(', ',']))?;
    let parameters = callable_at(compiler, callee)?.parameters;
    let names = parameters.rsplit("/, ").next().filter(|rest| !rest.ends_with('/'))?.split(", ");
    let names = names.filter_map(|parameter| parameter.split(['=', ':']).next());
    let is_name = |name: &&str| name.starts_with(char::is_alphabetic) && name.chars().all(is_in_path);
    Some(names.filter(is_name).map(|name| format!("{name}=")).collect())
}

/// The type of the expression that ends a text, if that is made of names, strings, attributes and subscripts.
fn type_at_end(compiler: &mut Compiler, text: &str) -> Option<Type> {
    let rest = text.trim_end_matches(|c| is_in_path(c) && c != '.');
    let name = &text[rest.len()..];
    if let Some(owner) = rest.strip_suffix('.') {
        let owner = type_at_end(compiler, owner)?;
        return jitpad_compiler::attribute_type(compiler, owner, name);
    }
    if !name.is_empty() {
        return jitpad_compiler::type_at(compiler, MAIN.into(), name);
    }
    if text.ends_with(['\'', '"']) {
        return Some(Type::str());
    }
    let mut depth = 1;
    let opens = |c: char| {
        depth += i32::from(c == ']') - i32::from(c == '[');
        depth == 0
    };
    let (owner, index) = text.strip_suffix(']')?.rsplit_once(opens)?;
    let owner = type_at_end(compiler, owner)?;
    match owner.kind() {
        TypeKind::Object { class, params } if DICTS.contains(&class.as_str()) => params.get(1).copied(),
        _ if index.contains(':') => Some(owner),
        TypeKind::Array(array) if index.split(',').count() == usize::from(array.ndim) => Some(array.dtype),
        TypeKind::Array(_) | TypeKind::Str => Some(owner),
        TypeKind::Tuple(items) => {
            items.get(index.parse::<isize>().ok()?.checked_rem_euclid(items.len() as isize)? as usize).copied()
        }
        TypeKind::Object { params, .. } => params.first().copied(),
        _ => None,
    }
    .map(|item| compiler.resolve(item))
}

fn attributes(compiler: &mut Compiler, owner: Type) -> Vec<&'static str> {
    if let TypeKind::Module(module) = owner.kind() {
        return names_in_module(compiler, *module);
    }
    let own = jitpad_compiler::users_attributes(compiler, owner).into_iter().map(|(name, _)| name.as_str());
    own.filter(|name| !name.starts_with("__")).chain(jitpad_compiler::member_names(owner)).collect()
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
