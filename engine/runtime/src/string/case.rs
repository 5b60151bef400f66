//! Changes of case, and the `is...` methods.

use unicode_case_mapping::{to_lowercase, to_titlecase, to_uppercase};

use super::unicode::{self, is_cased, is_lower, is_title, is_upper};
use super::{NewStr, Str};
use crate::binding::routines;
use crate::{Context, Result};

routines![
    str_upper,
    str_lower,
    str_title,
    str_capitalize,
    str_swapcase,
    str_casefold,
    str_isalpha,
    str_isalnum,
    str_isascii,
    str_isdecimal,
    str_isdigit,
    str_isnumeric,
    str_isspace,
    str_isprintable,
    str_isidentifier,
    str_islower,
    str_isupper,
    str_istitle,
];

#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
    Title,
    Same,
}

/// Changes the case of one character, which may become up to three.
fn convert(code: u32, case: Case) -> impl Iterator<Item = u32> + Clone {
    let mapped = match (char::from_u32(code), case) {
        (Some(c), Case::Lower) => [to_lowercase(c)[0], to_lowercase(c)[1], 0],
        (Some(c), Case::Upper) => to_uppercase(c),
        (Some(c), Case::Title) => to_titlecase(c),
        _ => [0; 3],
    };
    let [first, rest @ ..] = mapped;
    std::iter::once(if first == 0 { code } else { first }).chain(rest.into_iter().filter(|&code| code != 0))
}

fn recase(text: Str<'_>, choose: impl Fn(usize) -> Case + Copy) -> Result<NewStr> {
    NewStr::from_code_points(text.code_points().enumerate().flat_map(|(at, code)| match choose(at) {
        Case::Lower if code == 'Σ'.into() && ends_word(text, at) => convert('ς'.into(), Case::Same),
        case => convert(code, case),
    }))
}

fn ends_word(text: Str<'_>, at: usize) -> bool {
    let counts = |&code: &u32| !unicode::is_case_ignorable(code);
    let before = text.code_points().take(at).rfind(counts);
    let after = text.code_points().skip(at + 1).find(counts);
    before.is_some_and(is_cased) && !after.is_some_and(is_cased)
}

fn follows_cased(text: Str<'_>, at: usize) -> bool {
    at > 0 && is_cased(text.at(at - 1))
}

fn str_upper(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    recase(text, |_| Case::Upper)
}

fn str_lower(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    recase(text, |_| Case::Lower)
}

fn str_title(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    recase(text, |at| if follows_cased(text, at) { Case::Lower } else { Case::Title })
}

fn str_capitalize(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    recase(text, |at| if at == 0 { Case::Title } else { Case::Lower })
}

fn str_swapcase(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    recase(text, |at| match text.at(at) {
        code if is_upper(code) => Case::Lower,
        code if is_lower(code) => Case::Upper,
        _ => Case::Same,
    })
}

/// Folding is a round trip through upper case, except for the dotless i and for Cherokee, which folds upwards.
fn str_casefold(_: &mut Context<'_>, text: Str<'_>) -> Result<NewStr> {
    let up = |code| convert(code, if code == 'ı'.into() { Case::Same } else { Case::Upper });
    let down = |code| convert(code, if matches!(code, 0x13a0..=0x13f5) { Case::Same } else { Case::Lower });
    NewStr::from_code_points(text.code_points().flat_map(down).flat_map(up).flat_map(down))
}

/// Defines the methods that are true if a string is not empty and all of its characters are in some class.
macro_rules! classes {
    ($($name:ident = $class:expr;)*) => {$(
        fn $name(text: Str<'_>) -> bool {
            text.len() > 0 && text.code_points().all($class)
        }
    )*};
}

classes! {
    str_isalpha = unicode::is_alpha;
    str_isalnum = |code| unicode::is_alpha(code) || unicode::is_numeric(code);
    str_isdecimal = unicode::is_decimal;
    str_isdigit = unicode::is_digit;
    str_isnumeric = unicode::is_numeric;
    str_isspace = unicode::is_space;
}

fn str_isascii(text: Str<'_>) -> bool {
    text.is_ascii()
}

fn str_isprintable(text: Str<'_>) -> bool {
    text.code_points().all(unicode::is_printable)
}

fn str_isidentifier(text: Str<'_>) -> bool {
    let mut codes = text.code_points();
    codes.next().is_some_and(unicode::starts_identifier) && codes.all(unicode::continues_identifier)
}

fn str_islower(text: Str<'_>) -> bool {
    !text.code_points().any(|code| is_upper(code) || is_title(code)) && text.code_points().any(is_lower)
}

fn str_isupper(text: Str<'_>) -> bool {
    !text.code_points().any(|code| is_lower(code) || is_title(code)) && text.code_points().any(is_upper)
}

fn str_istitle(text: Str<'_>) -> bool {
    let mut cased = text.code_points().enumerate().filter(|&(_, code)| is_cased(code)).peekable();
    cased.peek().is_some() && cased.all(|(at, code)| is_lower(code) == follows_cased(text, at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn case_follows_context_and_may_change_the_length() {
        assert_eq!(run(|cx| str_upper(cx, "straße ÿ".into())), "STRASSE Ÿ");
        assert_eq!(run(|cx| str_lower(cx, "ΣΑΣ. Σ".into())), "σας. σ");
        assert_eq!(run(|cx| str_title(cx, "they're ǆO ﬁt".into())), "They'Re ǅo Fit");
        assert_eq!(run(|cx| str_capitalize(cx, "aB cD".into())), "Ab cd");
        assert_eq!(run(|cx| str_swapcase(cx, "aBǅ".into())), "Abǅ");
        assert_eq!(run(|cx| str_casefold(cx, "ẞςı".into())), "ssσı");
    }

    #[test]
    fn classes_are_pythons() {
        let holding = |test: fn(Str<'_>) -> bool| {
            let texts = ["", "7", "²", "½", "五", "a_1", "Ab C", "É1", "\u{1c}"];
            texts.into_iter().filter(|&text| test(text.into())).collect::<Vec<_>>()
        };
        assert_eq!(holding(str_isdecimal), ["7"]);
        assert_eq!(holding(str_isdigit), ["7", "²"]);
        assert_eq!(holding(str_isnumeric), ["7", "²", "½", "五"]);
        assert_eq!(holding(str_isalpha), ["五"]);
        assert_eq!(holding(str_isidentifier), ["五", "a_1", "É1"]);
        assert_eq!(holding(str_istitle), ["Ab C", "É1"]);
        assert_eq!([str_islower, str_isupper, str_isspace].map(holding), [["a_1"], ["É1"], ["\u{1c}"]]);
    }
}
