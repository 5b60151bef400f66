//! Types, SSA, its text form, the verifier and diagnostics.
