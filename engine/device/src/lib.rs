//! Platforms, devices, memory, streams and kernels, and the CUDA driver platform.
