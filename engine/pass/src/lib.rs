//! Passes, pipelines, and the runner that times, verifies and dumps them.
