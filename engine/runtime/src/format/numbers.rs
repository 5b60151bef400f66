//! Numbers as text: `str`, `repr` and `format`.

#[cfg(test)]
mod tests;

use std::fmt::{Binary, Display, LowerHex, Octal, UpperHex};

use jitpad_ir::ErrorKind;
use num_traits::{Signed, ToPrimitive};

use super::decimal::{Decimal, Parts};
use super::spec::{Spec, invalid};
use crate::binding::routines;
use crate::error::fail;
use crate::parse::{MAX_DIGITS, too_many_digits};
use crate::string::NewStr;
use crate::{Context, Object, Result, Str, big};

routines![
    big_to_str,
    format_big,
    int_to_str,
    uint_to_str,
    float_to_str,
    float32_to_str,
    complex_to_str,
    complex64_to_str,
    format_int,
    format_uint,
    format_float,
    format_complex,
    format_str,
];

/// The magnitude from which NumPy writes a `float32` with an exponent.
pub(crate) const FLOAT32_POSITIONAL_LIMIT: f64 = 1e6;

/// What `str` gives for the scalar with these bits.
pub fn format_scalar(scalar: jitpad_ir::Scalar, bits: u64) -> String {
    let constant = jitpad_ir::Constant { ty: scalar.into(), datum: jitpad_ir::Datum::Bits(bits) };
    match constant.as_float() {
        Some(x) => float_text(x, scalar == jitpad_ir::Scalar::F32, true),
        None if scalar == jitpad_ir::Scalar::Bool => if bits == 0 { "False" } else { "True" }.into(),
        None => scalar.wrap(bits.into()).to_string(),
    }
}

fn int_to_str(_: &mut Context<'_>, n: i64) -> Result<String> {
    Ok(n.to_string())
}

fn uint_to_str(_: &mut Context<'_>, n: u64) -> Result<String> {
    Ok(n.to_string())
}

fn float_to_str(_: &mut Context<'_>, x: f64) -> Result<String> {
    Ok(float_text(x, false, true))
}

fn float32_to_str(_: &mut Context<'_>, x: f32) -> Result<String> {
    Ok(float_text(x.into(), true, true))
}

fn complex_to_str(_: &mut Context<'_>, real: f64, imaginary: f64) -> Result<String> {
    Ok(complex_text(real, imaginary, false))
}

fn complex64_to_str(_: &mut Context<'_>, real: f32, imaginary: f32) -> Result<String> {
    Ok(complex_text(real.into(), imaginary.into(), true))
}

pub(crate) fn is_negative(x: f64) -> bool {
    x.is_sign_negative() && !x.is_nan()
}

pub(crate) fn non_finite_name(x: f64) -> Option<&'static str> {
    (!x.is_finite()).then_some(if x.is_nan() { "nan" } else { "inf" })
}

fn shortest(x: f64, single: bool) -> Parts {
    let decimal = Decimal::shortest(x, single);
    let limit = if single { FLOAT32_POSITIONAL_LIMIT } else { 1e16 };
    if x == 0.0 || (1e-4..limit).contains(&x.abs()) { decimal.positional() } else { decimal.scientific() }
}

pub(crate) fn float_text(x: f64, single: bool, point_zero: bool) -> String {
    let sign = if is_negative(x) { "-" } else { "" };
    if let Some(name) = non_finite_name(x) {
        return [sign, name].concat();
    }
    let parts = if point_zero { shortest(x, single).with_point_zero() } else { shortest(x, single) };
    [sign, &parts.whole, &parts.tail(false)].concat()
}

pub(crate) fn complex_text(real: f64, imaginary: f64, single: bool) -> String {
    let text = |x| float_text(x, single, false);
    let plus = if is_negative(imaginary) { "" } else { "+" };
    if real.to_bits() == 0 { text(imaginary) + "j" } else { format!("({}{plus}{}j)", text(real), text(imaginary)) }
}

fn format_int(_: &mut Context<'_>, n: i64, spec: Str<'_>) -> Result<NewStr> {
    integer(n.into(), spec)
}

fn format_uint(_: &mut Context<'_>, n: u64, spec: Str<'_>) -> Result<NewStr> {
    integer(n.into(), spec)
}

fn big_to_str(context: &mut Context<'_>, n: Object<'_>) -> Result<String> {
    let n = big::big_int(n);
    // A digit takes less than four bits, so this refuses a huge number before the slow conversion.
    let text = (n.bits() <= 4 * MAX_DIGITS as u64).then(|| n.to_string());
    let text = text.filter(|text| text.trim_start_matches('-').len() <= MAX_DIGITS);
    text.map_or_else(|| too_many_digits(context, None), Ok)
}

fn format_big(context: &mut Context<'_>, object: Object<'_>, spec: Str<'_>) -> Result<NewStr> {
    let spec = Spec::parse(spec, "int")?;
    let n = &big::big_int(object);
    if matches!(spec.kind, None | Some('d' | 'n')) && n.bits() > 3 * MAX_DIGITS as u64 {
        big_to_str(context, object)?;
    }
    any_integer(n.magnitude(), n.is_negative(), || big::to_float(n), n.to_i128().unwrap_or(-1), &spec)
}

fn integer(n: i128, spec: Str<'_>) -> Result<NewStr> {
    any_integer(&n.unsigned_abs(), n < 0, || Ok(n as f64), n, &Spec::parse(spec, "int")?)
}

