//! Runs cells and yields their outputs as data.
