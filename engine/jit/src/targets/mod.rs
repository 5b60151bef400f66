//! The built-in targets. Each registers itself with `inventory::submit!`.

mod cpu;
mod cuda;
