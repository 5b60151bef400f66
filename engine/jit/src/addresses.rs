//! The linker that backends are given for host code.

use jitpad_ir::{FunctionId, Name, Symbol};
use jitpad_runtime::routine_address;
use jitpad_targets::Linker;
use rustc_hash::FxHashMap;

/// The addresses that some functions use, looked up beforehand so that another thread can compile them.
#[derive(Default)]
pub struct Addresses {
    pub symbols: FxHashMap<(FunctionId, Symbol), usize>,
    pub slots: FxHashMap<FunctionId, usize>,
    pub wants_lines: bool,
}

impl Addresses {
    /// Lets a copy of a function use the original's symbols.
    pub fn alias(&mut self, copy: FunctionId, original: FunctionId) {
        let own = self.symbols.iter().filter(|((id, _), _)| *id == original);
        self.symbols.extend(own.map(|(&(_, symbol), &address)| ((copy, symbol), address)).collect::<Vec<_>>());
    }
}

impl Linker for Addresses {
    fn sharing_flag(&self) -> Option<usize> {
        Some(jitpad_runtime::sharing_flag())
    }

    fn wants_lines(&self) -> bool {
        self.wants_lines
    }

    fn symbol(&self, function: FunctionId, symbol: Symbol) -> usize {
        self.symbols[&(function, symbol)]
    }

    fn routine(&self, name: Name) -> Option<usize> {
        routine_address(&name)
    }

    fn slot(&self, function: FunctionId) -> usize {
        self.slots[&function]
    }
}
