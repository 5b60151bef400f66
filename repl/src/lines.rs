//! Standard input, line by line, for the piped REPL and for `input()`.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use jitpad_session::Input;

/// How long an interrupt may have to wait.
const NAP: Duration = Duration::from_millis(10);

/// A thread does the reading, since a read cannot be interrupted. It starts when the first line is wanted.
#[derive(Default)]
pub struct Lines {
    receiver: Option<Receiver<io::Result<String>>>,
    count: usize,
}

impl Lines {
    pub fn next(&mut self, interrupt: &AtomicBool) -> Input {
        let receiver = match &mut self.receiver {
            Some(receiver) => receiver,
            unstarted => match start_reading() {
                Ok(receiver) => unstarted.insert(receiver),
                Err(error) => return Input::Failed(format!("cannot start the thread that reads the input: {error}")),
            },
        };
        while !interrupt.load(Ordering::Relaxed) {
            match receiver.recv_timeout(NAP) {
                Ok(line) => {
                    self.count += 1;
                    let failed =
                        |error| Input::Failed(format!("cannot read line {} of the input: {error}", self.count));
                    return line.map_or_else(failed, Input::Line);
                }
                Err(RecvTimeoutError::Disconnected) => return Input::End,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Input::Interrupted
    }
}

fn start_reading() -> io::Result<Receiver<io::Result<String>>> {
    let (sender, receiver) = mpsc::sync_channel(64);
    std::thread::Builder::new().spawn(move || io::stdin().lock().lines().try_for_each(|line| sender.send(line)))?;
    Ok(receiver)
}
