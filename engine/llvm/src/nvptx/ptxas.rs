//! Asks NVIDIA's assembler what a kernel would need on a GPU.

use std::io::Write;
use std::process::{Command, Stdio};

use jitpad_targets::Resources;

use super::toolkit::{locate, path_variable};
use crate::{Error, Result};

/// Returns `None` if ptxas is not installed.
pub(super) fn resources(ptx: &str, (major, minor): (u32, u32)) -> Result<Option<Resources>> {
    let Some(program) = locate("JITPAD_PTXAS", "bin/ptxas", path_variable) else { return Ok(None) };
    let run = || {
        let mut command = Command::new(&program);
        command.args(["--verbose", &format!("--gpu-name=sm_{major}{minor}"), "--output-file=/dev/null", "-"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        // If ptxas stops reading, its own message says why.
        let _ = child.stdin.take().expect("it is piped").write_all(ptx.as_bytes());
        child.wait_with_output()
    };
    let output = run().map_err(|error| Error::Unavailable(format!("cannot run {}: {error}", program.display())))?;
    let log = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(Error::Unavailable(log.trim().to_owned()));
    }
    // Each figure comes just before its unit, once for the kernel and once for each function that it calls.
    let total = |unit: &str| {
        log.match_indices(unit).filter_map(|(at, _)| log[..at].rsplit(' ').next()?.parse::<u32>().ok()).sum()
    };
    Ok(Some(Resources { registers: total(" registers"), spilled_bytes: total(" bytes spill stores") }))
}
