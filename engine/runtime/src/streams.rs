//! The open files behind the prelude's file objects.
//!
//! Writes are not buffered, so a file that the program never closes loses nothing.

use std::cell::RefCell;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::binding::routines;
use crate::error::fail;
use crate::files::os_error;
use crate::string::NewStr;
use crate::{Context, Object, Owned, Result, Str, memory};

routines![stream_open, stream_read, stream_read_line, stream_write, stream_seek, stream_close, stream_is_closed];

/// How much is read between two checks of memory and of Ctrl-C.
const CHUNK: u64 = 1 << 24;

struct Stream {
    path: String,
    is_readable: bool,
    /// `None` once the file is closed.
    file: RefCell<Option<BufReader<File>>>,
}

impl Stream {
    fn of(object: Object<'_>) -> &Stream {
        object.foreign().expect("the prelude passes what it was given")
    }

    /// Runs an operation on the open file. `reads` says whether it reads or writes, if it does either.
    fn with<T>(&self, reads: Option<bool>, operation: impl FnOnce(&mut BufReader<File>) -> io::Result<T>) -> Result<T> {
        let mut file = self.file.borrow_mut();
        let file = file.as_mut().ok_or_else(|| Diagnostic::paraphrase(ErrorKind::ValueError, "the file is closed"))?;
        if reads.is_some_and(|reads| reads != self.is_readable) {
            return fail(ErrorKind::UnsupportedError, format!("the mode of '{}' does not allow this", self.path));
        }
        operation(file).map_err(|error| os_error(error, &self.path))
    }
}

/// `access` is `r`, `w`, `a` or `x`.
fn stream_open(_: &mut Context<'_>, path: Str<'_>, access: Str<'_>) -> Result<Owned> {
    let path = path.to_string();
    let access = access.to_str();
    let mut options = OpenOptions::new();
    match &*access {
        "r" => options.read(true),
        "w" => options.write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        _ => options.write(true).create_new(true),
    };
    let open = || {
        let mut file = options.open(&path)?;
        if file.metadata()?.is_dir() {
            return Err(io::Error::from_raw_os_error(libc::EISDIR));
        }
        if access == "a" && file.metadata()?.is_file() {
            file.seek(SeekFrom::End(0))?;
        }
        Ok(file)
    };
    let file = open().map_err(|error| os_error(error, &path))?;
    Owned::foreign(Stream { path, is_readable: access == "r", file: RefCell::new(Some(BufReader::new(file))) })
}

/// Reads `count` bytes, or all that remain if it is negative.
fn stream_read(context: &mut Context<'_>, stream: Object<'_>, count: i64) -> Result<NewStr> {
    let count = u64::try_from(count).unwrap_or(u64::MAX);
    let mut bytes = Vec::new();
    loop {
        let wanted = CHUNK.min(count - bytes.len() as u64);
        let read = Stream::of(stream).with(Some(true), |file| file.take(wanted).read_to_end(&mut bytes))?;
        if (read as u64) < CHUNK {
            return NewStr::from_latin1(&bytes);
        }
        memory::require(2 * bytes.len())?;
        context.check_interrupt()?;
    }
}

/// Reads up to the end of a line. With `translates`, `\r` and `\r\n` end one too, and are read as `\n`.
fn stream_read_line(context: &mut Context<'_>, stream: Object<'_>, translates: bool) -> Result<NewStr> {
    let mut line = Vec::new();
    let read_some = |file: &mut BufReader<File>, line: &mut Vec<u8>| {
        let available = file.fill_buf()?;
        let end = available.iter().position(|&byte| byte == b'\n' || translates && byte == b'\r');
        let taken = end.map_or(available.len(), |at| at + 1);
        line.extend_from_slice(&available[..taken]);
        file.consume(taken);
        if let (Some(_), Some(last @ b'\r')) = (end, line.last_mut()) {
            *last = b'\n';
            let has_line_feed = file.fill_buf()?.starts_with(b"\n");
            file.consume(has_line_feed.into());
        }
        Ok(end.is_some() || taken == 0)
    };
    while !Stream::of(stream).with(Some(true), |file| read_some(file, &mut line))? {
        if line.len() as u64 > CHUNK {
            memory::require(2 * line.len())?;
            context.check_interrupt()?;
        }
    }
    NewStr::from_latin1(&line)
}

fn stream_write(_: &mut Context<'_>, stream: Object<'_>, bytes: Str<'_>) -> Result<()> {
    Stream::of(stream).with(Some(false), |file| file.get_mut().write_all(bytes.bytes()))
}

fn stream_seek(_: &mut Context<'_>, stream: Object<'_>, offset: i64, whence: i64) -> Result<i64> {
    let target = match whence {
        0 => SeekFrom::Start(offset as u64),
        1 => SeekFrom::Current(offset),
        2 => SeekFrom::End(offset),
        _ => return fail(ErrorKind::UnsupportedError, "whence must be 0, 1 or 2"),
    };
    Stream::of(stream).with(None, |file| file.seek(target)).map(|position| position as i64)
}

fn stream_close(_: &mut Context<'_>, stream: Object<'_>) -> Result<()> {
    Stream::of(stream).file.take();
    Ok(())
}

fn stream_is_closed(_: &mut Context<'_>, stream: Object<'_>) -> Result<bool> {
    Ok(Stream::of(stream).file.borrow().is_none())
}
