//! The queue from the session thread to the socket thread. Using one queue keeps all messages in order.

use std::sync::Arc;

use jitpad_session::Stream;
use jupyter_protocol::{InputRequest, JupyterMessageContent};
use tokio::sync::mpsc;

use crate::message::Message;
use crate::request::Request;

/// A cell blocks once this many messages are waiting to be sent.
const CAPACITY: usize = 1024;

pub enum Outgoing {
    Reply(Box<Message>),
    Broadcast(Box<Message>),
    /// A request for a line of input.
    Prompt(Box<Message>),
    /// Printed text, which may be batched with adjacent text.
    Text(Text),
}

pub struct Text {
    pub request: Arc<Request>,
    pub stream: Stream,
    pub text: String,
}

#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Outgoing>);

impl Outbox {
    pub fn new() -> (Outbox, mpsc::Receiver<Outgoing>) {
        let (sender, receiver) = mpsc::channel(CAPACITY);
        (Outbox(sender), receiver)
    }

    pub fn reply(&self, request: &Request, content: impl Into<JupyterMessageContent>) {
        self.send(Outgoing::Reply(request.response(content).into()));
    }

    pub fn broadcast(&self, request: &Request, content: impl Into<JupyterMessageContent>) {
        self.send(Outgoing::Broadcast(request.response(content).into()));
    }

    pub fn request_input(&self, request: &Request, prompt: &str) {
        self.send(Outgoing::Prompt(request.response(InputRequest { prompt: prompt.into(), password: false }).into()));
    }

    pub fn print(&self, request: &Arc<Request>, stream: Stream, text: String) {
        self.send(Outgoing::Text(Text { request: request.clone(), stream, text }));
    }

    /// Whether the kernel is shutting down.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    fn send(&self, outgoing: Outgoing) {
        // Sending fails only after a shutdown, when there is no client to tell.
        _ = self.0.blocking_send(outgoing);
    }
}
