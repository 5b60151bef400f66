//! Sets the rpath so that the binary finds libLLVM: beside itself, as in a release archive, or where it was at link
//! time.

fn main() {
    let folder = std::env::var("DEP_JITPAD_LLVM_LIBDIR").expect("jitpad-llvm is a direct dependency");
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
