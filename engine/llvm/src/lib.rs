//! The LLVM backends, for the host and for NVPTX.
