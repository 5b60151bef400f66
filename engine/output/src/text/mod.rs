//! Renders outputs as text. Plain text is the terminal form with no colour and no width.

mod table;

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style as Paint};
use unicode_width::UnicodeWidthStr;

use crate::diff::{Change, groups};
use crate::highlight::{Token, tokens};
use crate::traceback::Step;
use crate::{Array, BarState, Dump, Entry, Error, Graph, Output, Passes, Picture, Progress, Table, python, truncate};

const BOLD: Paint = Paint::new().bold();
const DIM: Paint = Paint::new().dimmed();
const RED: Paint = AnsiColor::Red.on_default();
const GREEN: Paint = AnsiColor::Green.on_default();
const YELLOW: Paint = AnsiColor::Yellow.on_default();
const BLUE: Paint = AnsiColor::Blue.on_default();
const MAGENTA: Paint = AnsiColor::Magenta.on_default();
const CYAN: Paint = AnsiColor::Cyan.on_default();

/// A bar's last character, by how many eighths of it are filled.
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// The last column at which a source line starts beside code, and the least room that it is given there.
const SOURCE_COLUMN: usize = 56;
const MIN_SOURCE_WIDTH: usize = 24;
const TAB_WIDTH: usize = 4;

/// What a terminal can show. The default is plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Whether to use ANSI escapes.
    pub color: bool,
    /// The terminal's width in columns. Tables wrap to it, and code has its source beside it.
    pub width: Option<u16>,
}

impl Output {
    pub fn styled(&self, style: Style) -> impl Display {
        fmt::from_fn(move |f| match self {
            Output::Text(_, text) | Output::Value(text) | Output::Note(text) => f.write_str(text),
            Output::Array(array) => array.fmt(f),
            Output::Description(sections) => style.description(f, sections),
            Output::Table(table) => style.table(f, table),
            Output::Passes(passes) => style.passes(f, passes),
            Output::Picture(picture) => picture.fmt(f),
            Output::Progress(progress) => style.progress(f, progress),
            Output::Dump(dump) => style.dump(f, dump),
            Output::Graph(graph) => style.graph(f, graph),
            Output::Error(error) => style.error(f, error),
        })
    }
}

impl Style {
    fn paint(self, paint: Paint, text: impl Display) -> impl Display {
        let paint = if self.color { paint } else { Paint::new() };
        fmt::from_fn(move |f| write!(f, "{paint}{text}{paint:#}"))
    }

    fn token(self, token: Token, text: &str) -> impl Display {
        let paint = match token {
            Token::Plain => Paint::new(),
            Token::Comment => DIM,
            Token::Operation => MAGENTA,
            Token::Value => BLUE,
            Token::Label => YELLOW,
            Token::Literal => CYAN,
            Token::String => GREEN,
        };
        self.paint(paint, text)
    }

    fn code(self, f: &mut Formatter<'_>, line: &str) -> fmt::Result {
        if !self.color {
            return f.write_str(line);
        }
        tokens(line).try_for_each(|(token, text)| self.token(token, text).fmt(f))
    }

    /// Highlights `cell` from byte `start` on. The earlier text is needed to know whether `start` is inside a string.
    pub fn python(self, cell: &str, start: usize) -> String {
        let tokens = python::tokens(cell).into_iter().filter(|(_, range)| range.end > start);
        tokens.map(|(token, range)| self.token(token, &cell[range.start.max(start)..range.end]).to_string()).collect()
    }

    fn description(self, f: &mut Formatter<'_>, sections: &[(&str, Entry)]) -> fmt::Result {
        for (index, (heading, entry)) in sections.iter().enumerate() {
            let text = self.entry(entry);
            let gap = if text.contains('\n') { "\n    " } else { " " };
            let heading = self.paint(BOLD, format!("{}{heading}:", if index == 0 { "" } else { "\n" }));
            write!(f, "{heading}{gap}{}", text.replace('\n', gap))?;
        }
        Ok(())
    }

    fn passes(self, f: &mut Formatter<'_>, passes: &Passes) -> fmt::Result {
        self.table(f, &passes.table())?;
        for run in &passes.runs {
            if !run.parts.is_empty() {
                writeln!(f)?;
                self.table(f, &run.table())?;
            }
            for diff in run.parts.iter().chain([run]).flat_map(|run| &run.diff) {
                writeln!(f)?;
                self.dump(f, diff)?;
            }
        }
        Ok(())
    }

    fn progress(self, f: &mut Formatter<'_>, progress: &Progress) -> fmt::Result {
        if progress.state == BarState::Erased {
            return Ok(());
        }
        let mut line = progress.prefix();
        let statistics = progress.statistics();
        // The last column stays free, since filling it makes some terminals wrap.
        let width = self.width.map(|width| usize::from(width).saturating_sub(1));
        if let Some(fraction) = progress.fraction() {
            let room =
                width.map_or(10, |width| width.saturating_sub(line.width() + statistics.width() + 3).clamp(1, 40));
            line += &format!("|{:room$}| ", bar(fraction, room));
        }
        line = (line + &statistics).replace(char::is_control, " ");
        while width.is_some_and(|width| line.width() > width) {
            line.pop();
        }
        f.write_str(&line)
    }

