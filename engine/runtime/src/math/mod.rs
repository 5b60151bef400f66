//! Mathematical functions of scalars and of SIMD vectors.

pub(crate) mod cpython;
pub(crate) mod libm;
pub(crate) mod powers;
#[cfg(target_arch = "x86_64")]
pub(crate) mod vector;
