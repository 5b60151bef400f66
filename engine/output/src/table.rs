//! Tables and their cells.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The title, which may be empty.
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    /// A number, which is right-aligned.
    Number(String),
    /// A fraction of 1, shown as a percentage with a bar.
    Share(f64),
    /// Python source, with its indentation. A table that has any is rendered as a listing.
    Source(String),
    /// An entry that is emphasised or dimmed. Created by [`Entry::toned`].
    Toned(Tone, Box<Entry>),
    /// Several entries, one below the other.
    Lines(Vec<Entry>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    /// Something that deserves attention, such as a cost or a missed optimisation.
    Warning,
    Quiet,
}

impl Table {
    pub(crate) fn column(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }

    /// Whether a column holds numbers, in which case its heading is right-aligned.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.column(column).any(Entry::is_number)
    }

    pub(crate) fn is_listing(&self) -> bool {
        self.source_column().is_some()
    }

    pub(crate) fn source_column(&self) -> Option<usize> {
        self.rows.iter().find_map(|row| row.iter().position(|entry| matches!(entry, Entry::Source(_))))
    }
}

impl Entry {
    pub fn toned(self, tone: Tone) -> Entry {
        Entry::Toned(tone, self.into())
    }

    pub(crate) fn is_number(&self) -> bool {
        match self {
            Entry::Toned(_, entry) => entry.is_number(),
            entry => matches!(entry, Entry::Number(_)),
        }
    }
}

impl From<&str> for Entry {
    fn from(text: &str) -> Entry {
        Entry::Text(text.into())
    }
}

impl From<String> for Entry {
    fn from(text: String) -> Entry {
        Entry::Text(text)
    }
}
