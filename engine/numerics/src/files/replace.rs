//! Writes a file atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Error, Result};

/// Writes a file under another name and then moves it into place, so that a failure leaves the old one whole.
pub fn replace_file(path: &str, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let replace = || {
        // Opening the old file checks that it may be written to. A pipe or a device cannot be replaced.
        let (target, permissions) = match File::options().write(true).open(path) {
            Ok(old) if !old.metadata()?.is_file() => return fill(&old),
            Ok(old) => (fs::canonicalize(path)?, Some(old.metadata()?.permissions())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
            Err(error) => return Err(error),
        };
        let folder = target.parent().unwrap_or(Path::new("."));
        let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        permissions.map_or(Ok(()), |permissions| new.as_file().set_permissions(permissions))?;
        fill(new.as_file())?;
        new.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| Error::io(error, path))
}
