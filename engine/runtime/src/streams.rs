//! The open files behind the prelude's file objects.
//!
//! Writes are buffered only until the run ends or any file is opened or read, so a file that the program never closes
//! loses nothing.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::binding::routines;
use crate::error::{fail, os_error};
use crate::state::{Handle, OpenFile};
use crate::string::NewStr;
use crate::{Context, Object, Owned, Result, Str, memory};

routines![
    stream_open,
    stream_read,
    stream_read_line,
    stream_write,
    stream_seek,
    stream_flush,
    stream_close,
    stream_is_closed
];

/// How much is read between two checks of memory and of Ctrl-C.
const CHUNK: u64 = 1 << 24;

fn file_of(stream: Object<'_>) -> &OpenFile {
    stream.foreign::<Rc<OpenFile>>().expect("the prelude passes what it was given")
}

/// Runs an operation on an open file. It returns `None` if the file's mode does not allow it.
fn with_handle<T>(stream: Object<'_>, operation: impl FnOnce(&mut Handle) -> Option<io::Result<T>>) -> Result<T> {
    let OpenFile { path, handle, .. } = file_of(stream);
    match &mut *handle.borrow_mut() {
        Handle::Closed => Err(Diagnostic::paraphrase(ErrorKind::ValueError, "the file is closed")),
        handle => match operation(handle) {
            Some(result) => result.map_err(|error| os_error(error, path)),
            None => fail(ErrorKind::UnsupportedError, format!("the mode of '{path}' does not allow this")),
        },
    }
}

fn with_reader<T>(stream: Object<'_>, read: impl FnOnce(&mut BufReader<File>) -> io::Result<T>) -> Result<T> {
    with_handle(stream, |handle| if let Handle::Reader(reader) = handle { Some(read(reader)) } else { None })
}

/// A speculative run needs no flush, since it never has a file open for both reading and writing.
fn flush_before_reading(context: &Context<'_>) -> Result<()> {
    if context.is_speculative { Ok(()) } else { context.flush_files() }
}

/// `access` is `r`, `w`, `a` or `x`.
fn stream_open(context: &mut Context<'_>, path: Str<'_>, access: Str<'_>) -> Result<Owned> {
    let path = path.to_string();
    let access = access.to_str();
    flush_before_reading(context)?;
    if context.is_speculative
        && let Err(why) = context.state.files.prepare_undo(&path, &access)
    {
        return fail(ErrorKind::UnsupportedError, format!("'{path}' has to be opened by Python: {why}"));
    }
    let mut options = OpenOptions::new();
    match &*access {
        "r" => options.read(true),
        "w" => options.write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        _ => options.write(true).create_new(true),
    };
    let open = || {
        let mut file = options.open(&path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::Error::from_raw_os_error(libc::EISDIR));
        }
        if access == "a" && metadata.is_file() {
            file.seek(SeekFrom::End(0))?;
        }
        Ok((file, metadata))
    };
    let (file, metadata) = open().map_err(|error| os_error(error, &path))?;
    let handle = match &*access {
        "r" => Handle::Reader(BufReader::new(file)),
        _ if metadata.is_file() => Handle::Writer(BufWriter::new(file)),
        _ => Handle::Writer(BufWriter::with_capacity(0, file)),
    };
    Owned::foreign(context.state.files.add(path, handle, &metadata))
}

/// Reads `count` bytes, or all that remain if it is negative.
fn stream_read(context: &mut Context<'_>, stream: Object<'_>, count: i64) -> Result<NewStr> {
    flush_before_reading(context)?;
    let count = u64::try_from(count).unwrap_or(u64::MAX);
    let mut bytes = Vec::new();
    loop {
        let wanted = CHUNK.min(count - bytes.len() as u64);
        let read = with_reader(stream, |file| file.take(wanted).read_to_end(&mut bytes))?;
        if (read as u64) < CHUNK {
            return NewStr::from_latin1(&bytes);
        }
        memory::require(2 * bytes.len())?;
        context.check_interrupt()?;
    }
}

/// Reads up to the end of a line. With `translates`, `\r` and `\r\n` end one too, and are read as `\n`. `limit` is the
/// greatest code point of the file's encoding, or 0 for UTF-8.
fn stream_read_line(context: &mut Context<'_>, stream: Object<'_>, translates: bool, limit: i64) -> Result<NewStr> {
    flush_before_reading(context)?;
    let mut line = Vec::new();
    let is_speculative = context.is_speculative;
    let fill = |file: &mut BufReader<File>| match file.buffer().is_empty() && !can_decode(file.fill_buf()?, limit) {
        // Python decodes a whole block at once, and so fails before it gets to the line with the fault.
        true if is_speculative => Err(io::Error::other("it has bytes that its encoding does not allow")),
        _ => Ok(()),
    };
    let read_some = |file: &mut BufReader<File>, line: &mut Vec<u8>| {
        fill(file)?;
        let available = file.buffer();
        let end = available.iter().position(|&byte| byte == b'\n' || translates && byte == b'\r');
        let taken = end.map_or(available.len(), |at| at + 1);
        line.extend_from_slice(&available[..taken]);
        file.consume(taken);
        if let (Some(_), Some(last @ b'\r')) = (end, line.last_mut()) {
            *last = b'\n';
            fill(file)?;
            file.consume(file.buffer().starts_with(b"\n").into());
        }
        Ok(end.is_some() || taken == 0)
    };
    while !with_reader(stream, |file| read_some(file, &mut line))? {
        if line.len() as u64 > CHUNK {
            memory::require(2 * line.len())?;
            context.check_interrupt()?;
        }
    }
    NewStr::from_latin1(&line)
}

/// Whether a block is valid in an encoding, apart from characters that are cut at its ends.
fn can_decode(block: &[u8], limit: i64) -> bool {
    let start = block.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
    match limit {
        0 => !str::from_utf8(&block[start..]).is_err_and(|error| error.error_len().is_some()),
        _ => limit >= 0xff || block.is_ascii(),
    }
}

fn stream_write(_: &mut Context<'_>, stream: Object<'_>, bytes: Str<'_>) -> Result<()> {
    with_handle(stream, |handle| if let Handle::Writer(it) = handle { Some(it.write_all(bytes.bytes())) } else { None })
}

fn stream_seek(context: &mut Context<'_>, stream: Object<'_>, offset: i64, whence: i64) -> Result<i64> {
    flush_before_reading(context)?;
    let target = match whence {
        0 => SeekFrom::Start(offset as u64),
        1 => SeekFrom::Current(offset),
        2 => SeekFrom::End(offset),
        _ => return fail(ErrorKind::UnsupportedError, "whence must be 0, 1 or 2"),
    };
    let position = with_handle(stream, |handle| match handle {
        Handle::Reader(reader) => Some(reader.seek(target)),
        Handle::Writer(writer) => Some(writer.seek(target)),
        Handle::Closed => None,
    });
    position.map(|position| position as i64)
}

fn stream_flush(_: &mut Context<'_>, stream: Object<'_>) -> Result<()> {
    with_handle(stream, |handle| Some(if let Handle::Writer(writer) = handle { writer.flush() } else { Ok(()) }))
}

fn stream_close(_: &mut Context<'_>, stream: Object<'_>) -> Result<()> {
    let file = file_of(stream);
    let flushed = file.flush();
    file.handle.replace(Handle::Closed);
    flushed.map_err(|error| os_error(error, &file.path))
}

fn stream_is_closed(_: &mut Context<'_>, stream: Object<'_>) -> Result<bool> {
    Ok(matches!(*file_of(stream).handle.borrow(), Handle::Closed))
}
