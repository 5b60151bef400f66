//! Lets the binary find libLLVM: beside itself, as in a release archive, or else where it was when linked.

fn main() {
    let folder = std::env::var("DEP_JITPAD_LLVM_LIBDIR").expect("jitpad-llvm is a direct dependency");
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
