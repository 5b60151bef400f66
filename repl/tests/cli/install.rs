use std::path::Path;

use serde_json::{Value, json};

use crate::support::{command, jitpad, run};

#[track_caller]
fn assert_installed(data_folder: &Path) {
    let spec = std::fs::read(data_folder.join("kernels/jitpad/kernel.json")).unwrap();
    let spec: Value = serde_json::from_slice(&spec).unwrap();
    let executable = Path::new(env!("CARGO_BIN_EXE_jitpad")).canonicalize().unwrap();
    assert_eq!(spec["argv"], json!([executable, "kernel", "start", "{connection_file}"]));
}

#[test]
fn the_kernel_installs_where_it_is_told() {
    let folder = tempfile::tempdir().unwrap();
    let [user, environment, prefix] = ["user", "environment", "prefix"].map(|name| folder.path().join(name));
    run(command(&["kernel", "install"]).env("JUPYTER_DATA_DIR", &user));
    assert_installed(&user);
    run(command(&["kernel", "install", "--sys-prefix"]).env("VIRTUAL_ENV", &environment));
    assert_installed(&environment.join("share/jupyter"));
    run(command(&["kernel", "install", "--prefix"]).arg(&prefix));
    assert_installed(&prefix.join("share/jupyter"));
}

#[test]
fn sys_prefix_needs_an_environment() {
    run(command(&["kernel", "install", "--sys-prefix"]).env_remove("VIRTUAL_ENV").env_remove("CONDA_PREFIX"))
        .fails(1, &["--prefix"]);
}

#[test]
fn a_home_that_cannot_be_written_is_reported() {
    // Use a file as the folder. Unlike a read-only folder, that stops root too.
    let file = tempfile::NamedTempFile::new().unwrap();
    run(command(&["kernel", "install"]).env("JUPYTER_DATA_DIR", file.path())).fails(1, &["cannot write"]);
}

#[test]
fn places_exclude_each_other() {
    jitpad(&["kernel", "install", "--user", "--sys-prefix"]).fails(2, &["--sys-prefix"]);
}

#[test]
fn a_bad_connection_file_is_reported() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    run(command(&["kernel", "start"]).arg(empty.path())).fails(1, &["is not a connection file"]);
    jitpad(&["kernel", "start", "no such file.json"]).fails(1, &["cannot read no such file.json"]);
}
