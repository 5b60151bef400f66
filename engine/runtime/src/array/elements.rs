//! Formats the elements of one array as strings of equal width.

use jitpad_ir::Scalar;

use crate::format::decimal::{Decimal, Parts};
use crate::format::numbers::{FLOAT32_POSITIONAL_LIMIT, complex_text, float_text, is_negative, non_finite_name};
use crate::state::PrintOptions;

#[derive(Clone, Copy)]
pub(super) struct Dtype {
    /// The type of an element, or of each half of a complex element.
    scalar: Scalar,
    is_complex: bool,
}

/// An element's bit pattern, and that of its imaginary part.
pub(super) type Element = [u64; 2];

impl Dtype {
    pub fn from_kind(kind: i64) -> Dtype {
        match kind {
            100 => Dtype { scalar: Scalar::F32, is_complex: true },
            101 => Dtype { scalar: Scalar::F64, is_complex: true },
            _ => Dtype { scalar: Scalar::from_repr(kind as u8).expect("the kind is a scalar's"), is_complex: false },
        }
    }

    pub fn name(self) -> String {
        match self.scalar {
            Scalar::Bool => "bool".into(),
            scalar if self.is_complex => format!("complex{}", 2 * scalar.bits()),
            scalar => scalar.to_string(),
        }
    }

    /// Whether NumPy would infer this dtype from the printed elements, so that `repr` leaves it out.
    pub fn is_implied(self) -> bool {
        matches!(self.scalar, Scalar::Bool | Scalar::I64 | Scalar::F64)
    }

    /// # Safety
    /// An element of this type is at `address`.
    pub unsafe fn read(self, address: *const u8) -> Element {
        let size = self.scalar.bytes() as usize;
        // SAFETY: guaranteed by the caller.
        let bytes = unsafe { std::slice::from_raw_parts(address, size << u8::from(self.is_complex)) };
        [&bytes[..size], &bytes[size..]].map(|part| part.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn is_single(self) -> bool {
        self.scalar == Scalar::F32
    }

    fn float(self, bits: u64) -> f64 {
        if self.is_single() { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    pub fn scalar_text(self, [real, imaginary]: Element) -> String {
        match self.scalar {
            _ if self.is_complex => complex_text(self.float(real), self.float(imaginary), self.is_single()),
            Scalar::F32 | Scalar::F64 => float_text(self.float(real), self.is_single(), true),
            Scalar::Bool => if real == 0 { "False" } else { "True" }.into(),
            scalar => scalar.wrap(real.into()).to_string(),
        }
    }

    pub fn words(self, elements: &[Element], ndim: usize, options: &PrintOptions) -> Vec<String> {
        if !self.scalar.is_float() {
            let texts: Vec<_> = elements.iter().map(|&element| self.scalar_text(element)).collect();
            let least = if self.scalar == Scalar::Bool && ndim > 0 { "False".len() } else { 0 };
            let width = texts.iter().map(String::len).fold(least, usize::max);
            return texts.iter().map(|text| format!("{text:>width$}")).collect();
        }
        let column = |half: usize, plus| {
            let values: Vec<_> = elements.iter().map(|element| self.float(element[half])).collect();
            float_words(&values, self.is_single(), plus, options)
        };
        if !self.is_complex {
            return column(0, "");
        }
        let join = |(real, mut imaginary): (String, String)| {
            imaginary.insert(imaginary.trim_end().len(), 'j');
            real + &imaginary
        };
        column(0, "").into_iter().zip(column(1, "+")).map(join).collect()
    }
}

fn needs_exponents(values: &[f64], single: bool, suppress: bool) -> bool {
    let sizes = values.iter().map(|x| x.abs()).filter(|&x| x.is_finite() && x != 0.0);
    let (min, max) = sizes.fold((f64::INFINITY, 0.0), |(min, max), x| (x.min(min), x.max(max)));
    // NumPy compares in the array's own precision.
    let round = |x: f64| if single { (x as f32).into() } else { x };
    max >= if single { FLOAT32_POSITIONAL_LIMIT } else { 1e8 }
        || !suppress && (min < round(1e-4) || round(max / min) > 1e3)
}

/// Formats floats aligned on the decimal point, with as many digits as any of them needs, up to the precision.
fn float_words(values: &[f64], single: bool, plus: &str, options: &PrintOptions) -> Vec<String> {
    let scientific = needs_exponents(values, single, options.suppress);
    let precision = options.precision;
    let split = |x: f64| {
        let shortest = Decimal::shortest(x, single);
        let mut parts = if scientific { shortest.scientific() } else { shortest.positional() };
        if parts.fraction.len() > precision {
            parts = if scientific { Decimal::rounded(x, precision).scientific() } else { Parts::fixed(x, precision) };
            parts.fraction.truncate(parts.fraction.trim_end_matches('0').len());
        }
        parts
    };
    let sign = |x| if is_negative(x) { "-" } else { plus };
    let parts: Vec<_> = values.iter().map(|&x| (x, x.is_finite().then(|| split(x)))).collect();
    let widest = |width: &dyn Fn(f64, &Parts) -> usize| {
        parts.iter().filter_map(|(x, parts)| Some(width(*x, parts.as_ref()?))).max().unwrap_or(0)
    };
    let decimals = widest(&|_, parts| parts.fraction.len());
    let exponent = widest(&|_, parts| parts.exponent.map_or(0, |exponent| format!("{exponent:+03}").len()));
    let after_point = decimals + if scientific { 1 + exponent } else { 0 };
    let finite_width = widest(&|x, parts| sign(x).len() + parts.whole.len() + 1 + after_point);
    let names = values.iter().filter_map(|&x| Some(sign(x).len() + non_finite_name(x)?.len()));
    let width = names.fold(finite_width, usize::max);

    let word = |(x, parts): (f64, Option<Parts>)| match parts {
        None => [sign(x), non_finite_name(x).unwrap_or_default()].concat(),
        Some(parts) if scientific => {
            // A short mantissa is padded with the value's own further digits, which need not be zeros.
            let full = if parts.fraction.len() < decimals { Decimal::rounded(x, decimals).scientific() } else { parts };
            format!("{}{}.{}e{:+0exponent$}", sign(x), full.whole, full.fraction, full.exponent.unwrap_or(0))
        }
        Some(parts) => format!("{}{}.{:decimals$}", sign(x), parts.whole, parts.fraction),
    };
    parts.into_iter().map(|parts| format!("{:>width$}", word(parts))).collect()
}
