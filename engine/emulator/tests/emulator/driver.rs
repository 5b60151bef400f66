//! Runs the contract tests on the CUDA platform, against the fake driver library in `tests/libcuda`.

use std::env;
use std::process::Command;

use jitpad_device::{CudaPlatform, Platform};

const IS_CHILD: &str = "JITPAD_TEST_EMULATED_DRIVER";

/// The library's search path is fixed when a process starts, so the tests run again in a child.
#[test]
fn the_driver_platform_keeps_the_contract() {
    if env::var_os(IS_CHILD).is_some() {
        let gpus = CudaPlatform.devices().unwrap();
        assert_eq!(gpus.iter().map(|gpu| gpu.name()).collect::<Vec<_>>(), ["cuda:0", "cuda:1"]);
        assert_eq!(gpus[1].info().description, "Emulated card");
        assert_eq!(gpus[1].info().limits, crate::support::emulator().info().limits);
        return;
    }
    let tests = env::current_exe().unwrap();
    let library = tests.with_file_name("../examples/libemulated_cuda.so");
    assert!(
        library.exists(),
        "a filtered run skips the library: build it with `cargo build -p jitpad-emulator --examples`"
    );
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(library, folder.path().join("libcuda.so.1")).unwrap();
    let mut child = Command::new(tests);
    let output = child
        .args(["contract::", "driver::"])
        .env(IS_CHILD, "1")
        .env("LD_LIBRARY_PATH", folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}
