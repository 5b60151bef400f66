//! Parses tables of numbers in text. If a field is not a number, the error says what is probably wrong with the file.

use std::ops::Range;

use super::limits::push;
use super::{Error, Limits, Result, Syntax};
use crate::{ElementKind, Matrix};

const DECIMAL_COMMA_FIX: &str = r#"converters=lambda s: float(s.replace(",", "."))"#;

/// Which parts of a text to read as a table.
pub struct TableOptions<'a> {
    pub syntax: Syntax,
    /// The markers that start a comment, one on each line.
    pub comments: &'a str,
    pub skipped_lines: usize,
    pub max_rows: usize,
    /// Whether a line of spaces counts as a row.
    pub keeps_blank_rows: bool,
    /// The columns to read, or none to read them all. A negative index counts from the end.
    pub columns: &'a [i64],
}

/// A text that has been split into fields, but not yet parsed.
pub struct Table {
    path: String,
    text: String,
    syntax: Syntax,
    /// Each row's range of the text, without its comment.
    rows: Vec<Range<usize>>,
    /// The chosen fields of each row in turn, as ranges of the text.
    fields: Vec<Range<usize>>,
}

/// Whether a field is what spreadsheets and statistics programs write for a missing value.
fn is_gap(field: &str) -> bool {
    ["-", "--", "?", "#n/a", "missing", "n/a", "na", "none", "null"].contains(&field.to_lowercase().as_str())
}

fn is_number(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}

fn has_decimal_comma(field: &str) -> bool {
    field.contains(',') && is_number(&field.replace(',', "."))
}

impl Table {
    /// Splits a file's text into rows and fields. `path` names the file in errors.
    pub fn split(path: String, text: String, options: &TableOptions<'_>, limits: &dyn Limits) -> Result<Table> {
        let &TableOptions { syntax, comments, skipped_lines, max_rows, keeps_blank_rows, columns } = options;
        let mut table = Table { path, text, syntax, rows: Vec::new(), fields: Vec::new() };
        let text = &table.text;
        let mut next: usize = text.split_inclusive('\n').take(skipped_lines).map(str::len).sum();
        let mut fields = Vec::new();
        let mut expected = None;
        while next < text.len() && table.rows.len() < max_rows {
            limits.check_interrupt()?;
            let start = next;
            fields.clear();
            next += syntax.split_row(&text[start..], comments, &mut fields);
            for field in fields.iter_mut() {
                *field = start + field.start..start + field.end;
            }
            let content = start..fields.last().map_or(start, |last| last.end);
            if content.is_empty() || fields.len() == 1 && !keeps_blank_rows && text[content.clone()].trim().is_empty() {
                continue;
            }
            push(&mut table.rows, content, limits)?;
            let row = table.rows.len() - 1;
            let count = fields.len();
            if columns.is_empty() && *expected.get_or_insert(count) != count {
                let cause = format!("the number of columns changed from {} to {count}", expected.unwrap_or(0));
                return Err(table.error(row, cause, "choose the columns that every row has with usecols"));
            } else if columns.is_empty() {
                for field in fields.drain(..) {
                    push(&mut table.fields, field, limits)?;
                }
            }
            for &column in columns {
                let Some(field) = fields.get(if column < 0 { column + count as i64 } else { column } as usize) else {
                    let cause = format!("invalid column index {column} for a row of {count}");
                    return Err(table.error(row, cause, "usecols counts from 0"));
                };
                push(&mut table.fields, field.clone(), limits)?;
            }
        }
        Ok(table)
    }

    /// Parses the fields into the vector `out`, skipping the columns in which the vector `is_converted` is not zero.
    /// `dtype` names the element type in errors.
    pub fn parse_into(&self, out: &Matrix<'_>, is_converted: &Matrix<'_>, dtype: &str) -> Result<()> {
        let columns = self.columns();
        for index in (0..self.fields.len()).filter(|index| is_converted.get::<i64>(0, index % columns) == 0) {
            let field = self.syntax.bare(self.field(index));
            let Some(bytes) = parse(field, out) else {
                let cause = format!("could not convert string '{}' to {dtype}", excerpt(field));
                let fix = match field {
                    _ if field.is_empty() || is_gap(field) => "np.genfromtxt reads missing values as nan",
                    _ if is_number(field) => "pass dtype=float",
                    _ => "leave the column out with usecols, or read it with converters",
                };
                return Err(self.error(index / columns, cause, fix));
            };
            out.write_bytes(index * out.width(), &bytes[..out.width()]);
        }
        Ok(())
    }

    /// A field as a converter gets it. Fields are numbered row by row.
    pub fn unquoted_field(&self, index: usize) -> String {
        self.syntax.unquoted(self.field(index))
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> usize {
        self.fields.len().checked_div(self.rows.len()).unwrap_or(0)
    }

    fn field(&self, index: usize) -> &str {
        &self.text[self.fields[index].clone()]
    }

    fn content(&self, row: usize) -> &str {
        &self.text[self.rows[row].clone()]
    }

    /// The line on which a row starts, counted from 1.
    fn line(&self, row: usize) -> usize {
        1 + self.text[..self.rows[row].start].matches('\n').count()
    }

    /// The error for a bad row. `cause` may be only a symptom, so a likelier explanation replaces it if there is one.
    fn error(&self, row: usize, cause: String, fix: &str) -> Error {
        let (row, cause, fix) =
            self.title_rows().or_else(|| self.other_syntax(row)).unwrap_or((row, cause, fix.into()));
        Error::Invalid { message: format!("{}, line {}: {cause}", self.path, self.line(row)), hint: Some(fix) }
    }

    /// Detects lines of words before the first line of numbers. Returns the row, the cause and the fix.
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

    /// Detects whether another delimiter, quotes or decimal commas would make a row all numbers. Returns the row, the
    /// cause and the fix.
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

/// Parses a field as an element of `out`. Returns its bytes, padded to eight.
fn parse(field: &str, out: &Matrix<'_>) -> Option<[u8; 8]> {
    let values = 1_i128 << (8 * out.width());
    let integer = |range: Range<i128>| field.parse().ok().filter(|n| range.contains(n)).map(|n| n as u64);
    let bits = match out.kind() {
        ElementKind::Bool => u64::from(field.parse::<i64>().ok()? != 0),
        ElementKind::Signed => integer(-values / 2..values / 2)?,
        ElementKind::Unsigned => integer(0..values)?,
        _ if out.width() == 4 => (field.parse::<f64>().ok()? as f32).to_bits().into(),
        _ => field.parse::<f64>().ok()?.to_bits(),
    };
    Some(bits.to_le_bytes())
}
