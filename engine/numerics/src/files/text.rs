//! Reads and writes whole text files, with NumPy's handling of encodings and compression.

use std::fs::File;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::{Error, Limits, Result, replace_file};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Reads a file's text, with every line end as `\n`. As in Python, a UTF-8 byte order mark is kept unless the encoding
/// is `utf-8-sig`.
pub fn read_text(path: &str, encoding: &str, limits: &dyn Limits) -> Result<String> {
    let keeps_mark = !encoding.to_lowercase().ends_with("sig");
    // Python writes `latin-1` and `utf-8-sig` where the web's standard has `latin1` and `utf-8`.
    let label = encoding.to_lowercase().replace('_', "-").replace("latin-", "latin").replace("-sig", "");
    let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(label.replace("16-", "16").as_bytes()) else {
        return Err(Error::Unsupported(format!("the encoding '{encoding}' is not supported")));
    };
    let bytes = read_whole(path, limits)?;
    // Decoding and each replacement make a copy.
    limits.require_memory(4 * bytes.len())?;
    let mark = if keeps_mark && bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    Ok([mark, &encoding.decode(&bytes).0].concat().replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn write_text(path: &str, text: &str) -> Result<()> {
    let is_gzip = is_gzip(path)?;

    replace_file(path, |file| {
        if !is_gzip {
            return file.write_all(text.as_bytes());
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.try_finish())
    })
}

/// Whether a file is compressed with gzip. As in NumPy, its name decides.
fn is_gzip(path: &str) -> Result<bool> {
    match [".bz2", ".lzma", ".xz"].into_iter().find(|suffix| path.ends_with(suffix)) {
        Some(suffix) => Err(Error::Unsupported(format!("{suffix} files are not supported, only .gz"))),
        None => Ok(path.ends_with(".gz")),
    }
}

fn read_whole(path: &str, limits: &dyn Limits) -> Result<Vec<u8>> {
    const CHUNK: u64 = 1 << 24;
    let file = File::open(path).map_err(|error| Error::io(error, path))?;
    let mut source: Box<dyn Read> = if is_gzip(path)? { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    while source.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(|error| Error::io(error, path))? > 0 {
        limits.require_memory(2 * bytes.len())?;
    }
    Ok(bytes)
}
