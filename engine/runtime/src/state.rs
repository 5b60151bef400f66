//! What a session's routines remember from one cell to the next.

/// The print options and random generators of one session.
#[derive(Default)]
pub struct State {}
