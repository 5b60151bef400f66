//! The arguments of a pyplot call. The function's implementation takes them one by one, in parameter order.

use std::collections::VecDeque;

use crate::{Array, Error, Handle, Result, Value};

#[derive(Default)]
pub struct Arguments {
    pub(crate) function: String,
    pub(crate) positional: VecDeque<Value>,
    named: Vec<(String, Value)>,
}

impl Arguments {
    pub fn new(function: String) -> Arguments {
        Arguments { function, ..Arguments::default() }
    }

    /// Adds an argument. An empty `name` makes it positional.
    pub fn push(&mut self, name: String, value: Value) {
        if name.is_empty() { self.positional.push_back(value) } else { self.named.push((name, value)) }
    }

    /// Takes the next positional argument, or else the keyword argument `name`. Python's `None` counts as absent.
    pub(crate) fn next<T: FromValue>(&mut self, name: &str) -> Result<Option<T>> {
        match self.positional.pop_front() {
            Some(value) => self.convert(name, value),
            None => self.keyword(name),
        }
    }

    pub(crate) fn required<T: FromValue>(&mut self, name: &str) -> Result<T> {
        self.next(name)?.ok_or_else(|| Error::Type(format!("{}() needs the argument '{name}'", self.function)))
    }

    /// Takes a keyword argument. `names` lists its spellings, separated by `|`.
    pub(crate) fn keyword<T: FromValue>(&mut self, names: &str) -> Result<Option<T>> {
        let Some(index) = self.named.iter().position(|(name, _)| names.split('|').any(|known| known == name)) else {
            return Ok(None);
        };
        let (name, value) = self.named.remove(index);
        self.convert(&name, value)
    }

    /// Takes a keyword argument whose value must be one of the strings in `choices`.
    pub(crate) fn choice<T: Copy>(&mut self, names: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let what = names.split('|').next().unwrap_or_default();
        self.keyword::<String>(names)?.map(|word| choose(what, &word, choices)).transpose()
    }

    pub(crate) fn take_keywords(&mut self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.named)
    }

    /// Fails if any argument has not been taken.
    pub(crate) fn finish(&self) -> Result {
        let function = &self.function;
        match self.named.first() {
            Some((name, _)) => {
                Err(Error::Unsupported(format!("the argument '{name}' of {function}() is not supported")))
            }
            None if self.positional.is_empty() => Ok(()),
            None => Err(Error::Unsupported(format!("{function}() does not support so many positional arguments"))),
        }
    }

    pub(crate) fn convert<T: FromValue>(&self, name: &str, value: Value) -> Result<Option<T>> {
        if value == Value::None {
            return Ok(None);
        }
        let unsupported =
            || format!("the argument '{name}' of {}() is only supported as {}", self.function, T::EXPECTED);
        T::from_value(value).map(Some).ok_or_else(|| Error::Unsupported(unsupported()))
    }
}

pub(crate) fn choose<T: Copy>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(known, _)| *known == word).map(|&(_, choice)| choice).ok_or_else(|| {
        let known: Vec<String> = choices.iter().map(|(known, _)| format!("'{known}'")).collect();
        Error::Unsupported(format!("the {what} '{word}' is not supported; the choices are {}", known.join(", ")))
    })
}

pub(crate) trait FromValue: Sized {
    /// Describes the accepted values, for error messages.
    const EXPECTED: &str;

    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! conversions {
    ($($type:ty, $wanted:literal { $($pattern:pat $(if $guard:expr)? => $result:expr),* })*) => {$(
        impl FromValue for $type {
            const EXPECTED: &str = $wanted;

            fn from_value(value: Value) -> Option<$type> {
                match value {
                    $($pattern $(if $guard)? => Some($result),)*
                    _ => None,
                }
            }
        }
    )*};
}

conversions! {
    f64, "a finite number" { Value::Number(number) if number.is_finite() => number }
    bool, "True or False" { Value::Number(number) => number != 0.0 }
    usize, "a positive integer" { Value::Number(number) if number >= 1.0 && number.fract() == 0.0 => number as usize }
    Handle, "a figure, an axes or an image" { Value::Handle(handle) => handle }
    String, "a string" { Value::Text(text) => text }
    Vec<String>, "a list of strings" {
        Value::Texts(texts) => texts,
        Value::Array(array) if array.shape.len() == 1 => array.elements.iter().map(|it| if array.is_integer { format!("{it}") } else { format!("{it:?}") }).collect()
    }
    Vec<f64>, "a number or a one-dimensional array" {
        Value::Number(number) => vec![number],
        Value::Array(array) if array.shape.len() <= 1 => array.elements
    }
    Array, "an array of numbers" { Value::Array(array) => array }
}

impl<const N: usize> FromValue for [f64; N] {
    const EXPECTED: &str = if N == 2 { "a pair of finite numbers" } else { "four finite numbers" };

    fn from_value(value: Value) -> Option<[f64; N]> {
        Vec::<f64>::from_value(value).filter(|numbers| numbers.iter().all(|it| it.is_finite()))?.try_into().ok()
    }
}

impl FromValue for Value {
    const EXPECTED: &str = "anything";

    fn from_value(value: Value) -> Option<Value> {
        Some(value)
    }
}
