//! Links the libLLVM under `LLVM_SYS_221_PREFIX` or, by default, the one that ships with Rust, so that building jitpad
//! needs no LLVM installation.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PREFIX: &str = "LLVM_SYS_221_PREFIX";
const MAJOR: u32 = 22;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={PREFIX}");
    if let Err(error) = link() {
        println!("cargo::error={error}");
    }
}

fn link() -> Result<(), Box<dyn Error>> {
    let prefix = env::var_os(PREFIX).map_or_else(sysroot, |prefix| Ok(prefix.into()))?;
    let (folder, name) = find_library(&prefix)?;

    // Symlink the library into `OUT_DIR`. Cargo adds search paths inside its target folder to the loader's path, so
    // every test and example in the workspace finds it there. An rpath would reach only this package's executables.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let link = out.join(&name);
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    std::os::unix::fs::symlink(folder.join(&name), link)?;

    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib:+verbatim={name}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    println!("cargo::metadata=library={}", folder.join(&name).display());
    println!("cargo::metadata=libdir={}", folder.display());
    Ok(())
}

fn sysroot() -> Result<PathBuf, Box<dyn Error>> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Returns the folder and file name of libLLVM under `prefix`.
fn find_library(prefix: &Path) -> Result<(PathBuf, String), String> {
    let mut other_version = None;
    for folder in ["lib", "lib64"].iter().filter_map(|folder| prefix.join(folder).canonicalize().ok()) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        for name in entries.filter_map(|entry| entry.file_name().into_string().ok()) {
            match major_version(&name) {
                Some(MAJOR) if name.starts_with("libLLVM.so.") => return Ok((folder, name)),
                version => other_version = other_version.or(version.filter(|&major| major != MAJOR)),
            }
        }
    }
    let found = other_version.map_or("no shared libLLVM".into(), |major| format!("LLVM {major}"));
    Err(format!(
        "jitpad needs LLVM {MAJOR}, but {} has {found}. Build with the toolchain in rust-toolchain.toml, or set \
         {PREFIX} to a folder that has lib/libLLVM.so.{MAJOR}.*",
        prefix.display()
    ))
}

/// Parses the major version from a file name such as `libLLVM.so.22.1` or `libLLVM-22.so`.
fn major_version(name: &str) -> Option<u32> {
    let version = name.strip_prefix("libLLVM.so.").or(name.strip_prefix("libLLVM-"))?;
    version.split(['.', '-']).next()?.parse().ok()
}
