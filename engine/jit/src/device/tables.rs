//! The numbers by which kernels refer to strings and to source lines.

use indexmap::IndexSet;
use jitpad_ir::{Constant, Datum, Span, Symbol};
use jitpad_runtime::Str;
use jitpad_targets::Unit;
use rustc_hash::FxHashMap;

/// The strings that have been copied to a device, numbered from 1. A kernel prints or returns a string by its number.
#[derive(Default)]
pub struct StringTable {
    texts: IndexSet<String>,
}

impl StringTable {
    /// The bytes of a string object for a device. Devices count no references, so the count's word holds the string's
    /// number.
    pub fn image(&mut self, text: &str) -> Vec<u8> {
        let (index, _) = self.texts.insert_full(text.into());
        let mut image = Str::image(text);
        image[..8].copy_from_slice(&(index as u64 + 1).to_le_bytes());
        image
    }

    pub fn text(&self, number: u64) -> &str {
        self.texts.get_index((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    /// The string constants of a unit, looked up beforehand so that another thread can compile it.
    pub fn images_for(&mut self, unit: &Unit<'_>) -> FxHashMap<Symbol, Vec<u8>> {
        let constants = unit.functions.iter().flat_map(|(_, function)| function.constants());
        let image = |constant: &Constant| match constant.datum {
            Datum::Symbol(symbol @ Symbol::Text(text)) => Some((symbol, self.image(&text))),
            _ => None,
        };
        constants.filter_map(image).collect()
    }
}

/// The source positions that the line numbers in PTX stand for, numbered from 1.
#[derive(Default)]
pub struct LineTable {
    lines: IndexSet<Vec<Span>>,
}

impl LineTable {
    /// The source positions that a line number in PTX stands for, innermost frame first.
    pub fn frames(&self, line: u32) -> &[Span] {
        self.lines.get_index((line as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }

    /// The line numbers of a unit, looked up beforehand so that another thread can compile it.
    pub fn lines_for(&mut self, unit: &Unit<'_>) -> FxHashMap<Vec<Span>, u32> {
        let mut lines = FxHashMap::default();
        for &(_, function) in &unit.functions {
            for frames in function.insts().map(|inst| function.frames(function[inst].location)) {
                lines.entry(frames).or_insert_with_key(|frames| self.lines.insert_full(frames.clone()).0 as u32 + 1);
            }
        }
        lines
    }
}
