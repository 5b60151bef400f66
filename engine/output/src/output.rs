//! The kinds of output.

use crate::{Dump, Entry, Error, Graph, Passes, Progress, Table};

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// What the program printed.
    Text(Stream, String),
    /// The `repr` of a cell's last expression.
    Value(String),
    /// The value of a cell's last expression, when that is an array.
    Array(Array),
    /// A command's answer, in one or more lines without a final line break.
    Note(String),
    /// Help for a name, as a list of headings with their entries.
    Description(Vec<(&'static str, Entry)>),
    Table(Table),
    Passes(Passes),
    Dump(Dump),
    Graph(Graph),
    Picture(Picture),
    Progress(Progress),
    /// The error that ended the cell.
    Error(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub repr: String,
    pub shape: Vec<u64>,
    pub dtype: String,
    pub bytes: u64,
    /// Where the elements are: `host`, or a device's name.
    pub place: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub png: Vec<u8>,
    /// The width and height in pixels.
    pub size: (u32, u32),
}

impl Output {
    /// The `repr`, if this is the value of a cell's last expression.
    pub fn repr(&self) -> Option<&str> {
        match self {
            Output::Value(repr) | Output::Array(Array { repr, .. }) => Some(repr),
            _ => None,
        }
    }
}

impl Array {
    /// A one-line summary of the array's shape, dtype, size and location.
    pub fn summary(&self) -> String {
        let lengths: Vec<String> = self.shape.iter().map(u64::to_string).collect();
        let comma = if lengths.len() == 1 { "," } else { "" };
        let size = match self.bytes.checked_ilog(1024).unwrap_or(0).min(3) {
            0 => format!("{} bytes", self.bytes),
            power => {
                let unit = ["KiB", "MiB", "GiB"][power as usize - 1];
                format!("{:.1} {unit}", self.bytes as f64 / 1024f64.powi(power as i32))
            }
        };
        format!("shape ({}{comma}) · {} · {size} · on {}", lengths.join(", "), self.dtype, self.place)
    }
}

impl Picture {
    pub fn base64(&self) -> String {
        data_encoding::BASE64.encode(&self.png)
    }
}
