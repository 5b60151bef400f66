//! The constants and the output type that the engine shares with its hosts.

use jitpad_output::Output;

/// Enough stack to compile anything within jitpad's limits, with room for the compiled code to recurse.
pub const STACK_BYTES: usize = 256 << 20;

/// The module of cells and scripts.
pub const MAIN: &str = "__main__";

/// Receives each output as soon as it exists.
pub type Sink<'a> = &'a mut dyn FnMut(Output);
