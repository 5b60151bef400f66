//! Outputs as HTML. Every style is an attribute, because Jupyter strips `<style>` from a notebook that it does not
//! trust. Colours are mid-tones and backgrounds translucent, so that they suit light and dark themes alike.

mod graph;
mod layout;

use std::fmt::{self, Display, Formatter};

use html_escape::encode_text as escape;

use crate::diff::Change;
use crate::highlight::{Token, tokens};
use crate::traceback::Step;
use crate::{Dump, Entry, Error, Graph, Output, Table};

const GREY: &str = "#7d848c";
const RED: &str = "#e0484e";
const GREEN: &str = "#2c9646";
const AMBER: &str = "#b8740a";
const BLUE: &str = "#3580dc";
const PURPLE: &str = "#a75cd8";
const TEAL: &str = "#11918c";
const RED_WASH: &str = "rgba(240,70,70,0.16)";
const GREEN_WASH: &str = "rgba(46,170,70,0.18)";
const GREY_WASH: &str = "rgba(128,128,128,0.08)";

const MONOSPACE: &str = "Menlo,Consolas,'DejaVu Sans Mono',monospace";

/// A longer dump starts out folded.
const UNFOLDED_LINES: usize = 60;
/// A longer dump is cut short, to keep the page responsive.
const MAX_LINES: usize = 2000;

impl Output {
    /// `None` for outputs that are best left as text.
    pub fn to_html(&self) -> Option<String> {
        match self {
            Output::Text(..) | Output::Value(_) | Output::Note(_) => None,
            Output::Table(table) => Some(table.to_html()),
            Output::Dump(dump) => Some(dump.to_html()),
            Output::Graph(graph) => Some(graph.to_html()),
            Output::Error(error) => Some(error.to_html()),
        }
    }

    /// Shows this in a notebook whose kernel is evcxr, which calls the method by name.
    pub fn evcxr_display(&self) {
        match self.to_html() {
            Some(html) => evcxr_display(&html, self),
            // Text outside a content block is shown as ordinary output.
            None if matches!(self, Output::Text(..)) => print!("{self}"),
            None => println!("{self}"),
        }
    }
}

