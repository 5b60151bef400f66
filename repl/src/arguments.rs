//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use jitpad_kernel::Location;

/// Compiles Python and Numba cells to native code, for the CPU or a GPU, and shows what each compiler pass did.
///
/// With no subcommand, jitpad reads cells from the terminal or from a pipe.
#[derive(Parser)]
#[command(name = "jitpad", version, disable_help_subcommand = true)]
pub struct Arguments {
    /// Run CODE as a program
    #[arg(short = 'c', value_name = "CODE", allow_hyphen_values = true)]
    pub code: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Compile everything, with no CPython to fall back on. The standalone binary always does
    #[arg(long, global = true)]
    pub standalone: bool,
    /// Give jitpad's numba to installed libraries too, and hand nothing over to Numba
    #[arg(long, global = true)]
    pub replace_numba: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a Python file, a module, or the code cells of a notebook
    Run {
        #[command(flatten)]
        settings: Settings,
        /// Take FILE for the name of a module, as python -m does
        #[arg(short = 'm')]
        is_module: bool,
        /// FILE.py or FILE.ipynb. Everything after it goes to the program, in sys.argv
        #[arg(value_names = ["FILE", "ARG"], num_args = 1.., required = true, trailing_var_arg = true)]
        program: Vec<String>,
    },
    /// Install or start the Jupyter kernel
    #[command(subcommand)]
    Kernel(Kernel),
}

#[derive(Subcommand)]
pub enum Kernel {
    /// Register this executable with Jupyter, as the kernel "jitpad"
    Install(Destination),
    /// Serve a session. Jupyter runs this itself
    Start {
        connection_file: PathBuf,
        /// Clients such as `jupyter run` pass their own arguments on to any kernel.
        #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
        others: Vec<OsString>,
    },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Destination {
    /// For this user (the default)
    #[arg(long)]
    user: bool,
    /// In the active virtual or conda environment
    #[arg(long)]
    sys_prefix: bool,
    /// In DIR/share/jupyter
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
}

impl From<Destination> for Location {
    fn from(destination: Destination) -> Location {
        match destination.prefix {
            Some(prefix) => Location::Prefix(prefix),
            None if destination.sys_prefix => Location::Environment,
            None => Location::User,
        }
    }
}

/// The flags that stand for commands.
#[derive(Args)]
pub struct Settings {
    /// Start on this target, such as cpu or cuda
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Run kernels on cuda:N or the emulator
    #[arg(long, value_name = "D")]
    device: Option<String>,
    /// Generate CPU code with auto, cranelift or llvm
    #[arg(long, value_name = "B")]
    backend: Option<String>,
    /// Check emulated kernels for races, divergent barriers and uninitialised reads
    #[arg(long, value_name = "on|off", value_parser = ["on", "off"], hide_possible_values = true)]
    sanitize: Option<String>,
    /// Show the IR after these passes: P[,P], all or changed
    #[arg(long, value_name = "P")]
    print_after: Option<String>,
    /// Show the table of passes after each cell
    #[arg(long)]
    passes: bool,
}

impl Settings {
    /// The name and argument of the command that each given flag stands for. A flag has the same name as its command.
    pub fn commands(&self) -> impl Iterator<Item = (&'static str, &str)> {
        // The device comes first, so that choosing a target does not initialise a GPU that will not be used.
        [
            ("device", self.device.as_deref()),
            ("target", self.target.as_deref()),
            ("backend", self.backend.as_deref()),
            ("sanitize", self.sanitize.as_deref()),
            ("print-after", self.print_after.as_deref()),
            ("passes", self.passes.then_some("on")),
        ]
        .into_iter()
        .filter_map(|(name, argument)| Some((name, argument?)))
    }
}
