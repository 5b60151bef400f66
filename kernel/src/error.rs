//! Why the kernel cannot be installed or served.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("{} is not a connection file: {}", .0.display(), .1)]
    ConnectionFile(PathBuf, serde_json::Error),
    #[error("the signature scheme {0:?} is not supported; use hmac-sha256")]
    SignatureScheme(String),
    #[error("cannot open the kernel's sockets: {0}")]
    Bind(#[from] jupyter_zmq_client::RuntimeError),
    #[error("{0}; name a folder with --prefix")]
    NoLocation(&'static str),
    #[error("a kernelspec cannot name {}, as that path is not valid UTF-8", .0.display())]
    ExecutablePath(PathBuf),
    #[error("the session ended unexpectedly")]
    SessionLost,
    #[error(transparent)]
    Io(#[from] io::Error),
}
