//! The files that compiled code has open, and how to undo what a speculative run has done to files.

use std::cell::RefCell;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufReader, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::rc::{Rc, Weak};

/// The most bytes of overwritten files that a speculative run keeps.
const MAX_SAVED_BYTES: u64 = 32 << 20;

pub(crate) enum Handle {
    Reader(BufReader<File>),
    Writer(BufWriter<File>),
    Closed,
}

pub(crate) struct OpenFile {
    pub path: String,
    pub handle: RefCell<Handle>,
    /// The device and the inode.
    identity: (u64, u64),
}

impl OpenFile {
    pub fn flush(&self) -> io::Result<()> {
        if let Handle::Writer(writer) = &mut *self.handle.borrow_mut() { writer.flush() } else { Ok(()) }
    }
}

/// What a file was like before a speculative run opened it for writing.
enum Original {
    Absent,
    Length(u64),
    Contents(Vec<u8>),
}

#[derive(Default)]
pub struct Files {
    open: Vec<Weak<OpenFile>>,
    originals: Vec<(String, Original)>,
    saved_bytes: u64,
}

impl Files {
    pub(crate) fn add(&mut self, path: String, handle: Handle, metadata: &Metadata) -> Rc<OpenFile> {
        let file = Rc::new(OpenFile { path, handle: handle.into(), identity: (metadata.dev(), metadata.ino()) });
        self.open.retain(|file| file.upgrade().is_some_and(|file| !matches!(*file.handle.borrow(), Handle::Closed)));
        self.open.push(Rc::downgrade(&file));
        file
    }

    /// Writes out all buffers. The error comes with its file's path.
    #[inline]
    pub(crate) fn flush(&self) -> Result<(), (io::Error, String)> {
        let mut files = self.open.iter().filter_map(Weak::upgrade);
        files.try_for_each(|file| file.flush().map_err(|error| (error, file.path.clone())))
    }

    /// Makes it possible to undo opening a file with this access, or says why it is not.
    pub(crate) fn prepare_undo(&mut self, path: &str, access: &str) -> Result<(), &'static str> {
        let metadata = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => metadata,
            Err(error) if error.kind() == io::ErrorKind::NotFound && fs::symlink_metadata(path).is_err() => {
                self.originals.extend((access != "r").then(|| (path.into(), Original::Absent)));
                return Ok(());
            }
            _ => return Err("it is not a regular file"),
        };
        // What one of two handles sees of the other's writes depends on Python's buffers.
        let clashes = |file: Rc<OpenFile>| match *file.handle.borrow() {
            _ if file.identity != (metadata.dev(), metadata.ino()) => false,
            Handle::Reader(_) => access != "r",
            Handle::Writer(_) => true,
            Handle::Closed => false,
        };
        if self.open.iter().filter_map(Weak::upgrade).any(clashes) {
            return Err("it is open already");
        }
        let is_saved =
            |(saved, original): &(String, Original)| saved == path && !matches!(original, Original::Length(_));
        let original = match access {
            _ if self.originals.iter().rev().take(8).any(is_saved) => return Ok(()),
            "a" => Original::Length(metadata.len()),
            "w" if self.saved_bytes + metadata.len() > MAX_SAVED_BYTES => return Err("it is too large to save"),
            "w" => Original::Contents(fs::read(path).map_err(|_| "it cannot be saved")?),
            _ => return Ok(()),
        };
        self.saved_bytes += if access == "w" { metadata.len() } else { 0 };
        self.originals.push((path.into(), original));
        Ok(())
    }

    /// Keeps what a speculative run has written, and closes its files.
    pub fn commit(&mut self) {
        for file in std::mem::take(self).open.iter().filter_map(Weak::upgrade) {
            file.handle.replace(Handle::Closed);
        }
    }

    /// Puts the files that a speculative run has written back as they were.
    pub fn roll_back(&mut self) -> io::Result<()> {
        let originals = std::mem::take(&mut self.originals);
        self.commit();
        let undo = |(path, original): (String, Original)| match original {
            Original::Absent if fs::exists(&path).unwrap_or(false) => fs::remove_file(path),
            Original::Length(length) if fs::metadata(&path)?.len() != length => {
                OpenOptions::new().write(true).open(path)?.set_len(length)
            }
            Original::Contents(bytes) if fs::read(&path)? != bytes => fs::write(path, bytes),
            _ => Ok(()),
        };
        // Every file is tried, even after a failure.
        let results: Vec<io::Result<()>> = originals.into_iter().rev().map(undo).collect();
        results.into_iter().collect()
    }
}
