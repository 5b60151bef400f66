//! Parses the templates of `str.format` and `%`.
//!
//! A template becomes a buffer of strings, four for each field: the text before the field, the name of its argument,
//! its conversion, and its format spec. The text after the last field ends the buffer.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use jitpad_ir::ErrorKind;
use rustc_hash::FxHashMap;

use super::spec::invalid;
use crate::binding::routines;
use crate::error::fail;
use crate::string::NewStr;
use crate::string::split::buffer_of;
use crate::{Context, Object, Owned, Result, Str};

routines![brace_template, percent_template];

fn brace_template(_: &mut Context<'_>, template: Str<'_>) -> Result<Owned> {
    parsed(template, Syntax::Braces, |text| braces(text, &mut Numbering::default()))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Syntax {
    Braces,
    Percent,
    Bytes,
}

/// The pieces of a template. A constant one is parsed only once, and its pieces are constants too.
fn parsed(template: Str<'_>, syntax: Syntax, parse: impl FnOnce(&str) -> Result<Vec<String>>) -> Result<Owned> {
    thread_local! {
        static CONSTANTS: RefCell<FxHashMap<(usize, Syntax), Object<'static>>> = RefCell::default();
    }
    let Some(address) = template.constant_address() else {
        return buffer_of(parse(&template.to_str())?.iter().map(|piece| NewStr::from_text(piece)));
    };
    CONSTANTS.with_borrow_mut(|constants| match constants.entry((address, syntax)) {
        Entry::Occupied(known) => Ok((*known.get()).into()),
        Entry::Vacant(vacant) => {
            let pieces = buffer_of(parse(&template.to_str())?.iter().map(|piece| Ok(NewStr::constant(piece))))?;
            Ok((*vacant.insert(pieces.into_immortal())).into())
        }
    })
}

#[derive(Default)]
struct Numbering {
    automatic: usize,
    is_manual: bool,
}

impl Numbering {
    fn name(&mut self, written: &str) -> Result<String> {
        if written.contains(['.', '[']) {
            return fail(
                ErrorKind::UnsupportedError,
                "an attribute or index in a field of str.format is not supported",
            );
        }
        self.is_manual |= written.parse::<usize>().is_ok();
        self.automatic += usize::from(written.is_empty());
        match written {
            _ if !self.is_manual || self.automatic == 0 => {}
            "" => return invalid("cannot switch from manual field specification to automatic field numbering"),
            _ => return invalid("cannot switch from automatic field numbering to manual field specification"),
        }
        Ok(if written.is_empty() { (self.automatic - 1).to_string() } else { written.into() })
    }
}

fn braces(mut rest: &str, numbering: &mut Numbering) -> Result<Vec<String>> {
    let mut pieces = Vec::new();
    let mut text = String::new();
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        text += &rest[..at];
        if let Some(after) = after.strip_prefix(brace) {
            (text, rest) = (text + brace, after);
            continue;
        }
        if brace == "}" || after.is_empty() {
            return invalid(format!("Single '{brace}' encountered in format string"));
        }
        let mut depth = 1;
        let Some(end) = after.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        }) else {
            return invalid("expected '}' before end of string");
        };
        let (head, spec) = after[..end].split_once(':').unwrap_or((&after[..end], ""));
        let (name, conversion) = head.split_once('!').unwrap_or((head, ""));
        if !["", "r", "s", "a"].contains(&conversion) {
            return invalid(format!("Unknown conversion specifier {conversion}"));
        }
        pieces.extend([
            std::mem::take(&mut text),
            numbering.name(name)?,
            conversion.into(),
            numbered(spec, numbering)?,
        ]);
        rest = &after[end + 1..];
    }
    pieces.push(text + rest);
    Ok(pieces)
}

/// Gives each nested field of a format spec an explicit number, so that the spec can be filled in apart from its
/// template.
fn numbered(spec: &str, numbering: &mut Numbering) -> Result<String> {
    let field = |pieces: &[String]| match pieces {
        [text, name, _, spec] => format!("{text}{{{name}:{spec}}}"),
        last => last.concat(),
    };
    Ok(if spec.contains('{') { braces(spec, numbering)?.chunks(4).map(field).collect() } else { spec.into() })
}

/// Parses a `%` template. A field's conversion is the letter that ends it, and its name is the key in parentheses, if
/// it has one.
fn percent_template(_: &mut Context<'_>, template: Str<'_>, is_bytes: bool) -> Result<Owned> {
    parsed(template, if is_bytes { Syntax::Bytes } else { Syntax::Percent }, |text| percent_pieces(text, is_bytes))
}

fn percent_pieces(template: &str, is_bytes: bool) -> Result<Vec<String>> {
    let mut pieces = Vec::new();
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, field)) = rest.split_once('%') {
        text += before;
        if let Some(after) = field.strip_prefix('%') {
            (text, rest) = (text + "%", after);
            continue;
        }
        let (key, field) = field.strip_prefix('(').and_then(|field| field.split_once(')')).unwrap_or(("", field));
        let (options, field) = field.split_at(field.find(|c| !"#0123456789-+ .*".contains(c)).unwrap_or(field.len()));
        let field = field.strip_prefix(['h', 'l', 'L']).unwrap_or(field);
        let Some(kind) = field.chars().next() else { return invalid("incomplete format") };
        let kind = if is_bytes && kind == 'b' { 's' } else { kind };
        if !"sradiuxXoceEfFgG".contains(kind) {
            let index = template[..template.len() - field.len()].chars().count();
            return invalid(format!("unsupported format character '{kind}' ({:#x}) at index {index}", kind as u32));
        }
        pieces.extend([std::mem::take(&mut text), key.into(), kind.into(), percent_spec(options, kind)?]);
        rest = &field[1..];
    }
    pieces.push(text + rest);
    Ok(pieces)
}

/// Translates a `%` field's flags, width and precision into the equivalent format spec.
fn percent_spec(options: &str, kind: char) -> Result<String> {
    if options.is_empty() && "sracdiu".contains(kind) {
        return Ok(String::new());
    }
    let (flags, sizes) = options.split_at(options.find(|c| !"#0-+ ".contains(c)).unwrap_or(options.len()));
    let is_text = "srac".contains(kind);
    let is_integer = "diuxXo".contains(kind);
    let sizes = match sizes.split_once('.') {
        // An integer has one digit anyway, and a character ignores its precision.
        Some((width, digits)) if is_integer && matches!(digits.trim_start_matches('0'), "" | "1") => width,
        Some((width, digits)) if kind == 'c' && digits.bytes().all(|it| it.is_ascii_digit()) => width,
        _ => sizes,
    };
    if sizes.contains('*') || is_integer && sizes.contains('.') {
        return fail(ErrorKind::UnsupportedError, format!("the format %{options}{kind} is not supported"));
    }
    let flag = |flag: &'static str| Some(flag).filter(|flag| flags.contains(flag) && !is_text);
    let (align, zero) = match flag("0") {
        _ if flags.contains('-') => ("<", ""),
        Some(zero) => ("", zero),
        None => (">", ""),
    };
    let sign = flag("+").or(flag(" ")).unwrap_or("");
    let alternate = flag("#").unwrap_or("");
    let precision = if sizes.ends_with('.') { "0" } else { "" };
    let kind = match kind {
        'i' | 'u' => 'd',
        _ if is_text => 's',
        _ => kind,
    };
    Ok(format!("{align}{sign}{alternate}{zero}{sizes}{precision}{kind}"))
}
