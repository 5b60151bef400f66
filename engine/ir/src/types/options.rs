//! The options that a decorator such as `@njit` gives a function.

/// What a function's decorator chose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Options {
    pub role: Role,
    pub arithmetic: Arithmetic,
    /// `boundscheck=False`.
    pub unchecked: bool,
    pub fastmath: bool,
    /// `error_model="numpy"`: dividing by zero raises nothing.
    pub quiet_division: bool,
    pub parallel: bool,
}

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

/// Which table of promotion and overflow rules a function follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Arithmetic {
    #[default]
    Python,
    Numba,
}
