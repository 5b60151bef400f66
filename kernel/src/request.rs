//! Incoming requests. Their contents are declared here because `jupyter_protocol` requires fields that real clients
//! leave out, such as `silent` and a history range's `stop`.

use std::collections::HashMap;

use jupyter_protocol::{CommId, JupyterMessageContent};
use jupyter_zmq_client::RawMessage;
use serde::Deserialize;
use serde_json::Value;

use crate::history::Query;
use crate::message::{Envelope, Message};

pub struct Request {
    pub action: Action,
    pub id: String,
    /// Copied into every message that responds to this request.
    envelope: Envelope,
}

#[derive(Deserialize)]
struct Header {
    msg_id: String,
    msg_type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    KernelInfoRequest {},
    ExecuteRequest(Execute),
    /// A malformed `execute_request`, with the reason. Unlike other malformed requests, it must still get a reply.
    #[serde(skip)]
    Malformed(String),
    IsCompleteRequest {
        code: String,
    },
    CompleteRequest {
        code: String,
        cursor_pos: usize,
    },
    InspectRequest {
        code: String,
        cursor_pos: usize,
        #[serde(default)]
        detail_level: u8,
    },
    InputReply {
        #[serde(default)]
        value: String,
    },
    HistoryRequest(Query),
    CommInfoRequest {},
    CommOpen {
        comm_id: CommId,
    },
    CommMsg {},
    CommClose {},
    InterruptRequest {},
    ShutdownRequest {
        #[serde(default)]
        restart: bool,
    },
}

#[derive(Deserialize)]
pub struct Execute {
    pub code: String,
    #[serde(default)]
    pub silent: bool,
    #[serde(default = "yes")]
    pub store_history: bool,
    #[serde(default = "yes")]
    pub stop_on_error: bool,
    #[serde(default)]
    pub allow_stdin: bool,
    pub user_expressions: Option<HashMap<String, String>>,
}

fn yes() -> bool {
    true
}

impl Request {
    /// Parses a message whose signature has been checked, which guarantees that it has its four JSON parts.
    pub fn parse(message: RawMessage) -> serde_json::Result<Request> {
        let header: Header = serde_json::from_slice(&message.jparts[0])?;
        let action = serde_json::from_slice::<Value>(&message.jparts[3])
            .and_then(|content| serde_json::from_value(Value::from_iter([(&header.msg_type, content)])));
        let action = match action {
            Err(error) if header.msg_type == "execute_request" => Action::Malformed(error.to_string()),
            action => action?,
        };
        let identities = message.zmq_identities.into_iter().map(Vec::from).collect();
        Ok(Request { action, id: header.msg_id, envelope: Envelope { identities, header: message.jparts[0].to_vec() } })
    }

    /// Builds a message with this request as its parent, addressed to the client that sent it.
    pub fn response(&self, content: impl Into<JupyterMessageContent>) -> Message {
        Message::new(content, self.envelope.clone())
    }
}
