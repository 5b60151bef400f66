//! Arrays on disk: one in a `.npy` file, or several in a `.npz` file, which is a ZIP archive of those.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufReader, Read, Write};

use jitpad_ir::{Diagnostic, ErrorKind};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::npy::{self, Npy};
use super::{os_error, replace_file};
use crate::matrix::Lent;
use crate::routine::{fail, routines};
use crate::{Context, Object, Owned, Result, Str};

routines![
    npy_save, npy_load, npy_type, npy_layout, npy_length, npy_copy, npz_new, npz_add, npz_save, is_npz, npz_open,
    npz_count, npz_name, npz_load
];

const BYTES_BETWEEN_POLLS: usize = 1 << 20;

/// The files of an archive that is still to be written.
type Members = RefCell<Vec<(String, Vec<u8>)>>;
type Archive = RefCell<ZipArchive<BufReader<File>>>;

fn inside<T: 'static>(object: &Object) -> &T {
    object.foreign().expect("the prelude passes what it was given")
}

fn open(path: &str) -> Result<File> {
    File::open(path).map_err(|error| os_error(error, path))
}

fn npy_save(_: &mut Context<'_>, [elements]: Lent<1>, shape: Str, is_fortran: bool, path: Str) -> Result<()> {
    let header = npy::header(elements, &shape.to_str(), is_fortran);
    replace_file(&path.to_str(), |file| file.write_all(&header).and_then(|()| file.write_all(elements.bytes())))
}

fn npy_load(_: &mut Context<'_>, path: Str) -> Result<Owned> {
    let path = path.to_str();
    let file = open(&path)?;
    match file.metadata().map_err(|error| os_error(error, &path))?.len() {
        0 => fail(ErrorKind::EOFError, "No data left in file"),
        size => Owned::foreign(Npy::read(file, size, &path)?),
    }
}

/// The kind and the width.
fn npy_type(_: &mut Context<'_>, npy: Object) -> Result<(i64, i64)> {
    let npy: &Npy = inside(&npy);
    Ok((npy.kind as i64, npy.width as i64))
}

/// The number of axes, and whether they are in Fortran order.
fn npy_layout(_: &mut Context<'_>, npy: Object) -> Result<(i64, bool)> {
    let npy: &Npy = inside(&npy);
    Ok((npy.shape.len() as i64, npy.is_fortran))
}

fn npy_length(_: &mut Context<'_>, npy: Object, axis: i64) -> Result<i64> {
    Ok(inside::<Npy>(&npy).shape[axis as usize] as i64)
}

fn npy_copy(_: &mut Context<'_>, [out]: Lent<1>, npy: Object) -> Result<()> {
    out.write_bytes(0, &inside::<Npy>(&npy).elements);
    Ok(())
}

fn npz_new(_: &mut Context<'_>) -> Result<Owned> {
    Owned::foreign(Members::default())
}

fn npz_add(
    context: &mut Context<'_>,
    [elements]: Lent<1>,
    shape: Str,
    is_fortran: bool,
    members: Object,
    name: Str,
) -> Result<()> {
    let mut members = inside::<Members>(&members).borrow_mut();
    let file_name = format!("{name}.npy");
    if members.iter().any(|(taken, _)| *taken == file_name) {
        return fail(ErrorKind::ValueError, format!("Cannot use un-named variables and keyword {name}"));
    }
    let mut bytes = npy::header(elements, &shape.to_str(), is_fortran);
    crate::memory::require(elements.bytes().len())?;
    bytes.reserve_exact(elements.bytes().len());
    for chunk in elements.bytes().chunks(BYTES_BETWEEN_POLLS) {
        context.check_interrupt()?;
        bytes.extend(chunk);
    }
    members.push((file_name, bytes));
    Ok(())
}

fn npz_save(context: &mut Context<'_>, members: Object, path: Str, is_compressed: bool) -> Result<()> {
    let method = if is_compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    let saved = replace_file(&path.to_str(), |file| {
        let mut archive = ZipWriter::new(file);
        for (name, bytes) in inside::<Members>(&members).take() {
            archive.start_file(name, SimpleFileOptions::default().compression_method(method).large_file(true))?;
            for chunk in bytes.chunks(BYTES_BETWEEN_POLLS) {
                context.check_interrupt().map_err(std::io::Error::other)?;
                archive.write_all(chunk)?;
            }
        }
        Ok(archive.finish().map(drop)?)
    });
    context.check_interrupt().and(saved)
}

fn is_npz(_: &mut Context<'_>, path: Str) -> Result<bool> {
    let mut start = [0; 2];
    Ok(open(&path.to_str())?.read_exact(&mut start).is_ok() && &start == b"PK")
}

fn damaged(error: ZipError, path: Str) -> Diagnostic {
    Diagnostic::paraphrase(ErrorKind::ValueError, format!("'{path}' is truncated or not a valid .npz file: {error}"))
}

fn npz_open(_: &mut Context<'_>, path: Str) -> Result<Owned> {
    let archive = ZipArchive::new(BufReader::new(open(&path.to_str())?)).map_err(|error| damaged(error, path))?;
    Owned::foreign(Archive::new(archive))
}

fn npz_count(_: &mut Context<'_>, archive: Object) -> Result<i64> {
    Ok(inside::<Archive>(&archive).borrow().len() as i64)
}

fn npz_name(_: &mut Context<'_>, archive: Object, index: i64) -> Result<String> {
    let archive = inside::<Archive>(&archive).borrow();
    let name = archive.name_for_index(index as usize).expect("the prelude counts the members");
    Ok(name.strip_suffix(".npy").unwrap_or(name).into())
}

fn npz_load(_: &mut Context<'_>, archive: Object, index: i64, path: Str) -> Result<Owned> {
    let mut archive = inside::<Archive>(&archive).borrow_mut();
    let member = archive.by_index(index as usize).map_err(|error| damaged(error, path))?;
    let size = member.size();
    let name = format!("{path}/{}", member.name());
    Owned::foreign(Npy::read(member, size, &name)?)
}