/// Formats an int from its magnitude and sign, or from its value as a float or a character's code if the spec says so.
fn any_integer(
    size: &(impl Display + Binary + Octal + LowerHex + UpperHex),
    is_negative: bool,
    to_float: impl Fn() -> Result<f64>,
    code: i128,
    spec: &Spec,
) -> Result<NewStr> {
    if spec.kind.is_some_and(|kind| "eEfFgG%".contains(kind)) {
        return float(to_float()?, spec);
    }
    spec.require_kind("bcdnoxX")?;
    if spec.precision.is_some() {
        return invalid("Precision not allowed in integer format specifier");
    }
    if spec.no_negative_zero {
        return invalid("Negative zero coercion (z) not allowed in integer format specifier");
    }
    let (prefix, digits) = match spec.kind {
        Some('c') => return character(code, spec),
        Some('b') => ("0b", format!("{size:b}")),
        Some('o') => ("0o", format!("{size:o}")),
        Some('x') => ("0x", format!("{size:x}")),
        Some('X') => ("0X", format!("{size:X}")),
        _ => ("", size.to_string()),
    };
    spec.pad_number(&[spec.sign(is_negative), if spec.alternate { prefix } else { "" }].concat(), &digits, "")
}

fn character(code: i128, spec: &Spec) -> Result<NewStr> {
    match code {
        _ if spec.sign.is_some() => invalid("Sign not allowed with integer format specifier 'c'"),
        _ if spec.alternate => invalid("Alternate form (#) not allowed with integer format specifier 'c'"),
        0..=0x10_ffff => spec.pad([code as u32].into_iter()),
        _ => fail(ErrorKind::OverflowError, "%c arg not in range(0x110000)"),
    }
}

fn format_float(_: &mut Context<'_>, x: f64, spec: Str<'_>) -> Result<NewStr> {
    float(x, &Spec::parse(spec, "float")?)
}

fn float(x: f64, spec: &Spec) -> Result<NewStr> {
    spec.require_kind("eEfFgGn%")?;
    let (scale, unit) = if spec.kind == Some('%') { (100.0, "%") } else { (1.0, "") };
    let (is_negative, digits, tail) = float_pieces(x * scale, spec, spec.kind.is_none())?;
    spec.pad_number(spec.sign(is_negative), &digits, &(tail + unit))
}

/// Formats a float into three pieces: whether it has a minus sign, the digits before the point, and the rest.
fn float_pieces(x: f64, spec: &Spec, point_zero: bool) -> Result<(bool, String, String)> {
    let precision = spec.precision.unwrap_or(6);
    if precision > i32::MAX as usize {
        return invalid("precision too big");
    }
    crate::memory::require_for::<char>(precision)?;
    let cased = |text: String| if matches!(spec.kind, Some('E' | 'F' | 'G')) { text.to_uppercase() } else { text };
    if let Some(name) = non_finite_name(x) {
        return Ok((is_negative(x), String::new(), cased(name.into())));
    }
    let parts = match spec.kind {
        Some('f' | 'F' | '%') => Parts::fixed(x, precision),
        Some('e' | 'E') => Decimal::rounded(x, precision).scientific(),
        None if spec.precision.is_none() => shortest(x, false),
        _ => {
            let decimal = Decimal::rounded(x, precision.max(1) - 1);
            let is_positional = (-4..precision.max(1) as i32 - i32::from(point_zero)).contains(&decimal.exponent);
            let decimal = if spec.alternate { decimal } else { decimal.trimmed() };
            if is_positional { decimal.positional() } else { decimal.scientific() }
        }
    };
    let parts = if point_zero { parts.with_point_zero() } else { parts };
    let drops_sign = spec.no_negative_zero && parts.whole.bytes().chain(parts.fraction.bytes()).all(|it| it == b'0');
    let tail = cased(parts.tail(spec.alternate));
    Ok((is_negative(x) && !drops_sign, parts.whole, tail))
}

fn format_complex(_: &mut Context<'_>, real: f64, imaginary: f64, spec: Str<'_>) -> Result<NewStr> {
    let spec = Spec::parse(spec, "complex")?;
    spec.require_kind("eEfFgGn")?;
    if spec.fill == u32::from('0') {
        return invalid("Zero padding is not allowed in complex format specifier");
    }
    if spec.align == '=' {
        return invalid("'=' alignment flag is not allowed in complex format specifier");
    }
    let part = |x, needs_sign: bool| -> Result<String> {
        let (is_negative, digits, tail) = float_pieces(x, &spec, false)?;
        let sign = if needs_sign && !is_negative { "+" } else { spec.sign(is_negative) };
        Ok([sign, &spec.group(&digits, 0), &tail].concat())
    };
    let text = match spec.kind {
        None if real.to_bits() == 0 => format!("{}j", part(imaginary, false)?),
        None => format!("({}{}j)", part(real, false)?, part(imaginary, true)?),
        Some(_) => format!("{}{}j", part(real, false)?, part(imaginary, true)?),
    };
    spec.pad(text.bytes().map(u32::from))
}

fn format_str(_: &mut Context<'_>, text: Str<'_>, spec: Str<'_>) -> Result<NewStr> {
    let spec = Spec::parse(spec, "str")?;
    spec.require_kind("s")?;
    let refused = match spec.sign {
        Some(' ') => "Space",
        Some(_) => "Sign",
        None if spec.no_negative_zero => "Negative zero coercion (z)",
        None if spec.alternate => "Alternate form (#)",
        None if spec.align == '=' => "'=' alignment",
        None if spec.precision.is_none() && spec.width <= text.len() => return Ok(text.into()),
        None => return spec.pad(text.code_points().take(spec.precision.unwrap_or(usize::MAX))),
    };
    invalid(format!("{refused} not allowed in string format specifier"))
}
