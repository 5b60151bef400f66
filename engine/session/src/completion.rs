//! Completes names, attributes and commands, without running anything.

use jitpad_compiler::Compiler;
use jitpad_ir::{Name, TypeKind};
use jitpad_runtime::catch_panic;

use crate::{Session, commands};
use jitpad_jit::{Engine, MAIN};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte from which a candidate replaces the text, up to the cursor.
    pub start: usize,
    pub candidates: Vec<String>,
}

const KEYWORDS: &str = "False None True and as assert break continue def del elif else except finally for from global \
                        if import in is lambda nonlocal not or pass raise return try while with yield";

/// Whether `c` can be part of a name such as `np.linalg.solve`.
pub(crate) fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

impl Completions {
    /// `word` is the end of `before`, the text up to the cursor.
    fn of(word: &str, before: &str, known: impl IntoIterator<Item = String>) -> Completions {
        let mut candidates: Vec<String> = known.into_iter().filter(|name| name.starts_with(word)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        Completions { start: before.len() - word.len(), candidates }
    }
}

/// Completes the last line of a text, if it is a command that Python does not follow.
pub fn complete_command(engine: &mut Engine, before: &str) -> Option<Completions> {
    let line = before.rsplit('\n').next()?;
    Some(Completions::of(line.rsplit([' ', ',']).next()?, before, commands::words_for(engine, line)?))
}

impl Session {
    /// `cursor` counts bytes.
    pub fn complete(&mut self, text: &str, cursor: usize) -> Completions {
        let nothing = Completions { start: text.floor_char_boundary(cursor), candidates: Vec::new() };
        self.look_up(|session| session.completions(text, cursor)).unwrap_or(nothing)
    }

    /// Answers a question that is asked while typing. A panic there costs only the answer.
    pub(crate) fn look_up<T>(&mut self, find: impl FnOnce(&mut Session) -> T) -> Option<T> {
        catch_panic(|| find(self)).map_err(|panic| self.engine.compiler.recover(panic)).ok()
    }

    fn completions(&mut self, text: &str, cursor: usize) -> Completions {
        let before = &text[..text.floor_char_boundary(cursor)];
        if let Some(completions) = complete_command(&mut self.engine, before) {
            return completions;
        }
        let line = before.rsplit('\n').next().unwrap_or_default();
        let (lead, path) = line.split_at(line.trim_end_matches(is_in_path).len());
        let (owner, word) = path.rsplit_once('.').map_or((None, path), |(owner, word)| (Some(owner), word));
        let names = match lead.split_whitespace().collect::<Vec<_>>()[..] {
            ["from"] | ["import", ..] => modules_in(owner),
            ["from", _] => vec!["import"],
            ["from", module, "import", ..] => self.names_in_module(module.into()),
            _ => self.names_in(owner),
        };
        Completions::of(word, before, names.into_iter().map(String::from))
    }

    fn names_in(&mut self, owner: Option<&str>) -> Vec<&'static str> {
        let compiler = &mut self.engine.compiler;
        let Some(owner) = owner else {
            let globals = compiler.global_names(MAIN.into()).into_iter().map(Name::as_str);
            return globals.chain(compiler.library_names("builtins")).chain(KEYWORDS.split_whitespace()).collect();
        };
        match compiler.type_at(MAIN.into(), owner) {
            Some(ty) if let TypeKind::Module(module) = ty.kind() => self.names_in_module(*module),
            Some(ty) => compiler.member_names(ty),
            None => Vec::new(),
        }
    }

    fn names_in_module(&mut self, module: Name) -> Vec<&'static str> {
        let globals = self.engine.compiler.global_names(module).into_iter().map(Name::as_str);
        globals.chain(self.engine.compiler.library_names(&module)).chain(modules_in(Some(&module))).collect()
    }
}

/// The library's modules that are directly in a package, or in none.
fn modules_in(package: Option<&str>) -> Vec<&'static str> {
    let within = |module: &'static str| match package {
        Some(package) => module.strip_prefix(package)?.strip_prefix('.'),
        None => Some(module),
    };
    Compiler::library_modules().filter_map(within).filter(|name| !name.contains('.')).collect()
}
