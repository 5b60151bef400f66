//! The tables that code for a device refers to by number, since it cannot follow the host's addresses.

use indexmap::{IndexMap, IndexSet};
use jitpad_abi::ErrorRecord;
use jitpad_ir::{Callee, DeviceFormula, Diagnostic, ErrorKind, Site, SourceMap, Span, Symbol};

/// The formulas, failure sites and globals that device code refers to.
#[derive(Default)]
pub struct DeviceTables {
    formulas: IndexSet<DeviceFormula>,
    sites: Vec<Site>,
    /// The offset in the device's context of each global's tag and cell.
    offsets: IndexMap<Symbol, u32>,
    globals_size: u32,
    fault_handler: Option<Callee>,
    /// The item size and the shape of each static shared array, keyed by the call that makes it and by its bytes.
    pub shared_arrays: IndexMap<(Span, u64), Vec<u64>>,
}

impl DeviceTables {
    pub fn site(&self, index: i64) -> Option<&Site> {
        self.sites.get(usize::try_from(index).ok()?)
    }

    pub(crate) fn add_site(&mut self, site: Site) -> i64 {
        self.sites.push(site);
        self.sites.len() as i64 - 1
    }

    /// The offset in the device's context of a global's tag or cell. Space is allocated on first use.
    pub fn offset_of(&mut self, symbol: Symbol) -> u32 {
        *self.offsets.entry(symbol).or_insert_with(|| {
            let size = if let Symbol::Cell(_, ty) = symbol { ty.layout().size.next_multiple_of(8) } else { 8 };
            self.globals_size += size;
            size_of::<ErrorRecord>() as u32 + self.globals_size - size
        })
    }

    pub fn formula(&self, number: usize) -> &DeviceFormula {
        &self.formulas[number]
    }

    pub(crate) fn add_formula(&mut self, formula: DeviceFormula) -> usize {
        self.formulas.insert_full(formula).0
    }

    /// Sets the function that a failed check calls.
    pub fn set_fault_handler(&mut self, handler: Callee) {
        self.fault_handler = Some(handler);
    }

    pub(crate) fn fault_handler(&self) -> Callee {
        self.fault_handler.expect("a device's program is prepared before it is lowered")
    }
}

/// The error for something that a device cannot do. It quotes the code of the innermost frame of `trace`.
pub fn device_refusal(sources: &SourceMap, action: &str, trace: Vec<Span>) -> Diagnostic {
    let message = sources.quote_before(trace.first().copied(), &format!("a device cannot {action}"));
    Diagnostic::new(ErrorKind::UnsupportedError, message).at(trace)
}
