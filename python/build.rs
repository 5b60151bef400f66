//! Puts libLLVM and its licence where maturin takes them from for the wheel, and lets the module find the library there.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN");
    let library = PathBuf::from(env::var("DEP_JITPAD_LLVM_LIBRARY")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::copy(&library, out.join(library.file_name().ok_or("the library has no name")?))?;
    fs::write(
        out.join("LICENSE-LLVM"),
        licence(library.parent().and_then(Path::parent).ok_or("the library has no prefix")?)?,
    )?;
    Ok(())
}

/// Rust's toolchain has the two parts of LLVM's licence among its own. Another build of LLVM has them in one file.
fn licence(prefix: &Path) -> Result<String, String> {
    let read = |path: &str| fs::read_to_string(prefix.join(path)).ok();
    let of_rust = || {
        Some(
            read("share/doc/rust/licenses/Apache-2.0.txt")?
                + "\n"
                + &read("share/doc/rust/licenses/LLVM-exception.txt")?,
        )
    };
    let text = of_rust().or_else(|| read("include/llvm/Support/LICENSE.TXT")).or_else(|| read("LICENSE.TXT"));
    let text =
        text.ok_or_else(|| format!("the wheel has to carry LLVM's licence, but {} has none", prefix.display()))?;
    Ok(format!("libLLVM is part of the LLVM Project, under the Apache License 2.0 with LLVM Exceptions.\n\n{text}"))
}
