//! Python's classes of characters, by Unicode 14 as in CPython 3.11.

use unicode_general_category::{GeneralCategory, get_general_category};

pub(crate) fn category(code: u32) -> GeneralCategory {
    char::from_u32(code).map_or(GeneralCategory::Surrogate, get_general_category)
}

pub(crate) fn is_space(code: u32) -> bool {
    matches!(code, 0x1c..=0x1f) || char::from_u32(code).is_some_and(char::is_whitespace)
}

pub(crate) fn is_printable(code: u32) -> bool {
    use GeneralCategory::*;
    match category(code) {
        SpaceSeparator => code == 0x20,
        Control | Format | Surrogate | PrivateUse | Unassigned | LineSeparator | ParagraphSeparator => false,
        _ => true,
    }
}

pub(crate) fn is_decimal(code: u32) -> bool {
    category(code) == GeneralCategory::DecimalNumber
}

/// Every script's digits run from 0 to 9 without a gap.
pub(crate) fn decimal_value(code: u32) -> Option<u32> {
    let position = (0..=code).rev().take_while(|&code| is_decimal(code)).count().checked_sub(1)?;
    Some(position as u32 % 10)
}
