//! The format mini-language: `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`.

use jitpad_ir::ErrorKind;

use crate::error::fail;
use crate::string::{NewStr, unicode};
use crate::{Result, Str};

pub(super) struct Spec {
    /// The name of the value's type, for errors.
    class: &'static str,
    pub fill: u32,
    pub align: char,
    pub sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

pub(super) fn invalid<T>(message: impl Into<String>) -> Result<T> {
    fail(ErrorKind::ValueError, message)
}

fn eat(rest: &mut &str, choices: &str) -> Option<char> {
    let first = rest.chars().next().filter(|&c| choices.contains(c))?;
    *rest = &rest[1..];
    Some(first)
}

fn number(rest: &mut &str) -> Result<Option<usize>> {
    let mut number = None;
    while let Some((c, digit)) = rest.chars().next().and_then(|c| Some((c, unicode::decimal_value(c.into())?))) {
        let next = number.unwrap_or(0isize).checked_mul(10).and_then(|tens| tens.checked_add(digit as isize));
        number = Some(next.map_or_else(|| invalid("Too many decimal digits in format string"), Ok)?);
        *rest = &rest[c.len_utf8()..];
    }
    Ok(number.map(isize::cast_unsigned))
}

impl Spec {
    pub fn parse(source: Str<'_>, class: &'static str) -> Result<Spec> {
        let text = source.to_str();
        let rest = &mut &*text;
        let fill = rest.char_indices().nth(1).filter(|&(_, c)| "<>=^".contains(c)).map(|(at, _)| {
            *rest = &rest[at..];
            source.at(0)
        });
        let align = eat(rest, "<>=^");
        let sign = eat(rest, "+- ");
        let no_negative_zero = eat(rest, "z").is_some();
        let alternate = eat(rest, "#").is_some();
        let zero = fill.is_none() && eat(rest, "0").is_some();
        let fill = fill.unwrap_or(if zero { '0' } else { ' ' }.into());
        let align = align.unwrap_or(match class {
            "str" => '<',
            _ if zero => '=',
            _ => '>',
        });
        let width = number(rest)?.unwrap_or(0);
        let grouping = eat(rest, ",_");
        if grouping.is_some_and(|first| rest.starts_with(if first == ',' { '_' } else { ',' })) {
            return invalid("Cannot specify both ',' and '_'.");
        }
        let precision = match eat(rest, ".") {
            Some(_) => Some(number(rest)?.map_or_else(|| invalid("Format specifier missing precision"), Ok)?),
            None => None,
        };
        if rest.chars().count() > 1 {
            return invalid(format!("Invalid format specifier '{text}' for object of type '{class}'"));
        }
        let kind = rest.chars().next().or((class == "str").then_some('s'));
        if let (Some(separator), Some(kind)) = (grouping, kind)
            && !("deEfFgG%".contains(kind) || separator == '_' && "boxX".contains(kind))
        {
            return invalid(format!("Cannot specify '{separator}' with '{kind}'."));
        }
        Ok(Spec { class, fill, align, sign, no_negative_zero, alternate, width, grouping, precision, kind })
    }

    pub fn require_kind(&self, known: &str) -> Result<()> {
        match self.kind.filter(|&kind| !known.contains(kind)) {
            Some(kind) => invalid(format!("Unknown format code '{kind}' for object of type '{}'", self.class)),
            None => Ok(()),
        }
    }

    pub fn sign(&self, is_negative: bool) -> &'static str {
        match self.sign {
            _ if is_negative => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        }
    }

    pub fn pad(&self, codes: impl Iterator<Item = u32> + Clone) -> Result<NewStr> {
        let spare = self.width.saturating_sub(codes.clone().count());
        let left = match self.align {
            '<' => 0,
            '^' => spare / 2,
            _ => spare,
        };
        NewStr::padded(codes, self.fill, left, spare - left)
    }

    /// Pads a number to the width. `head` is its sign and prefix, `digits` may be grouped, and `tail` is the rest.
    pub fn pad_number(&self, head: &str, digits: &str, tail: &str) -> Result<NewStr> {
        crate::memory::require_for::<char>(self.width)?;
        let room = if self.align == '=' { self.width.saturating_sub(head.len() + tail.len()) } else { 0 };
        let body = self.group(digits, if self.fill == u32::from('0') { room } else { 0 });
        let padding = std::iter::repeat_n(self.fill, room.saturating_sub(body.len()));
        self.pad(head.bytes().map(u32::from).chain(padding).chain(body.bytes().chain(tail.bytes()).map(u32::from)))
    }

    /// Inserts separators between groups of digits. It also adds leading zeros up to `width`, since those are grouped
    /// too.
    pub fn group(&self, digits: &str, width: usize) -> String {
        let Some(separator) = self.grouping.filter(|_| !digits.is_empty()) else { return digits.into() };
        let size = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let count = digits.len().max(width - width.saturating_sub(1) / (size + 1));
        let mut grouped = String::new();
        for (digit, left) in std::iter::repeat_n('0', count - digits.len()).chain(digits.chars()).zip((0..count).rev())
        {
            grouped.push(digit);
            grouped.extend((left > 0 && left % size == 0).then_some(separator));
        }
        grouped
    }
}
