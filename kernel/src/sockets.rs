//! The socket thread. It never waits for the session.

use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use jitpad_session::Stream;
use jupyter_protocol::{
    ConnectionInfo, InterruptReply, JupyterMessage, JupyterMessageContent, ShutdownReply, Status, StreamContent,
};
use jupyter_zmq_client::{self as zmq, KernelHeartbeatConnection, KernelIoPubConnection, RawMessage};
use tokio::time::{Instant, sleep, sleep_until};
use zeromq::{SocketRecv, SocketSend};

use crate::Error;
use crate::message::Message;
use crate::outbox::{Outgoing, Text};
use crate::request::{Action, Request};
use crate::shell::kernel_info;

/// Printed text is batched until it is this old or this long. A message for each `print` would swamp the client.
const BATCH_TIME: Duration = Duration::from_millis(50);
const BATCH_BYTES: usize = 1 << 20;
/// How long to wait at shutdown for the last broadcasts to be sent. The socket cannot report when they have been.
const LINGER: Duration = Duration::from_millis(100);
const PARENT_POLL_INTERVAL: Duration = Duration::from_secs(1);

type Router = zmq::Connection<zeromq::RouterSocket>;

/// The socket thread's ends of the channels to the session thread.
pub struct SessionChannels {
    pub requests: mpsc::Sender<Request>,
    /// Carries the client's replies to `input()`.
    pub input_replies: mpsc::Sender<String>,
    pub outgoing: tokio::sync::mpsc::Receiver<Outgoing>,
    pub interrupt: Arc<AtomicBool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Channel {
    Shell,
    Control,
    Stdin,
}

pub async fn serve(connection: &ConnectionInfo, mut channels: SessionChannels) -> Result<(), Error> {
    // Get a fresh session id from a parentless message. Clients use the id to notice a restart.
    let session = &JupyterMessage::new(Status::starting(), None).header.session;
    let socket = zmq::create_kernel_iopub_connection(connection, session).await?;
    let mut iopub = IoPub { socket, batch: None };
    let mut shell = zmq::create_kernel_shell_connection(connection, session).await?;
    let mut control = zmq::create_kernel_control_connection(connection, session).await?;
    let mut stdin = zmq::create_kernel_stdin_connection(connection, session).await?;
    tokio::spawn(echo(zmq::create_kernel_heartbeat_connection(connection).await?));
    let mut orphaned = tokio::spawn(orphaned());
    iopub.send(Message::without_parent(Status::starting())).await;

    loop {
        let due = iopub.batch.as_ref().map(|(_, due)| *due);
        let (channel, request) = tokio::select! {
            request = receive(&mut control) => (Channel::Control, request),
            request = receive(&mut shell) => (Channel::Shell, request),
            request = receive(&mut stdin) => (Channel::Stdin, request),
            outgoing = channels.outgoing.recv() => {
                match outgoing.ok_or(Error::SessionLost)? {
                    Outgoing::Text(text) => iopub.print(text).await,
                    Outgoing::Broadcast(message) => iopub.send(*message).await,
                    Outgoing::Prompt(message) => {
                        iopub.flush().await;
                        send(&mut stdin, *message).await;
                    }
                    Outgoing::Reply(message) => {
                        iopub.flush().await;
                        send(&mut shell, *message).await;
                    }
                }
                continue;
            }
            () = async { sleep_until(due.expect("the branch is disabled otherwise")).await }, if due.is_some() => {
                iopub.flush().await;
                continue;
            }
            _ = &mut orphaned => break,
        };

        let reply: JupyterMessageContent = match request.action {
            Action::InputReply { value } if channel == Channel::Stdin => {
                _ = channels.input_replies.send(value);
                continue;
            }
            _ if channel == Channel::Stdin || matches!(request.action, Action::InputReply { .. }) => {
                warn("dropped a message that came on the wrong channel");
                continue;
            }
            Action::InterruptRequest {} => {
                channels.interrupt.store(true, Ordering::Relaxed);
                InterruptReply::new().into()
            }
            Action::ShutdownRequest { restart } => ShutdownReply { restart, ..ShutdownReply::default() }.into(),
            _ if channel == Channel::Shell => {
                channels.requests.send(request).map_err(|_| Error::SessionLost)?;
                continue;
            }
            Action::KernelInfoRequest {} => kernel_info().into(),
            _ => {
                warn("dropped a shell request that came on the control channel");
                continue;
            }
        };
        iopub.send(request.response(Status::busy())).await;
        send(if channel == Channel::Shell { &mut shell } else { &mut control }, request.response(reply)).await;
        iopub.send(request.response(Status::idle())).await;
        if matches!(request.action, Action::ShutdownRequest { .. }) {
            break;
        }
    }
    channels.outgoing.close();
    channels.interrupt.store(true, Ordering::Relaxed);
    sleep(LINGER).await;
    Ok(())
}

/// IOPub, the channel that broadcasts to all clients.
struct IoPub {
    socket: KernelIoPubConnection,
    /// Text that has not been sent yet, and the deadline for sending it.
    batch: Option<(Text, Instant)>,
}

impl IoPub {
    async fn send(&mut self, message: Message) {
        self.flush().await;
        send(&mut self.socket, message.with_topic()).await;
    }

