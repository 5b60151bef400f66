//! The standalone `jitpad` binary.

mod allocator;

fn main() {
    allocator::set_up();
    let status = jitpad::run(std::env::args_os(), None);
    // Skip exit handlers: LLVM may still be compiling in the background, and its static destructors must not run.
    signal_hook::low_level::exit(status)
}
