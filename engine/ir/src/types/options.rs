//! The options that a decorator such as `@njit` gives a function.

/// The compilation options that a function's decorator set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Options {
    pub role: Role,
    pub arithmetic: Arithmetic,
    /// `boundscheck=False`.
    pub unchecked: bool,
    pub fastmath: bool,
    /// `error_model="numpy"`: dividing by zero does not raise.
    pub quiet_division: bool,
    pub parallel: bool,
    /// Whether ints may outgrow 64 bits. No decorator sets this: a library function gets it from a call that needs it.
    pub is_wide: bool,
}

/// How a function is used, according to its decorator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Plain,
    /// Takes its caller's options, as the prelude and `@register_jitable` helpers do.
    Helper,
    /// Under `@cuda.jit`: launched from the host, or called from a kernel.
    Kernel,
    /// The body of an `@overload`, whose constants stay known in the implementation that it returns.
    OverloadSelector,
}

/// Whose rules for type promotion and overflow a function follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Arithmetic {
    #[default]
    Python,
    Numba,
}
