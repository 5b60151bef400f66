//! The routines that read and write NumPy's data files.
//!
//! Whatever is read becomes a foreign object. The prelude asks it for its shape, allocates an array, and has it filled.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter};

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_numerics::files::{self, Error, Limits, Npy, NpzReader, NpzWriter, Syntax, Table, TableOptions};

use crate::binding::{Matrices, routines};
use crate::error::os_error;
use crate::{Context, Object, Owned, Result, Str, memory};

routines! {
    npy_save, npy_load, npy_type, npy_layout, npy_length, npy_copy,
    npz_new, npz_add, npz_save, is_npz, npz_open, npz_count, npz_name, npz_load,
    table_text, table_split, table_shape, table_field, table_parse, write_text_file,
}

/// Writes a file under another name and then moves it into place, so that a failure leaves the old file whole.
pub fn replace_file(path: &str, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    files::replace_file(path, write).map_err(diagnostic)
}

impl Limits for Context<'_> {
    fn require_memory(&self, bytes: usize) -> files::Result<()> {
        memory::require(bytes).map_err(|error| Error::Stopped(error.into()))
    }

    fn check_interrupt(&self) -> files::Result<()> {
        Context::check_interrupt(self).map_err(|error| Error::Stopped(error.into()))
    }
}

/// The exception that Python raises for a file's error.
fn diagnostic(error: Error) -> Diagnostic {
    match error {
        Error::Io { error, path } => os_error(error, &path),
        Error::Empty => Diagnostic::new(ErrorKind::EOFError, "No data left in file"),
        Error::Invalid { message, hint } => {
            Diagnostic { hint, ..Diagnostic::paraphrase(ErrorKind::ValueError, message) }
        }
        Error::DuplicateName(name) => {
            Diagnostic::new(ErrorKind::ValueError, format!("Cannot use un-named variables and keyword {name}"))
        }
        Error::Unsupported(message) => Diagnostic::new(ErrorKind::UnsupportedError, message),
        Error::Stopped(error) => *error.downcast().expect("the context's limits stop with a diagnostic"),
    }
}

fn inside<T: 'static>(object: Object<'_>) -> &T {
    object.foreign().expect("the prelude passes what it was given")
}

fn npy_save(
    _: &mut Context<'_>,
    [elements]: Matrices<'_, 1>,
    shape: Str<'_>,
    is_fortran: bool,
    path: Str<'_>,
) -> Result<()> {
    Npy::save(&path.to_str(), elements, &shape.to_str(), is_fortran).map_err(diagnostic)
}

fn npy_load(context: &mut Context<'_>, path: Str<'_>) -> Result<Owned> {
    context.flush_files()?;
    Owned::foreign(Npy::load(&path.to_str(), context).map_err(diagnostic)?)
}

/// Returns the kind of the elements and their size in bytes.
fn npy_type(_: &mut Context<'_>, npy: Object<'_>) -> Result<(i64, i64)> {
    let npy: &Npy = inside(npy);
    Ok((npy.kind as i64, npy.width as i64))
}

/// Returns the number of axes, and whether they are in Fortran order.
fn npy_layout(_: &mut Context<'_>, npy: Object<'_>) -> Result<(i64, bool)> {
    let npy: &Npy = inside(npy);
    Ok((npy.shape.len() as i64, npy.is_fortran))
}

fn npy_length(_: &mut Context<'_>, npy: Object<'_>, axis: i64) -> Result<i64> {
    Ok(inside::<Npy>(npy).shape[axis as usize] as i64)
}

fn npy_copy(_: &mut Context<'_>, [out]: Matrices<'_, 1>, npy: Object<'_>) -> Result<()> {
    out.write_bytes(0, &inside::<Npy>(npy).elements);
    Ok(())
}

fn npz_new(_: &mut Context<'_>) -> Result<Owned> {
    Owned::foreign(RefCell::<NpzWriter>::default())
}

