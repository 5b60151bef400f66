//! Writes the kernelspec, by which Jupyter finds the kernel.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::json;

use crate::Error;

#[derive(Clone, Debug)]
pub enum Location {
    /// The user's Jupyter data folder.
    User,
    /// The active virtual or conda environment.
    Environment,
    /// `share/jupyter` under this folder.
    Prefix(PathBuf),
}

/// Registers `program` as the kernel `jitpad`, and returns the kernelspec's folder. `arguments` go before the
/// subcommand `kernel start`. Only the hosted kernel, which is built on ipykernel, has a debugger.
pub fn install(location: Location, program: &Path, arguments: &[&str], has_debugger: bool) -> Result<PathBuf, Error> {
    let program = program.to_str().ok_or_else(|| Error::ExecutablePath(program.into()))?;
    let argv = [&[program], arguments, &["kernel", "start", "{connection_file}"]].concat();
    let spec = json!({
        "argv": argv,
        "display_name": "jitpad",
        "language": "python",
        "interrupt_mode": "signal",
        "metadata": { "debugger": has_debugger },
    });
    let folder = location.data_folder()?.join("kernels/jitpad");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("kernel.json"), format!("{spec:#}\n")))
        .and_then(|()| fs::write(folder.join("logo-svg.svg"), include_str!("logo.svg")))
        .map_err(|error| Error::Write(folder.clone(), error))?;
    Ok(folder)
}

impl Location {
    fn data_folder(self) -> Result<PathBuf, Error> {
        match self {
            Location::User => path_variable("JUPYTER_DATA_DIR")
                .or_else(|| jupyter_zmq_client::user_data_dir().ok())
                .ok_or(Error::NoLocation("there is no home folder")),
            Location::Environment => {
                let prefix = path_variable("VIRTUAL_ENV").or_else(|| path_variable("CONDA_PREFIX"));
                Location::Prefix(prefix.ok_or(Error::NoLocation("no virtual or conda environment is active"))?)
                    .data_folder()
            }
            Location::Prefix(prefix) => Ok(prefix.join("share/jupyter")),
        }
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
