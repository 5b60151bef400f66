//! A platform that executes PTX on the CPU.
