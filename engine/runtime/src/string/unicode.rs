//! Python's classes of characters, by Unicode 14 as in CPython 3.11.

use unicode_general_category::GeneralCategory::{self, *};
use unicode_general_category::get_general_category;

use super::exceptions;

fn category(code: u32) -> GeneralCategory {
    char::from_u32(code).map_or(Surrogate, get_general_category)
}

pub(crate) fn is_space(code: u32) -> bool {
    matches!(code, 0x1c..=0x1f) || char::from_u32(code).is_some_and(char::is_whitespace)
}

pub(crate) fn is_printable(code: u32) -> bool {
    match category(code) {
        SpaceSeparator => code == 0x20,
        Control | Format | Surrogate | PrivateUse | Unassigned | LineSeparator | ParagraphSeparator => false,
        _ => true,
    }
}

pub(crate) fn is_decimal(code: u32) -> bool {
    category(code) == DecimalNumber
}

/// The value of a decimal digit of any script. It relies on each script's digits running from 0 to 9 without a gap.
pub(crate) fn decimal_value(code: u32) -> Option<u32> {
    let position = (0..=code).rev().take_while(|&code| is_decimal(code)).count().checked_sub(1)?;
    Some(position as u32 % 10)
}

pub(super) fn is_digit(code: u32) -> bool {
    is_decimal(code) || exceptions::is_other_digit(code)
}

pub(super) fn is_numeric(code: u32) -> bool {
    matches!(category(code), DecimalNumber | LetterNumber | OtherNumber) || exceptions::is_numeric_letter(code)
}

pub(super) fn is_alpha(code: u32) -> bool {
    matches!(category(code), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter)
}

pub(super) fn is_lower(code: u32) -> bool {
    category(code) == LowercaseLetter || exceptions::is_other_lower(code)
}

pub(super) fn is_upper(code: u32) -> bool {
    category(code) == UppercaseLetter || exceptions::is_other_upper(code)
}

pub(super) fn is_title(code: u32) -> bool {
    category(code) == TitlecaseLetter
}

pub(super) fn is_cased(code: u32) -> bool {
    is_lower(code) || is_upper(code) || is_title(code)
}

pub(super) fn is_case_ignorable(code: u32) -> bool {
    const WITHIN_WORDS: &str = "'.:\u{b7}\u{387}\u{55f}\u{5f4}\u{2018}\u{2019}\u{2024}\u{2027}\
        \u{fe13}\u{fe52}\u{fe55}\u{ff07}\u{ff0e}\u{ff1a}";
    matches!(category(code), NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol)
        || WITHIN_WORDS.chars().any(|c| code == c.into())
}

pub(super) fn starts_identifier(code: u32) -> bool {
    (is_alpha(code) || category(code) == LetterNumber) != exceptions::is_odd_start(code)
}

pub(super) fn continues_identifier(code: u32) -> bool {
    let is_other =
        matches!(category(code), LetterNumber | NonspacingMark | SpacingMark | DecimalNumber | ConnectorPunctuation);
    (is_alpha(code) || is_other) != exceptions::is_odd_continuation(code)
}
