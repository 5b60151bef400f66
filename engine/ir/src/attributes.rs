//! Function attributes. The prelude declares these on its own functions, so that the compiler need not know their
//! names.
//!
//! `@_attr.name` gives one function an attribute, and `__attrs__ = [_attr.name]` gives it to all the code of a module.

use strum::EnumString;

/// A property of a prelude function. Each variant's comment describes a function that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Attr {
    /// Works on whole arrays. The function is also specialised for each variant of a union inside a tuple argument, and
    /// hosted mode counts a call to it as work that NumPy itself may do faster.
    ArrayFunction,
    /// Binds its first argument when it is an attribute of a user's class, as the user's own functions do.
    Binds,
    /// Looks up a public name in the builtins and `_core` first, because its module has its own `min` or `int32`.
    BuiltinsFirst,
    /// Changes NumPy's global settings.
    ChangesSettings,
    /// Marks a module whose classes implement every operation that Python's do. A missing operation is therefore a
    /// `TypeError`, not an `UnsupportedError`.
    CompleteClasses,
    /// Is not inlined if it allocates or calls a routine that can raise, since the cost of a call is then negligible.
    InlineIfCheap,
    /// Runs on the device if all its arrays are device arrays, and then returns device arrays.
    KeepsDeviceArrays,
    /// Receives a list or dict display written in the call as its items, which keeps their order and constant values.
    KeepsDisplays,
    /// Uses every special method of the user's classes that Python's version does, so its `TypeError`s are Python's.
    KnowsInstances,
    /// Computes with big ints if its call has overflowed before. Any other library function keeps to 64 bits.
    MayGrow,
    /// May return a view of a whole array, which `is` cannot tell from the array itself.
    MayView,
    /// Launches kernels on behalf of the `offload` pass, which has already recorded the source line of the launch.
    OffloadSupport,
    /// Stands for the operator of the same name, so that overloading the function overloads the operator.
    Operator,
    /// Orders equal elements in a way that NumPy leaves unspecified.
    OrdersTies,
    /// Writes to standard output.
    Prints,
    /// Appends to the buffer through which a kernel prints.
    PrintsOnDevice,
    /// Reads a clock. Its caller is probably timing something, which therefore must not be optimised away.
    ReadsClock,
    /// Only reads the items of its first argument, so a list display there can be passed as a tuple.
    ReadsItemsOnly,
    /// Fills the error record of a kernel.
    ReportsDeviceFault,
    /// Returns a wrapper object, whose identity and attributes a Python program may inspect.
    ReturnsWrapper,
    /// Has loops that threads may share, as the plain loops of user code may be.
    SharesLoops,
    /// Exposes the iteration order of the set that is its first argument.
    ShowsSetOrder,
    /// Imitates state or behaviour that belongs to the real module in hosted mode. Speculative code may not call it.
    StandIn,
    /// A method that takes no receiver. `@staticmethod` and `__new__` have this attribute.
    Static,
    /// Waits for every thread of the grid, so all its blocks have to run at once.
    SyncsGrid,
    /// Is an array function that handles `float16`. Any other refuses it.
    TakesHalves,
    /// Is an array function that handles structured arrays. Any other refuses them.
    TakesRecords,
    /// Uses a device directly, through the CUDA API.
    UsesDevice,
    /// Returns results whose signs, order or tolerances NumPy takes from LAPACK.
    UsesLapack,
    /// Corresponds to a NumPy function that warns when a slice is all NaN.
    WarnsOfNan,
    /// Adds NumPy scalars the way user code does, so NumPy would warn if they overflow.
    WarnsOfOverflow,
}

/// A set of [`Attr`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attrs(u64);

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
