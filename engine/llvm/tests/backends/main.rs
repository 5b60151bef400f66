//! Every backend, from IR text. The host cases run on Cranelift and on LLVM.

mod host;
mod nvptx;
mod operations;
mod optimization;
mod support;
