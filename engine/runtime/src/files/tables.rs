//! Tables of numbers as text. A field that is no number gets an error that says what is likely wrong with the file.

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use jitpad_ir::{Diagnostic, ErrorKind};

use super::{os_error, replace_file};
use crate::matrix::{Kind, Lent, Matrix};
use crate::routine::{fail, routines};
use crate::{Context, Object, Owned, Result, Str};

routines![table_text, table_split, table_shape, table_field, table_parse, write_text_file];

const MARK: &str = "\u{feff}";
const DECIMAL_COMMA_FIX: &str = r#"converters=lambda s: float(s.replace(",", "."))"#;

struct Table {
    path: String,
    text: String,
    syntax: Syntax,
    /// Each row's range of the text, without its comment.
    rows: Vec<Range<usize>>,
    /// The chosen fields of each row in turn, as ranges of the text.
    fields: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct Syntax {
    /// `None` stands for any run of white space.
    delimiter: Option<char>,
    quote: Option<char>,
}

impl Syntax {
    /// Appends the ranges of the fields of the row that `text` starts with, and returns where the next row starts. As in
    /// NumPy, a quote counts only at the start of a field, and a line break or a comment inside it is text.
    fn split_row(self, text: &str, markers: &str, fields: &mut Vec<Range<usize>>) -> usize {
        let mut start = 0;
        let mut is_quoted = false;
        let mut closed_at = None;
        let mut end_field =
            |field: Range<usize>| fields.extend((self.delimiter.is_some() || !field.is_empty()).then_some(field));
        for (at, c) in text.char_indices() {
            if Some(c) == self.quote && (is_quoted || at == start || closed_at == Some(at)) {
                is_quoted = !is_quoted;
                closed_at = Some(at + c.len_utf8());
            } else if is_quoted {
                continue;
            } else if c == '\n' || markers.lines().any(|marker| marker.starts_with(c) && text[at..].starts_with(marker))
            {
                end_field(start..at);
                return text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
            } else if self.delimiter.map_or(c.is_whitespace(), |delimiter| c == delimiter) {
                end_field(start..at);
                start = at + c.len_utf8();
            }
        }
        end_field(start..text.len());
        text.len()
    }

    /// A row's fields, ready to be read as numbers.
    fn fields(self, line: &str) -> impl Iterator<Item = &str> {
        let mut fields = Vec::new();
        self.split_row(line, "", &mut fields);
        fields.into_iter().map(move |field| self.bare(&line[field]))
    }

    fn bare(self, field: &str) -> &str {
        field.trim_matches(|c: char| c.is_whitespace() || Some(c) == self.quote)
    }