    /// Adds text to the batch. A batch never mixes requests, because the status message between them flushes it.
    async fn print(&mut self, text: Text) {
        match &mut self.batch {
            Some((batch, _)) if batch.stream == text.stream && batch.text.len() < BATCH_BYTES => {
                batch.text += &text.text
            }
            _ => {
                self.flush().await;
                self.batch = Some((text, Instant::now() + BATCH_TIME));
            }
        }
    }

    async fn flush(&mut self) {
        if let Some((Text { request, stream, text }, _)) = self.batch.take() {
            let content = match stream {
                Stream::Stdout => StreamContent::stdout(&text),
                Stream::Stderr => StreamContent::stderr(&text),
            };
            send(&mut self.socket, request.response(content).with_topic()).await;
        }
    }
}

/// Waits for the next correctly signed, well-formed request. This is cancel-safe.
async fn receive(router: &mut Router) -> Request {
    loop {
        match try_receive(router).await {
            Ok(request) => return request,
            Err(error) => warn(&format!("dropped a message: {error}")),
        }
    }
}

async fn try_receive(router: &mut Router) -> zmq::Result<Request> {
    let frames = router.socket.recv().await?;
    Ok(Request::parse(RawMessage::from_multipart(frames, &router.mac)?)?)
}

/// Sends a message. Failure is only logged, because the kernel must outlive a client that has gone away.
async fn send(connection: &mut zmq::Connection<impl SocketSend>, message: Message) {
    let frames = message.into_frames(&connection.session_id, connection.mac.as_ref());
    if let Err(error) = connection.socket.send(frames).await {
        warn(&format!("could not send a message: {error}"));
    }
}

/// Serves the heartbeat. `jupyter_zmq_client` would reply "pong", but the protocol wants the ping's bytes back.
async fn echo(mut heartbeat: KernelHeartbeatConnection) {
    loop {
        // An error affects only one client, so keep serving the others.
        if let Ok(ping) = heartbeat.socket.recv().await {
            _ = heartbeat.socket.send(ping).await;
        }
    }
}

/// Completes when the process that launched the kernel has died. Jupyter sets `JPY_PARENT_PID` unless the kernel is
/// meant to outlive it.
async fn orphaned() {
    let parent = parent_id();
    let is_dependent = std::env::var_os("JPY_PARENT_PID").is_some();
    if !is_dependent {
        return std::future::pending().await;
    }
    while parent_id() == parent {
        sleep(PARENT_POLL_INTERVAL).await;
    }
}

fn warn(message: &str) {
    _ = writeln!(io::stderr(), "jitpad kernel: {message}");
}
