//! Text as numbers: `int`, `float` and `complex` of a string.

use std::num::IntErrorKind;

use jitpad_ir::ErrorKind;
use num_bigint::BigInt;

use crate::big::Integer;
use crate::binding::routines;
use crate::error::fail;
use crate::string::unicode;
use crate::{Context, Result, Str};

routines![str_to_big, str_to_int, str_to_float, str_to_complex];

/// Converts a number's text to lower case and ASCII digits, and trims the spaces around it.
fn normalize(text: Str<'_>) -> String {
    let plain = |code: u32| match code {
        ..0x80 => char::from(code as u8).to_ascii_lowercase(),
        _ if unicode::is_space(code) => ' ',
        _ => unicode::decimal_value(code).and_then(|digit| char::from_digit(digit, 10)).unwrap_or('?'),
    };
    text.code_points().map(plain).collect::<String>().trim().into()
}

/// Removes the underscores from a number. Returns `None` unless each has a digit on both sides.
fn without_underscores(text: &str, base: u32) -> Option<String> {
    let is_digit = |c: char| c.is_digit(base);
    let is_allowed = |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(is_allowed).then(|| text.replace('_', ""))
}

fn str_to_int(_: &mut Context<'_>, text: Str<'_>, base: i64) -> Result<i64> {
    if !matches!(base, 0 | 2..=36) {
        return fail(ErrorKind::ValueError, "int() base must be >= 2 and <= 36, or 0");
    }
    let parsed =
        integer_literal(&normalize(text), base as u32).map(|(digits, base)| i64::from_str_radix(&digits, base));
    match parsed {
        Some(Ok(n)) => Ok(n),
        Some(Err(error)) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
            fail(ErrorKind::UnsupportedError, format!("{} does not fit in a 64-bit int", text.repr()))
        }
        _ => fail(ErrorKind::ValueError, format!("invalid literal for int() with base {base}: {:.200}", text.repr())),
    }
}

/// The most digits that Python converts between an int and text, in a base that is no power of two.
pub(crate) const MAX_DIGITS: usize = 4300;

/// The error for more than [`MAX_DIGITS`]. A host may have set another limit.
pub(crate) fn too_many_digits<T>(context: &Context<'_>, found: Option<usize>) -> Result<T> {
    let found = found.map_or(String::new(), |count| format!(": value has {count} digits"));
    let advice = "use sys.set_int_max_str_digits() to increase the limit";
    let kind = if context.is_speculative { ErrorKind::UnsupportedError } else { ErrorKind::ValueError };
    fail(kind, format!("Exceeds the limit ({MAX_DIGITS} digits) for integer string conversion{found}; {advice}"))
}

fn str_to_big(context: &mut Context<'_>, text: Str<'_>, base: i64) -> Result<Integer> {
    let literal = matches!(base, 0 | 2..=36).then(|| integer_literal(&normalize(text), base as u32)).flatten();
    let Some((digits, base)) = literal.filter(|(digits, _)| digits.len() > 1) else {
        return str_to_int(context, text, base).map(Integer::from);
    };
    let count = digits.trim_start_matches(['+', '-']).len();
    if count > MAX_DIGITS && !base.is_power_of_two() {
        return too_many_digits(context, Some(count));
    }
    Integer::of(&BigInt::parse_bytes(digits.as_bytes(), base).expect("the digits have been checked"))
}

/// Validates an integer literal. Returns its sign and digits, and their base.
fn integer_literal(text: &str, base: u32) -> Option<(String, u32)> {
    let (sign, rest) = text.split_at(text.starts_with(['+', '-']).into());
    let mut prefixes = [("0b", 2), ("0o", 8), ("0x", 16)].into_iter().filter(|&(_, named)| base == 0 || base == named);
    let (digits, base) = match prefixes.find_map(|(prefix, named)| Some((rest.strip_prefix(prefix)?, named))) {
        Some((digits, named)) => (digits.strip_prefix('_').unwrap_or(digits), named),
        None if base == 0 && rest.starts_with('0') && rest.contains(|c| !"0_".contains(c)) => return None,
        None => (rest, if base == 0 { 10 } else { base }),
    };
    let digits = without_underscores(digits, base).filter(|digits| digits.chars().all(|c| c.is_digit(base)))?;
    Some(([sign, &digits].concat(), base))
}

fn str_to_float(_: &mut Context<'_>, text: Str<'_>) -> Result<f64> {
    let parsed = without_underscores(&normalize(text), 10).and_then(|text| text.parse().ok());
    parsed
        .map_or_else(|| fail(ErrorKind::ValueError, format!("could not convert string to float: {}", text.repr())), Ok)
}

fn str_to_complex(_: &mut Context<'_>, text: Str<'_>) -> Result<(f64, f64)> {
    let parsed = without_underscores(&normalize(text), 10).and_then(|text| complex_literal(&text));
    parsed.map_or_else(|| fail(ErrorKind::ValueError, "complex() arg is a malformed string"), Ok)
}

fn complex_literal(text: &str) -> Option<(f64, f64)> {
    let text = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map_or(text, str::trim);
    let Some(text) = text.strip_suffix('j') else { return Some((text.parse().ok()?, 0.0)) };
    let sign = text.rmatch_indices(['+', '-']).map(|(at, _)| at).find(|&at| !text[..at].ends_with('e'));
    let (real, imaginary) = text.split_at(sign.unwrap_or(0));
    let imaginary = match imaginary {
        "" | "+" => 1.0,
        "-" => -1.0,
        _ => imaginary.parse().ok()?,
    };
    Some((if real.is_empty() { 0.0 } else { real.parse().ok()? }, imaginary))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn integers_are_read_as_python_reads_them() {
        for (text, base, expected) in [
            (" -1_000\n", 10, "-1000"),
            ("0X_fF", 0, "255"),
            ("0b1", 16, "177"),
            ("٤٢", 10, "42"),
            ("-9223372036854775808", 10, "-9223372036854775808"),
            ("9223372036854775808", 10, "UnsupportedError: '9223372036854775808' does not fit in a 64-bit int"),
            ("010", 0, "ValueError: invalid literal for int() with base 0: '010'"),
            ("1__0", 10, "ValueError: invalid literal for int() with base 10: '1__0'"),
            ("0x-1", 16, "ValueError: invalid literal for int() with base 16: '0x-1'"),
        ] {
            assert_eq!(run(|cx| str_to_int(cx, text.into(), base)), expected);
        }
    }

    #[test]
    fn floats_and_complex_numbers_are_too() {
        let floats = [" 1_0.5E1 ", "-Infinity", "1_.0"].map(|text| run(|cx| str_to_float(cx, text.into())));
        assert_eq!(floats, ["105", "-inf", "ValueError: could not convert string to float: '1_.0'"]);
        let parsed = ["( 1e-1-j )", "2e+1j", "3", "1 + 2j"].map(complex_literal);
        assert_eq!(parsed, [Some((0.1, -1.0)), Some((0.0, 20.0)), Some((3.0, 0.0)), None]);
    }
}
