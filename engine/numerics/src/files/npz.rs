//! The `.npz` format: a ZIP archive of `.npy` files.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Error, Limits, Npy, Result, npy, replace_file};
use crate::Matrix;

const BYTES_BETWEEN_POLLS: usize = 1 << 20;

/// Collects the files of an archive in memory, and then writes them.
#[derive(Default)]
pub struct NpzWriter {
    members: Vec<(String, Vec<u8>)>,
}

impl NpzWriter {
    /// Adds a copy of a contiguous vector, as an array of this shape, which is the text of a tuple.
    ///
    /// # Safety
    /// `limits` does not write to the elements.
    pub unsafe fn add(
        &mut self,
        name: &str,
        elements: &Matrix<'_>,
        shape: &str,
        is_fortran: bool,
        limits: &dyn Limits,
    ) -> Result<()> {
        let file_name = format!("{name}.npy");
        if self.members.iter().any(|(taken, _)| *taken == file_name) {
            return Err(Error::DuplicateName(name.into()));
        }
        let mut bytes = npy::header(elements, shape, is_fortran);
        // SAFETY: a matrix is confined to this thread, on which only `limits` runs meanwhile.
        let elements = unsafe { elements.bytes() };
        limits.require_memory(elements.len())?;
        bytes.reserve_exact(elements.len());
        for chunk in elements.chunks(BYTES_BETWEEN_POLLS) {
            limits.check_interrupt()?;
            bytes.extend(chunk);
        }
        self.members.push((file_name, bytes));
        Ok(())
    }

    pub fn save(self, path: &str, is_compressed: bool, limits: &dyn Limits) -> Result<()> {
        let method = if is_compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        let saved = replace_file(path, |file| {
            let mut archive = ZipWriter::new(file);
            for (name, bytes) in self.members {
                archive.start_file(name, SimpleFileOptions::default().compression_method(method).large_file(true))?;
                for chunk in bytes.chunks(BYTES_BETWEEN_POLLS) {
                    limits.check_interrupt().map_err(|_| io::Error::other("interrupted"))?;
                    archive.write_all(chunk)?;
                }
            }
            Ok(archive.finish().map(drop)?)
        });
        // An interrupt is reported as itself, and not as the failed write that it caused.
        limits.check_interrupt().and(saved)
    }
}

/// An open archive, whose arrays are read on demand.
pub struct NpzReader {
    archive: ZipArchive<BufReader<File>>,
}

impl NpzReader {
    pub fn open(path: &str) -> Result<NpzReader> {
        let archive = ZipArchive::new(BufReader::new(open(path)?)).map_err(|error| damaged(error, path))?;
        Ok(NpzReader { archive })
    }

    pub fn count(&self) -> usize {
        self.archive.len()
    }

    /// The name of an array, if `index` is in range.
    pub fn name(&self, index: usize) -> Option<&str> {
        let name = self.archive.name_for_index(index)?;
        Some(name.strip_suffix(".npy").unwrap_or(name))
    }

    /// Reads one array. `path` names the archive in errors.
    pub fn load(&mut self, index: usize, path: &str, limits: &dyn Limits) -> Result<Npy> {
        let member = self.archive.by_index(index).map_err(|error| damaged(error, path))?;
        let size = member.size();
        let name = format!("{path}/{}", member.name());
        Npy::read(member, size, &name, limits)
    }
}

/// Whether a file starts as a ZIP archive does.
pub fn is_npz(path: &str) -> Result<bool> {
    let mut start = [0; 2];
    Ok(open(path)?.read_exact(&mut start).is_ok() && &start == b"PK")
}

fn open(path: &str) -> Result<File> {
    File::open(path).map_err(|error| Error::io(error, path))
}

fn damaged(error: ZipError, path: &str) -> Error {
    Error::invalid(format!("'{path}' is truncated or not a valid .npz file: {error}"))
}
