use std::io::Write;
use std::process::{Child, Command, Stdio};

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn prints(&self, stdout: &str) {
        assert_eq!((self.status, &*self.stdout, &*self.stderr), (0, stdout, ""));
    }

    #[track_caller]
    pub fn fails(&self, status: i32, mentions: &[&str]) {
        assert_eq!(self.status, status, "{self:#?}");
        for text in mentions {
            assert!(self.stderr.contains(text), "no {text:?} in {self:#?}");
        }
    }
}

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jitpad"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status)), stdout, stderr }
}

pub fn run(command: &mut Command) -> Run {
    finish(command.spawn().unwrap())
}

pub fn jitpad(arguments: &[&str]) -> Run {
    run(&mut command(arguments))
}

pub fn pipe(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    finish(child)
}