    fn dump(self, f: &mut Formatter<'_>, dump: &Dump) -> fmt::Result {
        write!(f, "{}", self.paint(BOLD, format_args!("--- {}: {}", dump.heading, dump.signature)))?;
        let lines = dump.lines();
        if lines.is_empty() && dump.previous.is_some() {
            return write!(f, " {}", self.paint(DIM, "(unchanged)"));
        }
        let width = usize::from(self.width.unwrap_or(0));
        let column = SOURCE_COLUMN.min(width * 11 / 20);
        let firsts = |(origin, length)| std::iter::once(origin).chain(std::iter::repeat_n(None, length - 1));
        for (line, origin) in lines.iter().zip(groups(&lines).into_iter().flat_map(firsts)) {
            let code = if self.width.is_some() { expand_tabs(&line.text) } else { line.text.to_string() };
            let text = format!("{}{code}", line.change.sign());
            let source = origin.map(|origin| format!("; {}: {}", origin.number, origin.text.trim()));
            let source = source.filter(|_| width >= 2 * MIN_SOURCE_WIDTH);
            let beside = column.max(text.width() + 1);
            let fits = |source: &String| beside + source.width().min(MIN_SOURCE_WIDTH) < width;
            writeln!(f)?;
            // Without room beside a long line, its source goes above it.
            if let Some(source) = source.as_ref().filter(|source| !fits(source)) {
                writeln!(f, "{:column$}{}", "", self.paint(DIM, truncate(source, width - column - 1)))?;
            }
            match line.change {
                Change::Whole => self.code(f, &text)?,
                Change::Hunk => self.paint(CYAN, &text).fmt(f)?,
                Change::Kept => f.write_str(&text)?,
                Change::Added => self.paint(GREEN, &text).fmt(f)?,
                Change::Removed => self.paint(RED, &text).fmt(f)?,
            }
            if let Some(source) = source.filter(fits) {
                write!(
                    f,
                    "{:1$}{2}",
                    "",
                    beside - text.width(),
                    self.paint(DIM, truncate(&source, width - beside - 1))
                )?;
            }
        }
        Ok(())
    }

    fn graph(self, f: &mut Formatter<'_>, graph: &Graph) -> fmt::Result {
        write!(f, "{}", self.paint(BOLD, &graph.title))?;
        for (index, node) in graph.nodes.iter().enumerate() {
            for line in node.indented_lines() {
                writeln!(f)?;
                self.code(f, &line)?;
            }
            for (successor, label) in &node.edges {
                write!(f, "\n  {} {}", self.paint(GREEN, "└─>"), self.paint(YELLOW, &graph.nodes[*successor].name))?;
                if !label.is_empty() {
                    write!(f, " [{label}]")?;
                }
                // In reverse postorder, only a back edge leads to an earlier block.
                if *successor <= index {
                    write!(f, " {}", self.paint(DIM, "(back edge)"))?;
                }
            }
        }
        Ok(())
    }

    fn error(self, f: &mut Formatter<'_>, error: &Error) -> fmt::Result {
        for step in error.steps() {
            let frame = match step {
                Step::Brief(frame) | Step::Marked(frame) => frame,
                Step::Omitted(count) => {
                    writeln!(f, "{}", self.paint(DIM, format_args!("... {count} more frames ...")))?;
                    continue;
                }
            };
            write!(f, "{}{}", self.paint(BOLD, format_args!("{}:{}", frame.file, frame.line)), frame.context())?;
            let source = frame.excerpt().concat();
            let label = frame.label.as_ref().map(|label| format!(" {label}")).unwrap_or_default();
            match step {
                _ if source.is_empty() => writeln!(f, "{label}")?,
                Step::Marked(_) => writeln!(f, "\n    {source}\n    {}", self.paint(RED, frame.underline() + &label))?,
                _ => writeln!(f, ": {}", self.paint(DIM, source))?,
            }
        }
        // Not bold, because Jupyter darkens bold colours, which makes them unreadable in its dark theme.
        write!(f, "{}", self.paint(RED, &error.class))?;
        if !error.message.is_empty() {
            write!(f, ": {}", error.message)?;
        }
        if let Some(hint) = &error.hint {
            write!(f, "\n{} {hint}", self.paint(GREEN, "hint:"))?;
        }
        Ok(())
    }
}

impl Display for Output {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.styled(Style::default()).fmt(f)
    }
}

macro_rules! plain_forms {
    ($($type:ty => $method:ident),*) => {$(
        impl Display for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Style::default().$method(f, self)
            }
        }
    )*};
}

plain_forms!(Table => table, Passes => passes, Dump => dump, Graph => graph, Progress => progress, Error => error);

impl Display for Entry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&Style::default().entry(self))
    }
}

impl Display for Array {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repr)
    }
}

impl Display for Picture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Figure({}x{})", self.size.0, self.size.1)
    }
}

fn expand_tabs(line: &str) -> String {
    let mut pieces = line.split('\t');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| format!("{text}{:1$}{piece}", "", TAB_WIDTH - text.width() % TAB_WIDTH))
}

/// A bar that fills `fraction` of `columns` columns.
fn bar(fraction: f64, columns: usize) -> String {
    let eighths = (fraction.clamp(0.0, 1.0) * (8 * columns) as f64).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

impl std::error::Error for Error {}
