//! The colours and fragments that the HTML renderers share. Colours are mid-tones and backgrounds are translucent, so
//! that they suit light and dark themes alike.

use std::fmt::{self, Display, Formatter};

use html_escape::encode_text as escape;

use crate::Tone;
use crate::highlight::{Token, tokens};

pub(super) const GREY: &str = "#7d848c";
pub(super) const RED: &str = "#e0484e";
pub(super) const GREEN: &str = "#2c9646";
pub(super) const AMBER: &str = "#b8740a";
pub(super) const BLUE: &str = "#3580dc";
const PURPLE: &str = "#a75cd8";
pub(super) const TEAL: &str = "#11918c";
pub(super) const RED_BACKGROUND: &str = "rgba(240,70,70,0.16)";
pub(super) const GREEN_BACKGROUND: &str = "rgba(46,170,70,0.18)";
pub(super) const TRACK: &str = "rgba(128,128,128,0.25)";
pub(super) const GREY_BACKGROUND: &str = "rgba(128,128,128,0.08)";
pub(super) const MONOSPACE: &str = "Menlo,Consolas,DejaVu Sans Mono,monospace";
/// The style of a block of code. It resets the page's own styling of `<pre>`.
pub(super) const CODE: &str = "margin:0;padding:0;white-space:pre;color:inherit;background:none;\
                    font:12px/18px Menlo,Consolas,DejaVu Sans Mono,monospace";
/// A dump or table is truncated to this many lines, to keep the page responsive.
pub(super) const MAX_LINES: usize = 2000;

/// Writes a bar that fills `fraction` of `space` pixels.
pub(super) fn bar(f: &mut Formatter<'_>, fraction: f64, space: f64) -> fmt::Result {
    let length = (fraction.clamp(0.0, 1.0) * space).ceil();
    let rest = space - length;
    write!(f, "<span style='display:inline-block;width:{length}px;margin-right:{rest}px;height:9px;")?;
    write!(f, "background-color:{BLUE}'></span>")
}

impl Tone {
    pub(super) fn css(self) -> String {
        match self {
            Tone::Good => format!("color:{GREEN}"),
            Tone::Warning => format!("color:{AMBER};font-weight:bold"),
            Tone::Quiet => format!("color:{GREY}"),
        }
    }
}

pub(super) fn title(f: &mut Formatter<'_>, title: &str) -> fmt::Result {
    if title.is_empty() { Ok(()) } else { write!(f, r#"<div style="margin:4px 0"><b>{}</b></div>"#, escape(title)) }
}

/// Wraps what `body` writes in a code block.
pub(super) fn listing(f: &mut Formatter<'_>, body: impl FnOnce(&mut Formatter<'_>) -> fmt::Result) -> fmt::Result {
    write!(f, "<pre style='{CODE};margin:4px 0;padding:6px 8px;overflow-x:auto;background-color:{GREY_BACKGROUND}'>")?;
    body(f)?;
    f.write_str("</pre>")
}

pub(super) fn colored(color: &str, text: &str) -> String {
    format!("<span style=color:{color}>{}</span>", escape(text))
}

/// Highlights a line of IR. Each token is wrapped in an `element` whose CSS `property` is the token's colour.
pub(super) fn highlighted(line: &str, element: &str, property: &str) -> impl Display {
    fmt::from_fn(move |f| {
        tokens(line).try_for_each(|(token, text)| match color_of(token) {
            // Most tokens are values. Colouring them would double the page's size and make nothing stand out.
            Some(color) if token != Token::Value => {
                write!(f, "<{element} style={property}:{color}>{}</{element}>", escape(text))
            }
            _ => f.write_str(&escape(text)),
        })
    })
}

pub(super) fn python(code: &str) -> impl Display {
    fmt::from_fn(move |f| {
        crate::python::tokens(code).into_iter().try_for_each(|(token, range)| match color_of(token) {
            Some(color) => f.write_str(&colored(color, &code[range])),
            None => f.write_str(&escape(&code[range])),
        })
    })
}

fn color_of(token: Token) -> Option<&'static str> {
    Some(match token {
        Token::Plain => return None,
        Token::Comment => GREY,
        Token::Operation => PURPLE,
        Token::Value => BLUE,
        Token::Label => AMBER,
        Token::Literal => TEAL,
        Token::String => GREEN,
    })
}
