//! Python to lowered IR: inference, overloads, the passes and the prelude.
