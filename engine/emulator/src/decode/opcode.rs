//! The name and modifiers of an instruction.

use super::error::{DecodeError, Result};
use crate::ptx::Type;

/// An opcode being decoded. The decoder takes the modifiers that it understands, and [`Opcode::finish`] rejects the
/// instruction if any remain, so none is ignored by accident.
pub struct Opcode<'a> {
    pub name: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        Self { name: parts.next().unwrap_or(text), modifiers: parts.collect() }
    }

    pub fn take(&mut self, modifier: &str) -> bool {
        self.take_any(&[modifier]).is_some()
    }

    pub fn take_any(&mut self, choices: &[&str]) -> Option<&'a str> {
        self.take_with(|modifier| choices.contains(&modifier).then_some(modifier))
    }

    pub fn require_any(&mut self, choices: &[&str]) -> Result<&'a str> {
        self.take_any(choices).ok_or(DecodeError::Unsupported)
    }

    /// Takes the first modifier that `parse` accepts.
    pub fn take_with<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, text)| Some((index, parse(text)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn take_type(&mut self) -> Result<Type> {
        self.take_with(Type::from_name).ok_or(DecodeError::Unsupported)
    }

    pub fn finish(self) -> Result<()> {
        if self.modifiers.is_empty() { Ok(()) } else { Err(DecodeError::Unsupported) }
    }
}
