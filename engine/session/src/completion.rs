//! Completes names, attributes and commands, without running anything.

use jitpad_ir::{GlobalId, Name, TypeKind};

use crate::execute::MAIN;
use crate::{Session, commands};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The byte from which a candidate replaces the text, up to the cursor.
    pub start: usize,
    pub candidates: Vec<String>,
}

const KEYWORDS: &str = "False None True and as assert break continue def del elif else except finally for from global \
                        if import in is lambda nonlocal not or pass raise return try while with yield";

impl Session {
    /// `cursor` counts bytes.
    pub fn complete(&mut self, text: &str, cursor: usize) -> Completions {
        let before = &text[..text.floor_char_boundary(cursor)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_part = |c: char| c.is_alphanumeric() || c == '_';
        let (word, known) = match commands::words_for(&mut self.engine, line) {
            Some(words) => (line.rsplit([' ', ',']).next().unwrap_or_default(), words),
            None => {
                let path = line.rsplit(|c| !is_part(c) && c != '.').next().unwrap_or_default();
                let (owner, word) = path.rsplit_once('.').map_or((None, path), |(owner, word)| (Some(owner), word));
                (word, self.names_in(owner).into_iter().map(String::from).collect())
            }
        };
        let mut candidates: Vec<String> = known.into_iter().filter(|name| name.starts_with(word)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        Completions { start: before.len() - word.len(), candidates }
    }

    fn names_in(&mut self, owner: Option<&str>) -> Vec<&'static str> {
        let compiler = &mut self.engine.compiler;
        let Some(owner) = owner else {
            let globals = compiler.global_names(MAIN.into()).into_iter().map(Name::as_str);
            return globals.chain(compiler.library_names("builtins")).chain(KEYWORDS.split_whitespace()).collect();
        };
        let (first, rest) = owner.split_at(owner.find('.').unwrap_or(owner.len()));
        let ty = compiler.present_type(GlobalId { module: MAIN.into(), name: first.into() });
        match ty.kind() {
            TypeKind::Module(module) => {
                let module = Name::from(format!("{module}{rest}"));
                compiler
                    .global_names(module)
                    .into_iter()
                    .map(Name::as_str)
                    .chain(compiler.library_names(&module))
                    .collect()
            }
            _ if rest.is_empty() => compiler.member_names(ty),
            _ => Vec::new(),
        }
    }
}