macro_rules! html_methods {
    ($($type:ty => $write:path),*) => {$(
        impl $type {
            pub fn to_html(&self) -> String {
                let body = fmt::from_fn(|f| $write(f, self));
                // The classes keep MathJax away from dollar signs.
                format!(r#"<div class="jitpad tex2jax_ignore mathjax_ignore">{body}</div>"#)
            }

            /// Shows this in a notebook whose kernel is evcxr, which calls the method by name.
            pub fn evcxr_display(&self) {
                evcxr_display(&self.to_html(), self);
            }
        }
    )*};
}

html_methods!(Table => table, Dump => dump, Graph => graph::write, Error => error);

fn evcxr_display(html: &str, plain: &dyn Display) {
    println!("EVCXR_BEGIN_CONTENT text/html\n{html}\nEVCXR_END_CONTENT");
    println!("EVCXR_BEGIN_CONTENT text/plain\n{plain}\nEVCXR_END_CONTENT");
}

fn table(f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
    const CELL: &str = "padding:2px 10px;text-align:";
    title(f, &table.title)?;
    f.write_str(r#"<table style="border-collapse:collapse;margin:0;color:inherit"><thead><tr>"#)?;
    for (column, name) in table.columns.iter().enumerate() {
        let side = if table.is_numeric(column) { "right" } else { "left" };
        write!(f, r#"<th style="{CELL}{side};border-bottom:1px solid {GREY}">{}</th>"#, escape(name))?;
    }
    f.write_str("</tr></thead><tbody>")?;
    for row in &table.rows {
        f.write_str("<tr>")?;
        for entry in row {
            match entry {
                Entry::Text(text) => write!(f, r#"<td style="{CELL}left;white-space:pre-wrap">{}"#, escape(text))?,
                Entry::Number(text) => write!(f, r#"<td style="{CELL}right;white-space:nowrap">{}"#, escape(text))?,
                Entry::Share(share) => {
                    write!(f, r#"<td style="{CELL}left;white-space:nowrap">"#)?;
                    bar(f, *share)?;
                }
            }
            f.write_str("</td>")?;
        }
        f.write_str("</tr>")?;
    }
    f.write_str("</tbody></table>")
}

fn bar(f: &mut Formatter<'_>, share: f64) -> fmt::Result {
    const INLINE: &str = "display:inline-block";
    let percent = share * 100.0;
    let pixels = percent.clamp(0.0, 100.0);
    write!(f, r#"<span style="{INLINE};width:3.8em;text-align:right">{percent:.1}%</span> "#)?;
    write!(f, r#"<span style="{INLINE};width:{pixels:.1}px;height:0.75em;background-color:{BLUE}"></span>"#)
}

fn dump(f: &mut Formatter<'_>, dump: &Dump) -> fmt::Result {
    let lines = dump.lines();
    let count = |wanted| lines.iter().filter(|(change, _)| *change == wanted).count();
    let heading = format!("<b>{}</b>: {}", escape(&dump.heading), escape(&dump.signature));
    let size = match dump.previous {
        Some(_) if lines.is_empty() => return write!(f, "{heading} {}", colored(GREY, "unchanged")),
        Some(_) => {
            let (added, removed) = (format!("+{}", count(Change::Added)), format!("-{}", count(Change::Removed)));
            format!("{} {}", colored(GREEN, &added), colored(RED, &removed))
        }
        None => colored(GREY, &format!("{} lines", lines.len())),
    };
    let open = if lines.len() <= UNFOLDED_LINES { " open" } else { "" };
    write!(f, r#"<details{open}><summary style="cursor:pointer">{heading} {size}</summary>"#)?;
    listing(f, |f| {
        for (change, line) in lines.iter().take(MAX_LINES) {
            let (sign, code) = (change.sign(), highlighted(line, &dump.stage, "span", "color"));
            match change {
                Change::Whole | Change::Kept => writeln!(f, "{sign}{code}")?,
                Change::Hunk => writeln!(f, "{}", colored(GREY, line))?,
                Change::Added | Change::Removed => {
                    let wash = if *change == Change::Added { GREEN_WASH } else { RED_WASH };
                    let style = format_args!("display:inline-block;min-width:100%;background-color:{wash}");
                    writeln!(f, r#"<span style="{style}">{sign}{code}</span>"#)?;
                }
            }
        }
        if lines.len() > MAX_LINES {
            writeln!(f, "{}", colored(GREY, &format!("... {} more lines", lines.len() - MAX_LINES)))?;
        }
        Ok(())
    })?;
    f.write_str("</details>")
}

fn error(f: &mut Formatter<'_>, error: &Error) -> fmt::Result {
    listing(f, |f| {
        for step in error.steps() {
            let frame = match step {
                Step::Brief(frame) | Step::Marked(frame) => frame,
                Step::Omitted(count) => {
                    writeln!(f, "{}", colored(GREY, &format!("... {count} more frames ...")))?;
                    continue;
                }
            };
            write!(f, "{}{}", colored(TEAL, &format!("{}:{}", frame.file, frame.line)), escape(&frame.context()))?;
            let excerpt = frame.excerpt();
            if let Step::Brief(_) = step {
                writeln!(f, "  {}", colored(GREY, &excerpt.concat()))?;
                continue;
            }
            let [before, marked, after] = excerpt.each_ref().map(escape);
            let style = format_args!("background-color:{RED_WASH};border-bottom:2px solid {RED}");
            let label = colored(RED, frame.label.as_deref().unwrap_or_default());
            writeln!(f, "\n    {before}<span style=\"{style}\">{marked}</span>{after}  {label}")?;
        }
        write!(f, "<b>{}</b>", colored(RED, &error.class))?;
        if !error.message.is_empty() {
            write!(f, ": {}", escape(&error.message))?;
        }
        error.hint.iter().try_for_each(|hint| write!(f, "\n{} {}", colored(GREEN, "hint:"), escape(hint)))
    })
}

fn title(f: &mut Formatter<'_>, title: &str) -> fmt::Result {
    if title.is_empty() { Ok(()) } else { write!(f, r#"<div style="margin:4px 0"><b>{}</b></div>"#, escape(title)) }
}

/// Sets what `body` writes as a block of code.
fn listing(f: &mut Formatter<'_>, body: impl FnOnce(&mut Formatter<'_>) -> fmt::Result) -> fmt::Result {
    write!(f, r#"<pre style="margin:4px 0;padding:6px 8px;overflow-x:auto;white-space:pre;color:inherit;"#)?;
    write!(f, r#"background-color:{GREY_WASH};font-family:{MONOSPACE};font-size:12px;line-height:1.4">"#)?;
    body(f)?;
    f.write_str("</pre>")
}

fn colored(color: &str, text: &str) -> String {
    format!(r#"<span style="color:{color}">{}</span>"#, escape(text))
}

/// A line of IR, with each token in an `element` whose CSS `property` is the token's colour.
fn highlighted(line: &str, stage: &str, element: &str, property: &str) -> impl Display {
    fmt::from_fn(move |f| {
        tokens(line, stage).try_for_each(|(token, text)| {
            let color = match token {
                Token::Plain => return f.write_str(&escape(text)),
                Token::Comment => GREY,
                Token::Operation => PURPLE,
                Token::Value => BLUE,
                Token::Label => AMBER,
                Token::Literal => TEAL,
            };
            write!(f, r#"<{element} style="{property}:{color}">{}</{element}>"#, escape(text))
        })
    })
}
