//! Renders outputs as HTML. Styles are inline attributes, because Jupyter strips `<style>` from untrusted notebooks.

mod dump;
mod graph;
mod layout;
mod passes;
mod style;
mod table;

use std::fmt::{self, Display, Formatter};

use html_escape::encode_text as escape;

use self::style::{BLUE, CODE, GREEN, GREY, RED, RED_BACKGROUND, TEAL, TRACK, colored, listing};
use crate::traceback::Step;
use crate::{Array, BarState, Dump, Error, Graph, Output, Passes, Picture, Progress, Table};

const PLAIN_COLUMNS: usize = 100;

impl Output {
    /// Renders this as HTML, or returns `None` if it is best shown as plain text.
    pub fn to_html(&self) -> Option<String> {
        match self {
            // As plain text, Jupyter would wrap such a long line in the middle of a word.
            Output::Note(text) if text.lines().any(|line| line.len() > PLAIN_COLUMNS) => {
                let style = "font-size:13px;padding-left:8px;white-space:pre-wrap;word-break:normal";
                Some(format!("<pre style='{CODE};{style}'>{}</pre>", escape(text)))
            }
            Output::Text(..) | Output::Value(_) | Output::Note(_) | Output::Description(_) => None,
            Output::Array(array) => Some(array.to_html()),
            Output::Passes(passes) => Some(passes.to_html()),
            Output::Picture(picture) => Some(picture.to_html()),
            Output::Progress(progress) => Some(progress.to_html()),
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

html_methods!(
    Array => array,
    Table => table::write,
    Passes => passes::write,
    Dump => dump::write,
    Graph => graph::write,
    Picture => picture,
    Progress => progress,
    Error => error
);

fn evcxr_display(html: &str, plain: &dyn Display) {
    println!("EVCXR_BEGIN_CONTENT text/html\n{html}\nEVCXR_END_CONTENT");
    println!("EVCXR_BEGIN_CONTENT text/plain\n{plain}\nEVCXR_END_CONTENT");
}

fn array(f: &mut Formatter<'_>, array: &Array) -> fmt::Result {
    write!(f, "<pre style='{CODE};font-size:13px;overflow-x:auto;padding:4px 0 0 8px'>{}</pre>", escape(&array.repr))?;
    write!(f, "<div style='margin:2px 0 0 8px;font-size:12px;color:{GREY}'>{}</div>", escape(&array.summary()))
}

fn picture(f: &mut Formatter<'_>, picture: &Picture) -> fmt::Result {
    write!(f, "<img alt='{picture}' src='data:image/png;base64,{}'>", picture.base64())
}

fn progress(f: &mut Formatter<'_>, progress: &Progress) -> fmt::Result {
    if progress.state == BarState::Erased {
        return Ok(());
    }
    write!(f, "<div style='{CODE};white-space:pre-wrap'>{}", escape(&progress.prefix()))?;
    if let Some(fraction) = progress.fraction() {
        let color = match progress.state {
            BarState::Running => BLUE,
            _ if fraction < 1.0 => RED,
            _ => GREEN,
        };
        write!(f, " <span style='display:inline-block;width:240px;line-height:0;background-color:{TRACK}'>")?;
        write!(f, "<span style='display:block;width:{:.1}%;height:10px;background-color:{color}'>", fraction * 100.0)?;
        f.write_str("</span></span> ")?;
    }
    write!(f, "{}</div>", escape(&progress.statistics()))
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
            let style = format_args!("background-color:{RED_BACKGROUND};border-bottom:2px solid {RED}");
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
