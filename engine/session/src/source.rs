//! Reads source files as Python does.

use std::path::Path;
use std::{fs, io};

/// Reads a source file. Text that is not UTF-8 is an error of the kind `InvalidData`. Each error names the file.
pub fn read_source(path: &Path) -> io::Result<String> {
    let name = path.display();
    let bytes = fs::read(path).map_err(|error| io::Error::new(error.kind(), format!("cannot open {name}: {error}")))?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        let message = format!("{name}:{line}: the file is not valid UTF-8; save it in that encoding");
        io::Error::new(io::ErrorKind::InvalidData, message)
    })?;
    Ok(normalized(text))
}

/// Removes a byte order mark and turns every line break into `\n`, even inside a string, as Python does.
pub fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
