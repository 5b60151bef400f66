//! The definitions of the library that the compiler itself calls. This is the only place that spells their paths.

use jitpad_ir::LibraryOp;
use strum::EnumIter;

use crate::Module;

/// The module of Python's builtins.
pub const BUILTINS: &str = "builtins";
/// The module whose names all of the library sees without importing them.
pub const CORE: &str = "_core";
/// The module that the `offload` pass calls to launch kernels.
pub const OFFLOAD: &str = "_offload";
const SYNTAX: &str = "_syntax";
const BIG: &str = "_big";
const DEVICE: &str = "_device";
const MISSING: &str = "_missing";

/// A function of the library that gives some syntax or operator its meaning.
#[derive(Clone, Copy, Debug, EnumIter)]
pub enum LangItem {
    Arguments,
    AsAnyIndex,
    AsAnyTuple,
    AsElement,
    AttributeOr,
    CheckKeywords,
    Close,
    ConcatTuples,
    Convert,
    DivideInts,
    ElementwiseKernel,
    ExactDifference,
    FloatFloordiv,
    FloatMod,
    FloatPow,
    Gather,
    Grown,
    HasKeyword,
    Keyword,
    NewDict,
    NewException,
    NewList,
    NewSet,
    PowerBySquaring,
    ReportFault,
    Search,
    SliceTuple,
    Throw,
    TruthOf,
    TypeOf,
    Unpack,
    WideBinary,
    WithShape,
    #[strum(disabled)]
    Op(LibraryOp),
}

impl LangItem {
    /// The item's module and name.
    pub fn path(self) -> (&'static str, &'static str) {
        match self {
            LangItem::AsAnyIndex => (CORE, "_as_any_index"),
            LangItem::AsAnyTuple => (CORE, "_as_any_tuple"),
            LangItem::AsElement => (CORE, "_as_element"),
            LangItem::Convert => (CORE, "_convert"),
            LangItem::DivideInts => (CORE, "_divide_ints"),
            LangItem::ExactDifference => (CORE, "_exact_difference"),
            LangItem::FloatFloordiv => (CORE, "_float_floordiv"),
            LangItem::FloatMod => (CORE, "_float_mod"),
            LangItem::FloatPow => (CORE, "_float_pow"),
            LangItem::PowerBySquaring => (CORE, "_power_by_squaring"),
            LangItem::WithShape => (CORE, "_with_shape"),
            LangItem::Arguments => (SYNTAX, "arguments"),
            LangItem::AttributeOr => (SYNTAX, "attribute_or"),
            LangItem::TruthOf => (SYNTAX, "truth_of"),
            LangItem::CheckKeywords => (SYNTAX, "check_keywords"),
            LangItem::HasKeyword => (SYNTAX, "has_keyword"),
            LangItem::Keyword => (SYNTAX, "keyword"),
            LangItem::Close => (SYNTAX, "close"),
            LangItem::ConcatTuples => (SYNTAX, "concat_tuples"),
            LangItem::Gather => (SYNTAX, "gather"),
            LangItem::NewDict => (SYNTAX, "new_dict"),
            LangItem::NewException => (SYNTAX, "new_exception"),
            LangItem::NewList => (SYNTAX, "new_list"),
            LangItem::NewSet => (SYNTAX, "new_set"),
            LangItem::Search => (SYNTAX, "search"),
            LangItem::SliceTuple => (SYNTAX, "slice_tuple"),
            LangItem::ElementwiseKernel => (SYNTAX, "sweep"),
            LangItem::Throw => (SYNTAX, "throw"),
            LangItem::Unpack => (SYNTAX, "unpack"),
            LangItem::WideBinary => (BIG, "binary"),
            LangItem::Grown => (BUILTINS, "_grown"),
            LangItem::TypeOf => (BUILTINS, "type"),
            LangItem::ReportFault => (DEVICE, "report_fault"),
            LangItem::Op(op) => (SYNTAX, op.into()),
        }
    }
}

/// Whether real Python has this name in this class, or among the builtins, although the library does not.
pub fn is_missing(owner: &str, name: &str) -> bool {
    Module::find(MISSING).is_some_and(|missing| missing.lists(&format!("in_{owner}"), name))
}

/// Whether Python's standard library has this package, although jitpad's does not.
pub fn is_missing_module(package: &str) -> bool {
    is_missing("modules", package)
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::Entry;

    #[test]
    fn the_library_defines_every_lang_item() {
        for item in LangItem::iter().chain(LibraryOp::iter().map(LangItem::Op)) {
            let (module, name) = item.path();
            let entry = Module::find(module).and_then(|module| module.entry(name));
            assert!(matches!(entry, Some(Entry::Definition(_) | Entry::Class)), "{item:?} is not defined");
        }
    }
}
