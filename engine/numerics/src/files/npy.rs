//! The `.npy` format: a Python dict that gives the type, order and shape, and then the elements.
//!
//! The `npyz` and `ndarray-npy` crates cannot replace this: their headers differ from NumPy's byte for byte, and their
//! readers do not give the errors here, which tell a truncated file from an unsupported one.

use std::fs::File;
use std::io::{Read, Write};

use ruff_python_ast::Expr;

use super::{Error, Limits, Result, replace_file};
use crate::{ElementKind, Matrix};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The letter that stands for each [`ElementKind`] in a dtype string.
const LETTERS: &str = "biufc";
/// The longest header that is parsed, which is several times what an array of numbers needs. It also bounds the
/// parser's recursion.
const MAX_HEADER_BYTES: usize = 1000;

/// An array that has been read from a file.
pub struct Npy {
    pub kind: ElementKind,
    pub width: usize,
    pub shape: Vec<usize>,
    pub is_fortran: bool,
    /// The elements' bytes, in this machine's byte order.
    pub elements: Vec<u8>,
}

/// The bytes that precede `elements` in a file. `shape` is the text of a tuple.
pub(super) fn header(elements: &Matrix<'_>, shape: &str, is_fortran: bool) -> Vec<u8> {
    let order = if elements.width() == 1 { '|' } else { '<' };
    let letter = &LETTERS[elements.kind() as usize..][..1];
    let width = elements.width();
    let fortran = if is_fortran { "True" } else { "False" };
    let text = format!("{{'descr': '{order}{letter}{width}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(64) - before;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{text:0$}\n", length - 1).as_bytes()].concat()
}

/// Parses a header into the dtype string (`None` for a structured dtype), whether the order is Fortran's, and the
/// shape.
fn parse_header(text: &str) -> Option<(Option<String>, bool, Vec<usize>)> {
    // Python 2 wrote lengths as `3L`.
    let parsed = ruff_python_parser::parse_expression(text.replace("L,", ",").replace("L)", ")").as_str()).ok()?;
    let string = |expr: &Expr| Some(expr.as_string_literal_expr()?.value.to_str().to_owned());
    let items = <&[_; 3]>::try_from(&parsed.expr().as_dict_expr()?.items[..]).ok()?;
    let field = |name: &str| {
        Some(&items.iter().find(|item| item.key.as_ref().and_then(string).is_some_and(|key| key == name))?.value)
    };
    let length = |expr: &Expr| expr.as_number_literal_expr()?.value.as_int()?.as_i64()?.try_into().ok();
    let shape = field("shape")?.as_tuple_expr()?.elts.iter().map(length).collect::<Option<_>>()?;
    Some((string(field("descr")?), field("fortran_order")?.as_boolean_literal_expr()?.value, shape))
}

/// Each dtype that can be read, followed by the other spellings that `np.dtype` accepts for it on Linux.
const SYNONYMS: [&str; 13] = [
    "b1 ? bool bool_",
    "i1 b int8 byte",
    "i2 h int16 short",
    "i4 i int32 intc",
    "i8 l q n p int64 int int_ intp long longlong",
    "u1 B uint8 ubyte",
    "u2 H uint16 ushort",
    "u4 I uint32 uintc",
    "u8 L Q N P uint64 uint uintp ulong ulonglong",
    "f4 f float32 single",
    "f8 d float64 float double",
    "c8 F complex64 csingle",
    "c16 D complex128 complex cdouble",
];

/// Parses a dtype string into its kind, its size in bytes, and whether it is big-endian.
fn parse_type(description: &str) -> Option<(ElementKind, usize, bool)> {
    let name = description.strip_prefix(['<', '>', '|', '=']).unwrap_or(description);
    let spellings = SYNONYMS.iter().find(|spellings| spellings.split(' ').any(|spelling| spelling == name))?;
    let (letter, width) = spellings.split(' ').next()?.split_at(1);
    Some((ElementKind::from_repr(LETTERS.find(letter)? as i64)?, width.parse().ok()?, description.starts_with('>')))
}

