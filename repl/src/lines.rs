//! Standard input, line by line, for the piped REPL and for `input()`.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use jitpad_session::Input;

/// How often a waiting read checks for an interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// An interruptible reader of lines. A blocking read cannot be interrupted, so a thread, started on first use, does it.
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
            match receiver.recv_timeout(POLL_INTERVAL) {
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
