//! The standalone Jupyter kernel. The entry points are [`start`], which serves a session, and [`install()`], which
//! writes the kernelspec.
//!
//! It runs on two threads. The session thread owns the [`Session`] and handles shell requests in order. The socket
//! thread owns the sockets, so that output, the control channel and the heartbeat keep working while a cell runs.
//!
//! Invariants:
//!
//! - The socket thread never waits for the session thread.
//! - Everything that the session thread sends goes through one queue, so clients see it in order.
//! - This crate uses the engine only through `jitpad_session`.

mod error;
mod history;
mod install;
mod message;
mod outbox;
mod publisher;
mod request;
mod shell;
mod sockets;
mod stdin;

use std::path::Path;
use std::sync::mpsc;
use std::{fs, thread};

use jitpad_session::{STACK_BYTES, Session};
use jupyter_protocol::ConnectionInfo;

pub use error::Error;
pub use install::{Location, install};

use crate::outbox::Outbox;
use crate::shell::Shell;
use crate::sockets::SessionChannels;

/// Extra stack for the frames between the thread's start and a cell.
const STACK_MARGIN: usize = 8 << 20;

/// Serves a new session until a client shuts it down. The process should then exit, as a cell may still be running.
pub fn start(connection_file: &Path) -> Result<(), Error> {
    let connection = read_connection(connection_file)?;
    let (requests, inbox) = mpsc::channel();
    let (outbox, outgoing) = Outbox::new();
    let (input_replies, lines) = mpsc::channel();
    let (flag_sender, flag) = mpsc::channel();
    thread::Builder::new().name("session".into()).stack_size(STACK_BYTES + STACK_MARGIN).spawn(move || {
        let session = Session::new();
        _ = flag_sender.send(session.interrupt_flag());
        Shell::new(session, inbox, outbox, lines).serve();
    })?;
    let interrupt = flag.recv().map_err(|_| Error::SessionLost)?;
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupt.clone())?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(sockets::serve(&connection, SessionChannels { requests, input_replies, outgoing, interrupt }))
}

fn read_connection(path: &Path) -> Result<ConnectionInfo, Error> {
    let json = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
    let connection: ConnectionInfo =
        serde_json::from_slice(&json).map_err(|error| Error::ConnectionFile(path.into(), error))?;
    if !connection.key.is_empty() && connection.signature_scheme != "hmac-sha256" {
        return Err(Error::SignatureScheme(connection.signature_scheme));
    }
    Ok(connection)
}
