//! The standalone `jitpad` binary.

mod allocator;

fn main() {
    allocator::set_up();
    let status = jitpad::run(std::env::args_os(), None);
    // LLVM may still be compiling in the background, and its destructors must not run under it.
    signal_hook::low_level::exit(status)
}