fn npz_add(
    context: &mut Context<'_>,
    [elements]: Matrices<'_, 1>,
    shape: Str<'_>,
    is_fortran: bool,
    writer: Object<'_>,
    name: Str<'_>,
) -> Result<()> {
    let mut writer = inside::<RefCell<NpzWriter>>(writer).borrow_mut();
    // SAFETY: the context's limits touch no array.
    unsafe { writer.add(&name.to_str(), elements, &shape.to_str(), is_fortran, context) }.map_err(diagnostic)
}

fn npz_save(context: &mut Context<'_>, writer: Object<'_>, path: Str<'_>, is_compressed: bool) -> Result<()> {
    inside::<RefCell<NpzWriter>>(writer).take().save(&path.to_str(), is_compressed, context).map_err(diagnostic)
}

fn is_npz(context: &mut Context<'_>, path: Str<'_>) -> Result<bool> {
    context.flush_files()?;
    files::is_npz(&path.to_str()).map_err(diagnostic)
}

fn npz_open(context: &mut Context<'_>, path: Str<'_>) -> Result<Owned> {
    context.flush_files()?;
    Owned::foreign(RefCell::new(NpzReader::open(&path.to_str()).map_err(diagnostic)?))
}

fn npz_count(_: &mut Context<'_>, reader: Object<'_>) -> Result<i64> {
    Ok(inside::<RefCell<NpzReader>>(reader).borrow().count() as i64)
}

fn npz_name(_: &mut Context<'_>, reader: Object<'_>, index: i64) -> Result<String> {
    let reader = inside::<RefCell<NpzReader>>(reader).borrow();
    Ok(reader.name(index as usize).expect("the prelude counts the members").into())
}

fn npz_load(context: &mut Context<'_>, reader: Object<'_>, index: i64, path: Str<'_>) -> Result<Owned> {
    let mut reader = inside::<RefCell<NpzReader>>(reader).borrow_mut();
    Owned::foreign(reader.load(index as usize, &path.to_str(), context).map_err(diagnostic)?)
}

fn table_text(context: &mut Context<'_>, path: Str<'_>, encoding: Str<'_>) -> Result<String> {
    context.flush_files()?;
    files::read_text(&path.to_str(), &encoding.to_str(), context).map_err(diagnostic)
}

/// Splits a text into a [`Table`]. `settings` holds the lines to skip, the most rows to read, and whether a line of
/// spaces is a row. An empty delimiter or quote means that there is none.
fn table_split(
    context: &mut Context<'_>,
    [settings, columns]: Matrices<'_, 2>,
    path: Str<'_>,
    text: Str<'_>,
    comments: Str<'_>,
    delimiter: Str<'_>,
    quote: Str<'_>,
) -> Result<Owned> {
    memory::require(2 * text.bytes().len())?;
    let setting = |at| settings.get::<i64>(0, at) as usize;
    let options = TableOptions {
        syntax: Syntax { delimiter: delimiter.chars().next(), quote: quote.chars().next() },
        comments: &comments.to_str(),
        skipped_lines: setting(0),
        max_rows: setting(1),
        keeps_blank_rows: setting(2) != 0,
        columns: &columns.row(0).collect::<Vec<i64>>(),
    };
    Owned::foreign(Table::split(path.to_string(), text.to_string(), &options, context).map_err(diagnostic)?)
}

fn table_shape(_: &mut Context<'_>, table: Object<'_>) -> Result<(i64, i64)> {
    let table: &Table = inside(table);
    Ok((table.rows() as i64, table.columns() as i64))
}

fn table_field(_: &mut Context<'_>, table: Object<'_>, index: i64) -> Result<String> {
    Ok(inside::<Table>(table).unquoted_field(index as usize))
}

fn table_parse(
    _: &mut Context<'_>,
    [out, is_converted]: Matrices<'_, 2>,
    table: Object<'_>,
    dtype: Str<'_>,
) -> Result<()> {
    inside::<Table>(table).parse_into(out, is_converted, &dtype.to_str()).map_err(diagnostic)
}

fn write_text_file(_: &mut Context<'_>, path: Str<'_>, text: Str<'_>) -> Result<()> {
    files::write_text(&path.to_str(), &text.to_str()).map_err(diagnostic)
}