impl Npy {
    /// Writes a contiguous vector as an array of this shape, which is the text of a tuple.
    pub fn save(path: &str, elements: &Matrix<'_>, shape: &str, is_fortran: bool) -> Result<()> {
        let header = header(elements, shape, is_fortran);
        // SAFETY: a matrix is confined to this thread, which only writes to the file meanwhile.
        let bytes = unsafe { elements.bytes() };
        replace_file(path, |file| file.write_all(&header).and_then(|()| file.write_all(bytes)))
    }

    pub fn load(path: &str, limits: &dyn Limits) -> Result<Npy> {
        let file = File::open(path).map_err(|error| Error::io(error, path))?;
        match file.metadata().map_err(|error| Error::io(error, path))?.len() {
            0 => Err(Error::Empty),
            size => Npy::read(file, size, path, limits),
        }
    }

    /// Reads an array. `size` is the length of the whole source, against which each length is checked before it is
    /// allocated.
    pub(super) fn read(mut source: impl Read, size: u64, name: &str, limits: &dyn Limits) -> Result<Npy> {
        let message = |cause: &dyn std::fmt::Display| format!("'{name}' is not a valid .npy file: {cause}");
        let damaged = |cause: &dyn std::fmt::Display| Error::invalid(message(cause));
        let mut left = size;
        let mut take = |count: usize, part: &str| {
            let truncated = damaged(&format_args!("it is truncated, with {left} of the {count} bytes of its {part}"));
            let Some(rest) = left.checked_sub(count as u64) else { return Err(truncated) };
            left = rest;
            limits.require_memory(count)?;
            let mut bytes = Vec::with_capacity(count);
            match source.by_ref().take(count as u64).read_to_end(&mut bytes) {
                Ok(read) if read == count => Ok(bytes),
                Ok(_) => Err(truncated),
                Err(error) => Err(Error::io(error, name)),
            }
        };

        let length_width = match take(MAGIC.len() + 2, "signature")?.strip_prefix(MAGIC) {
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some(_) => return Err(damaged(&"its version is unknown")),
            None => {
                let hint = Some("np.loadtxt reads text files".into());
                return Err(Error::Invalid { message: message(&"it does not start as one"), hint });
            }
        };
        let length = take(length_width, "header")?.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
        let text = take(length, "header")?;
        let text = String::from_utf8_lossy(&text).split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let (description, is_fortran, shape) = match text.len() {
            ..=MAX_HEADER_BYTES => parse_header(&text),
            // Only a structured dtype's list of fields makes a header this long.
            _ => text.contains("[(").then_some((None, false, Vec::new())),
        }
        .ok_or_else(|| damaged(&"its header cannot be read"))?;
        let Some((kind, width, is_swapped)) = description.as_deref().and_then(parse_type) else {
            let dtype = description.map_or("a structured dtype".into(), |text| format!("the dtype '{text}'"));
            return Err(Error::Unsupported(format!("'{name}' has {dtype}, which is not supported")));
        };
        let bytes = shape.iter().try_fold(width, |bytes, &length| bytes.checked_mul(length));
        let mut elements = take(bytes.ok_or_else(|| damaged(&"its shape is too large"))?, "elements")?;
        // Reading past the end makes an archive verify the member's checksum.
        source.read(&mut [0]).map_err(|error| damaged(&error))?;

        if is_swapped {
            for number in elements.chunks_mut(if kind == ElementKind::Complex { width / 2 } else { width }) {
                number.reverse();
            }
        }
        if kind == ElementKind::Bool {
            for byte in elements.iter_mut() {
                *byte = u8::from(*byte != 0);
            }
        }
        Ok(Npy { kind, width, shape, is_fortran, elements })
    }
}
