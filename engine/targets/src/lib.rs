//! The target hierarchy, and the registry of backends and devices.
