//! Function attributes: what the prelude declares about its own functions, so that the compiler need not know their
//! names.
//!
//! `@_attr.name` gives one function an attribute, and `__attrs__ = [_attr.name]` gives it to all the code of a module.

use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Attr {
    /// Works on whole arrays. It is specialised for the unions inside its tuple arguments too, and hosted code counts
    /// it as work that NumPy itself may do faster.
    ArrayFunction,
    /// Looks a global name up in the builtins before its own module, which defines a `min` or `sum` of its own.
    BuiltinsFirst,
    /// Changes NumPy's global settings.
    ChangesSettings,
    /// Its classes have every operation that Python's have, so a missing one is a `TypeError` and not a refusal.
    CompleteClasses,
    /// Rebuilds sets, whose order may then differ from CPython's.
    CopiesSets,
    /// Is not inlined if it allocates or calls a routine that can raise, since a call costs little next to those.
    InlineIfCheap,
    /// Receives a list or dict display that is written in the call as its items, with their order and constants.
    KeepsDisplays,
    /// May return a view of a whole array, which `is` cannot tell from the array itself.
    MayView,
    /// Launches kernels on behalf of the `offload` pass, which has already named their source line.
    OffloadSupport,
    /// Stands for the operator of the same name, so that overloading the function overloads the operator.
    Operator,
    /// Orders equal elements in a way that NumPy leaves unspecified.
    OrdersTies,
    /// Writes to standard output.
    Prints,
    /// Appends to the log that a kernel's output goes through.
    PrintsOnDevice,
    /// Reads a clock. Its caller is probably timing something, which therefore must not be optimised away.
    ReadsClock,
    /// Only reads the items of its first argument, so a list display there can be passed as a tuple.
    ReadsItemsOnly,
    /// Fills the error record of a kernel.
    ReportsDeviceFault,
    /// Returns a wrapper object, whose identity and attributes a Python program may inspect.
    ReturnsWrapper,
    /// Lets the program see the order of the set that is its first argument.
    ShowsSetOrder,
    /// Imitates state or behaviour that, hosted, belongs to the real module. Speculative code may not call it.
    StandIn,
    /// A method that takes no receiver. `@staticmethod` and `__new__` have this attribute.
    Static,
    /// Uses a device directly, through the CUDA API.
    UsesDevice,
    /// Has results whose signs, order or tolerances NumPy takes from LAPACK.
    UsesLapack,
    /// NumPy's version warns of a slice that is all NaN.
    WarnsOfNan,
    /// Adds NumPy scalars as the user's own code would, so that NumPy would warn if they overflow.
    WarnsOfOverflow,
}

/// A set of [`Attr`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attrs(u32);

impl Attrs {
    pub const NONE: Attrs = Attrs(0);

    #[must_use]
    pub const fn with(self, attr: Attr) -> Attrs {
        Attrs(self.0 | 1 << attr as u32)
    }

    pub const fn contains(self, attr: Attr) -> bool {
        self.0 & 1 << attr as u32 != 0
    }
}
