//! Outputs as text. The plain form is the terminal's form without colour or a width.

mod table;

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style as Paint};

use crate::diff::Change;
use crate::highlight::{Token, tokens};
use crate::traceback::Step;
use crate::{Dump, Error, Graph, Output, Table};

const BOLD: Paint = Paint::new().bold();
const DIM: Paint = Paint::new().dimmed();
const RED: Paint = AnsiColor::Red.on_default();
const GREEN: Paint = AnsiColor::Green.on_default();
const YELLOW: Paint = AnsiColor::Yellow.on_default();
const BLUE: Paint = AnsiColor::Blue.on_default();
const MAGENTA: Paint = AnsiColor::Magenta.on_default();
const CYAN: Paint = AnsiColor::Cyan.on_default();

/// What a terminal can show. The default is plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Whether to use ANSI escapes.
    pub color: bool,
    /// The columns that a table must fit in.
    pub width: Option<u16>,
}

impl Output {
    pub fn styled(&self, style: Style) -> impl Display {
        fmt::from_fn(move |f| match self {
            Output::Text(_, text) | Output::Value(text) | Output::Note(text) => f.write_str(text),
            Output::Table(table) => style.table(f, table),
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

    fn code(self, f: &mut Formatter<'_>, line: &str, stage: &str) -> fmt::Result {
        if !self.color {
            return f.write_str(line);
        }
        tokens(line, stage).try_for_each(|(token, text)| {
            let paint = match token {
                Token::Plain => Paint::new(),
                Token::Comment => DIM,
                Token::Operation => MAGENTA,
                Token::Value => BLUE,
                Token::Label => YELLOW,
                Token::Literal => CYAN,
            };
            write!(f, "{}", self.paint(paint, text))
        })
    }

    fn dump(self, f: &mut Formatter<'_>, dump: &Dump) -> fmt::Result {
        write!(f, "{}", self.paint(BOLD, format_args!("--- {}: {}", dump.heading, dump.signature)))?;
        let lines = dump.lines();
        if lines.is_empty() && dump.previous.is_some() {
            return write!(f, " {}", self.paint(DIM, "(unchanged)"));
        }
        for (change, line) in lines {
            let paint = match change {
                Change::Whole => {
                    writeln!(f)?;
                    self.code(f, &line, &dump.stage)?;
                    continue;
                }
                Change::Hunk => CYAN,
                Change::Kept => Paint::new(),
                Change::Added => GREEN,
                Change::Removed => RED,
            };
            write!(f, "\n{}", self.paint(paint, format_args!("{}{line}", change.sign())))?;
        }
        Ok(())
    }

    fn graph(self, f: &mut Formatter<'_>, graph: &Graph) -> fmt::Result {
        write!(f, "{}", self.paint(BOLD, &graph.title))?;
        for (index, node) in graph.nodes.iter().enumerate() {
            for line in node.indented_lines() {
                writeln!(f)?;
                self.code(f, &line, "lowered")?;
            }
            for (successor, label) in &node.edges {
                write!(f, "\n  {} {}", self.paint(GREEN, "└─>"), self.paint(YELLOW, &graph.nodes[*successor].name))?;
                if !label.is_empty() {
                    write!(f, " [{label}]")?;
                }
                // In reverse postorder, only a loop leads to an earlier block.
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
            write!(f, "{}{}", self.paint(CYAN, format_args!("{}:{}", frame.file, frame.line)), frame.context())?;
            let source = frame.excerpt().concat();
            let label = frame.label.as_ref().map(|label| format!(" {label}")).unwrap_or_default();
            match step {
                _ if source.is_empty() => writeln!(f, "{label}")?,
                Step::Marked(_) => writeln!(f, "\n    {source}\n    {}", self.paint(RED, frame.underline() + &label))?,
                _ => writeln!(f, ": {}", self.paint(DIM, source))?,
            }
        }
        write!(f, "{}", self.paint(RED.bold(), &error.class))?;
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

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Style::default().table(f, self)
    }
}

impl Display for Dump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Style::default().dump(f, self)
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Style::default().graph(f, self)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Style::default().error(f, self)
    }
}

impl std::error::Error for Error {}