    /// A field as a converter gets it. Inside quotes, two of them stand for one.
    fn unquoted(self, field: &str) -> String {
        let Some((quote, mut rest)) = self.quote.and_then(|it| Some((it, field.strip_prefix(it)?))) else {
            return field.into();
        };
        let mut text = String::new();
        while let Some((inside, after)) = rest.split_once(quote) {
            text += inside;
            let Some(after) = after.strip_prefix(quote) else { return text + after };
            text.push(quote);
            rest = after;
        }
        text + rest
    }
}

/// What spreadsheets and statistics programs write for a value that is missing.
fn is_gap(field: &str) -> bool {
    ["-", "--", "?", "#n/a", "missing", "n/a", "na", "none", "null"].contains(&field.to_lowercase().as_str())
}

fn is_number(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}

fn has_decimal_comma(field: &str) -> bool {
    field.contains(',') && is_number(&field.replace(',', "."))
}

fn table(object: &Object) -> &Table {
    object.foreign().expect("the prelude passes a table")
}

/// A file's text, with plain line ends. As in Python, it keeps a byte order mark of UTF-8 unless the encoding says not to.
fn table_text(_: &mut Context<'_>, path: Str, encoding: Str) -> Result<String> {
    let keeps_mark = !encoding.to_str().to_lowercase().ends_with("sig");
    // Python writes `latin-1` and `utf-8-sig` where the web's standard has `latin1` and `utf-8`.
    let label = encoding.to_str().to_lowercase().replace('_', "-").replace("latin-", "latin").replace("-sig", "");
    let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(label.replace("16-", "16").as_bytes()) else {
        return fail(ErrorKind::UnsupportedError, format!("the encoding '{encoding}' is not supported"));
    };
    let bytes = read_whole(&path.to_str())?;
    // Decoding and each replacement make a copy.
    crate::memory::require(4 * bytes.len())?;
    let mark = if keeps_mark && bytes.starts_with(MARK.as_bytes()) { MARK } else { "" };
    Ok([mark, &encoding.decode(&bytes).0].concat().replace("\r\n", "\n").replace('\r', "\n"))
}

/// NumPy takes a file's compression from its name.
fn is_gzip(path: &str) -> Result<bool> {
    match [".bz2", ".lzma", ".xz"].into_iter().find(|suffix| path.ends_with(suffix)) {
        Some(suffix) => fail(ErrorKind::UnsupportedError, format!("{suffix} files are not supported, only .gz")),
        None => Ok(path.ends_with(".gz")),
    }
}

fn read_whole(path: &str) -> Result<Vec<u8>> {
    const CHUNK: u64 = 1 << 24;
    let file = File::open(path).map_err(|error| os_error(error, path))?;
    let mut source: Box<dyn Read> = if is_gzip(path)? { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    while source.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(|error| os_error(error, path))? > 0 {
        crate::memory::require(2 * bytes.len())?;
    }
    Ok(bytes)
}

/// `limits` are the lines to skip, the most rows to read, and whether a line of spaces is a row. `columns` is empty to choose them all. `comments` has a
/// marker on each line, and an empty delimiter or quote means none.
fn table_split(
    context: &mut Context<'_>,
    [limits, columns]: Lent<2>,
    path: Str,
    text: Str,
    comments: Str,
    delimiter: Str,
    quote: Str,
) -> Result<Owned> {
    crate::memory::require(2 * text.bytes().len())?;
    let syntax = Syntax { delimiter: delimiter.chars().next(), quote: quote.chars().next() };
    let mut table = Table { path: path.to_string(), text: text.to_string(), syntax, rows: vec![], fields: vec![] };
    let [skipped, most, keeps_spaces] = [0, 1, 2].map(|at| limits.get::<i64>(0, at) as usize);
    let text = &table.text;
    let comments = comments.to_str();
    let columns = columns.row(0).collect::<Vec<i64>>();
    let mut next: usize = text.split_inclusive('\n').take(skipped).map(str::len).sum();
    let mut fields = Vec::new();
    let mut expected = None;
    while next < text.len() && table.rows.len() < most {
        context.check_interrupt()?;
        let start = next;
        fields.clear();
        next += syntax.split_row(&text[start..], &comments, &mut fields);
        for field in fields.iter_mut() {
            *field = start + field.start..start + field.end;
        }
        let content = start..fields.last().map_or(start, |last| last.end);
        if content.is_empty() || fields.len() == 1 && keeps_spaces == 0 && text[content.clone()].trim().is_empty() {
            continue;
        }
        crate::memory::push(&mut table.rows, content)?;
        let row = table.rows.len() - 1;
        let count = fields.len();
        if columns.is_empty() && *expected.get_or_insert(count) != count {
            let cause = format!("the number of columns changed from {} to {count}", expected.unwrap_or(0));
            return Err(table.error(row, cause, "choose the columns that every row has with usecols"));
        } else if columns.is_empty() {
            fields.drain(..).try_for_each(|field| crate::memory::push(&mut table.fields, field))?;
        }
        for &column in &columns {
            let Some(field) = fields.get(if column < 0 { column + count as i64 } else { column } as usize) else {
                let cause = format!("invalid column index {column} for a row of {count}");
                return Err(table.error(row, cause, "usecols counts from 0"));
            };
            crate::memory::push(&mut table.fields, field.clone())?;
        }
    }
    Owned::foreign(table)
}

impl Table {
    fn columns(&self) -> usize {
        self.fields.len().checked_div(self.rows.len()).unwrap_or(0)
    }

    fn field(&self, index: usize) -> &str {
        &self.text[self.fields[index].clone()]
    }

    fn content(&self, row: usize) -> &str {
        &self.text[self.rows[row].clone()]
    }

    /// Where a row starts, counted from 1.
    fn line(&self, row: usize) -> usize {
        1 + self.text[..self.rows[row].start].matches('\n').count()
    }

    /// `cause` is what went wrong in a row, which may be only a symptom of what is wrong with the file.
    fn error(&self, row: usize, cause: String, fix: &str) -> Diagnostic {
        let (row, cause, fix) =
            self.title_rows().or_else(|| self.other_syntax(row)).unwrap_or((row, cause, fix.into()));
        Diagnostic::paraphrase(ErrorKind::ValueError, format!("{}, line {}: {cause}", self.path, self.line(row)))
            .with_hint(fix)
    }

    /// Lines of words before the first line of numbers.
    fn title_rows(&self) -> Option<(usize, String, String)> {
        let is_data = |line: &str| {
            let words =
                line.split(|c: char| c.is_whitespace() || ",;|\"".contains(c) || Some(c) == self.syntax.delimiter);
            let (numbers, others): (Vec<_>, Vec<_>) =
                words.filter(|word| !word.is_empty()).partition(|word| is_number(word) || is_gap(word));
            !numbers.is_empty() && numbers.len() >= others.len()
        };
        // A row with a number in a column of its own is data, whatever else it has.
        if self.syntax.delimiter.is_some() && self.syntax.fields(self.content(0)).any(is_number) {
            return None;
        }
        let first = self.line(0);
        let titles = self.text.lines().skip(first - 1).position(is_data).filter(|_| !is_data(self.content(0)))?;
        let cause = format!("'{}' is a title or a header, not numbers", excerpt(self.content(0)));
        Some((0, cause, format!("pass skiprows={}", first - 1 + titles.max(1))))
    }

    /// Another delimiter, quotes or decimal commas, if that would make a row all numbers.
    fn other_syntax(&self, row: usize) -> Option<(usize, String, String)> {
        let line = self.content(row);
        let quote = self.syntax.quote.or(line.contains('"').then_some('"'));
        let delimiters = [self.syntax.delimiter, Some(';'), Some('\t'), Some('|'), Some(','), None];
        let syntaxes = delimiters.map(|delimiter| Syntax { delimiter, quote }).into_iter();
        let syntax = syntaxes.clone().find(|syntax| syntax.fields(line).all(is_number));
        let syntax = syntax.or_else(|| {
            syntaxes
                .clone()
                .find(|syntax| syntax.fields(line).all(|field| is_number(field) || has_decimal_comma(field)))
        })?;
        let mut causes = Vec::new();
        let mut fixes = Vec::new();
        if syntax.delimiter != self.syntax.delimiter {
            causes.push(format!("are separated by {}", syntax.delimiter.map_or("spaces".into(), |c| format!("{c:?}"))));
            fixes.push(format!("delimiter={}", syntax.delimiter.map_or("None".into(), |c| format!("{c:?}"))));
        }
        if syntax.quote != self.syntax.quote {
            causes.push("are in quotes".into());
            fixes.push("quotechar='\"'".into());
        }
        if syntax.fields(line).any(has_decimal_comma) {
            causes.push("have a decimal comma".into());
            fixes.push(DECIMAL_COMMA_FIX.into());
        }
        let cause = format!("the numbers in '{}' {}", excerpt(line), causes.join(" and "));
        (!causes.is_empty()).then(|| (row, cause, format!("pass {}", fixes.join(", "))))
    }
}

fn excerpt(text: &str) -> String {
    let text = text.trim();
    text.char_indices().nth(60).map_or(text.into(), |(at, _)| format!("{}...", &text[..at]))
}

fn table_shape(_: &mut Context<'_>, object: Object) -> Result<(i64, i64)> {
    Ok((table(&object).rows.len() as i64, table(&object).columns() as i64))
}

fn table_field(_: &mut Context<'_>, object: Object, index: i64) -> Result<String> {
    Ok(table(&object).syntax.unquoted(table(&object).field(index as usize)))
}

/// The bytes of an element of `out`'s type, and then padding.
fn parse(field: &str, out: &Matrix) -> Option<[u8; 8]> {
    let values = 1_i128 << (8 * out.width());
    let integer = |range: Range<i128>| field.parse().ok().filter(|n| range.contains(n)).map(|n| n as u64);
    let bits = match out.kind() {
        Kind::Bool => u64::from(field.parse::<i64>().ok()? != 0),
        Kind::Signed => integer(-values / 2..values / 2)?,
        Kind::Unsigned => integer(0..values)?,
        _ if out.width() == 4 => (field.parse::<f64>().ok()? as f32).to_bits().into(),
        _ => field.parse::<f64>().ok()?.to_bits(),
    };
    Some(bits.to_le_bytes())
}

/// Fills a vector with the fields, but for the columns where `is_converted` is not zero.
fn table_parse(_: &mut Context<'_>, [out, is_converted]: Lent<2>, object: Object, dtype: Str) -> Result<()> {
    let (table, columns) = (table(&object), table(&object).columns());
    for index in (0..table.fields.len()).filter(|index| is_converted.get::<i64>(0, index % columns) == 0) {
        let field = table.syntax.bare(table.field(index));
        let Some(bytes) = parse(field, out) else {
            let cause = format!("could not convert string '{}' to {dtype}", excerpt(field));
            let fix = match field {
                _ if field.is_empty() || is_gap(field) => "np.genfromtxt reads missing values as nan",
                _ if is_number(field) => "pass dtype=float",
                _ => "leave the column out with usecols, or read it with converters",
            };
            return Err(table.error(index / columns, cause, fix));
        };
        out.write_bytes(index * out.width(), &bytes[..out.width()]);
    }
    Ok(())
}

fn write_text_file(_: &mut Context<'_>, path: Str, text: Str) -> Result<()> {
    let is_gzip = is_gzip(&path.to_str())?;
    let text = text.to_str();
    replace_file(&path.to_str(), |file| {
        if !is_gzip {
            return file.write_all(text.as_bytes());
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.try_finish())
    })
}
