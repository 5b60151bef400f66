//! Outgoing messages, and their encoding as signed ZeroMQ frames.
//!
//! The parent header must be an exact copy of the request's header. `jupyter_protocol` would keep only the fields that
//! it knows, so the frames are built here.

use std::time::Duration;

use data_encoding::HEXLOWER;
use jupyter_protocol::{JupyterMessage, JupyterMessageContent};
use ring::hmac;
use zeromq::ZmqMessage;

pub struct Message {
    inner: JupyterMessage,
    envelope: Envelope,
}

/// A request's routing identities and header, as received.
#[derive(Clone)]
pub struct Envelope {
    pub identities: Vec<Vec<u8>>,
    pub header: Vec<u8>,
}

impl Message {
    pub fn new(content: impl Into<JupyterMessageContent>, envelope: Envelope) -> Message {
        Message { inner: JupyterMessage::new(content, None), envelope }
    }

    pub fn without_parent(content: impl Into<JupyterMessageContent>) -> Message {
        Message::new(content, Envelope { identities: Vec::new(), header: b"{}".into() })
    }

    /// Prepares the message for IOPub, where its type is sent as a topic in place of the routing identities.
    pub fn with_topic(mut self) -> Message {
        self.envelope.identities = vec![self.inner.header.msg_type.clone().into()];
        self
    }

    pub fn into_frames(self, session: &str, key: Option<&hmac::Key>) -> ZmqMessage {
        let Message { inner: JupyterMessage { mut header, content, .. }, envelope } = self;
        header.session = session.into();
        header.username = "jitpad".into();
        // `jupyter_client` parses at most six decimals.
        header.date -= Duration::from_nanos(u64::from(header.date.timestamp_subsec_nanos() % 1000));
        let [header, content] =
            [serde_json::to_vec(&header), serde_json::to_vec(&content)].map(|json| json.expect("its keys are strings"));
        let parts = [header, envelope.header, b"{}".into(), content];
        let signature = key.map_or(String::new(), |key| {
            let mut digest = hmac::Context::with_key(key);
            for part in parts.iter() {
                digest.update(part);
            }
            HEXLOWER.encode(digest.sign().as_ref())
        });
        let mut frames = ZmqMessage::from("<IDS|MSG>");
        for part in envelope.identities.into_iter().rev() {
            frames.push_front(part.into());
        }
        for part in [signature.into()].into_iter().chain(parts) {
            frames.push_back(part.into());
        }
        frames
    }
}
