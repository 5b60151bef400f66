//! Draws a control-flow graph as inline SVG.

use std::fmt::{self, Formatter};

use html_escape::encode_text as escape;
use unicode_width::UnicodeWidthStr;

use super::layout::{COLUMN_GAP, Layout, ROW_GAP, Route};
use super::style::{AMBER, BLUE, GREY, GREY_BACKGROUND, MONOSPACE, RED, highlighted, listing, title};
use crate::{Graph, Node, truncate};

/// A graph with more blocks is unreadable as a picture, so it is listed as text.
const MAX_BLOCKS: usize = 300;
/// A block shows at most this many of its lines, of this many characters.
const MAX_LINES: usize = 40;
const MAX_CHARACTERS: usize = 160;
/// Lines wrap at a width in this range, the narrower the more blocks share their row.
const WRAP_COLUMNS: (usize, usize) = (24, 64);
/// The room for an output in JupyterLab, in a window 1280 pixels wide.
const PAGE_PIXELS: f64 = 820.0;

/// A wide graph shrinks to fit, down to this zoom. Beyond that it scrolls, in a box short enough for its scroll bar to
/// be in view.
const MIN_ZOOM: f64 = 0.92;
const SCROLLING: &str = "max-height:560px;";

const UNTRUSTED: &str = "Run this cell, or trust the notebook, to see the graph.";

const FONT_SIZE: f64 = 11.0;
const COLUMN_WIDTH: f64 = 0.61 * FONT_SIZE;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 7.0;
const ARROW: f64 = 7.0;

pub(super) fn write(f: &mut Formatter<'_>, graph: &Graph) -> fmt::Result {
    if graph.nodes.len() > MAX_BLOCKS {
        write!(f, "<details><summary>{}: too many blocks to draw</summary>", escape(&graph.title))?;
        listing(f, |f| f.write_str(&escape(&graph.to_string())))?;
        return f.write_str("</details>");
    }
    let blocks: Vec<_> =
        graph.nodes.iter().zip(columns(graph)).map(|(node, columns)| shown_lines(node, columns)).collect();
    let layout = Layout::new(graph, blocks.iter().map(|lines| size(lines)), PAGE_PIXELS);
    let scrolling = if MIN_ZOOM * layout.width > PAGE_PIXELS { SCROLLING } else { "" };
    let Layout { width, height, .. } = layout;

    title(f, &graph.title)?;
    // In a notebook that it does not trust, Jupyter drops SVG's tags and keeps their text. Only the <desc> then shows.
    write!(
        f,
        r#"<div style="{scrolling}overflow:auto;font-size:0px"><svg xmlns="http://www.w3.org/2000/svg" role="img" "#
    )?;
    write!(f, r#"viewBox="0 0 {width:.0} {height:.0}" fill="currentColor" "#)?;
    write!(f, r#"style="width:100%;max-width:{width:.0}px;min-width:{:.0}px;"#, MIN_ZOOM * width)?;
    write!(f, r#"font-family:{MONOSPACE};font-size:{FONT_SIZE}px">"#)?;
    write!(f, "<desc><div style='font-size:13px;color:{GREY}'>{UNTRUSTED}</div></desc>")?;
    for route in &layout.routes {
        edge(f, &layout, route, &graph.nodes[route.from].edges[route.edge].1)?;
    }
    for (lines, slot) in blocks.iter().zip(&layout.slots) {
        let left = slot.centre - slot.width / 2.0;
        let top = layout.row_extents[slot.row].0;
        write!(f, r#"<rect x="{left:.1}" y="{top}" width="{:.1}" height="{}" rx="4" "#, slot.width, slot.height)?;
        write!(f, r#"fill="{GREY_BACKGROUND}" stroke="{GREY}"/>"#)?;
        for (index, line) in lines.iter().enumerate() {
            let indent = (line.len() - line.trim_start().len()) as f64 * COLUMN_WIDTH;
            let x = left + PADDING + indent;
            let y = top + PADDING + FONT_SIZE + index as f64 * LINE_HEIGHT;
            let code = highlighted(line, "tspan", "fill").to_string();
            write!(f, r#"<text x="{x:.1}" y="{y}" style="white-space:pre">{}</text>"#, code.trim_start())?;
        }
    }
    f.write_str("</svg></div>")
}

/// For each block, the characters that a line may have if its row is to fit the page.
fn columns(graph: &Graph) -> Vec<usize> {
    let Layout { slots, row_extents, .. } = Layout::new(graph, graph.nodes.iter().map(|_| (0.0, 0.0)), PAGE_PIXELS);
    let mut rows = vec![(PAGE_PIXELS, 0.0); row_extents.len()];
    for (index, slot) in slots.iter().enumerate() {
        let (room, blocks) = &mut rows[slot.row];
        *room -= COLUMN_GAP;
        *blocks += f64::from(index < graph.nodes.len());
    }
    let share = |(room, blocks): (f64, f64)| ((room / blocks - 2.0 * PADDING) / COLUMN_WIDTH) as usize;
    slots[..graph.nodes.len()].iter().map(|slot| share(rows[slot.row]).clamp(WRAP_COLUMNS.0, WRAP_COLUMNS.1)).collect()
}

/// The lines to draw for a block. A long block is cut down to its first lines and its terminator.
fn shown_lines(node: &Node, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = node.indented_lines().collect();
    if lines.len() > MAX_LINES {
        let hidden = MAX_LINES - 2..lines.len() - 1;
        let summary = format!("  ; {} more lines", hidden.len());
        lines.splice(hidden, [summary]);
    }
    lines.iter().flat_map(|line| wrapped(line, columns)).collect()
}

/// Breaks a line between words. A comment goes on as a comment.
fn wrapped(line: &str, columns: usize) -> Vec<String> {
    let indent = if line.trim_start().starts_with("# ") { "  #   " } else { "      " };
    let mut lines = vec![String::new()];
    for word in truncate(line, MAX_CHARACTERS).split_inclusive(' ') {
        match lines.last_mut() {
            Some(last) if last.width() + word.trim_end().width() <= columns || last.trim().is_empty() => *last += word,
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.iter().map(|line| truncate(line.trim_end(), columns).into()).collect()
}

fn size(lines: &[String]) -> (f64, f64) {
    let columns = lines.iter().map(|line| line.width()).max().unwrap_or(0);
    (columns as f64 * COLUMN_WIDTH + 2.0 * PADDING, lines.len() as f64 * LINE_HEIGHT + 2.0 * PADDING)
}

fn edge(f: &mut Formatter<'_>, layout: &Layout, route: &Route, label: &str) -> fmt::Result {
    let from = &layout.slots[route.from];
    let to = &layout.slots[route.to];
    let (from_top, from_bottom) = layout.row_extents[from.row];
    let start = (from.centre + (route.port - 0.5) * from.width, from_top + from.height);
    // Back edges of nested loops may run side by side, so each loop gets its own colour.
    let of_loop = [RED, BLUE, AMBER][route.to % 3];
    let (color, dashes) = if route.is_back_edge() { (of_loop, r#" stroke-dasharray="6 3""#) } else { (GREY, "") };
    // A back edge enters off centre, to stay clear of the edge that enters the loop.
    let end = (to.centre - if route.is_back_edge() { to.width / 4.0 } else { 0.0 }, layout.row_extents[to.row].0);

    // The edge runs straight down until it has cleared its row and its label.
    let clear = from_bottom.max(start.1 + if label.is_empty() { 0.0 } else { FONT_SIZE });
    write!(f, r#"<path d="M{:.1} {}V{clear}"#, start.0, start.1)?;
    let mut pen = Pen { x: start.0, y: clear, heading: DOWN };
    for lane in route.lanes.iter().map(|&lane| &layout.slots[lane]) {
        let (top, bottom) = layout.row_extents[lane.row];
        let (entry, exit, heading) = if route.is_back_edge() { (bottom, top, UP) } else { (top, bottom, DOWN) };
        pen.curve_to(f, Pen { x: lane.centre, y: entry, heading })?;
        write!(f, "V{exit}")?;
        pen.y = exit;
    }
    pen.curve_to(f, Pen { x: end.0, y: end.1 - ARROW, heading: DOWN })?;
    write!(f, r#"" fill="none" stroke="{color}" stroke-width="1.4"{dashes}/>"#)?;
    write!(f, r#"<path d="M{:.1} {}l-4 -{ARROW}h8z" fill="{color}"/>"#, end.0, end.1)?;

    if !label.is_empty() {
        let (shift, anchor) = if route.port < 0.5 { (-5.0, "end") } else { (5.0, "start") };
        let x = start.0 + shift;
        let y = start.1 + FONT_SIZE + 1.0;
        write!(f, r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}" fill="{color}">{}</text>"#, escape(label))?;
    }
    Ok(())
}

const DOWN: f64 = 1.0;
const UP: f64 = -1.0;

/// A point on an edge's path, at which the path heads straight up or down.
struct Pen {
    x: f64,
    y: f64,
    heading: f64,
}

impl Pen {
    fn curve_to(&mut self, f: &mut Formatter<'_>, next: Pen) -> fmt::Result {
        let reach = 0.45 * ROW_GAP;
        let leave = self.y + self.heading * reach;
        let arrive = next.y - next.heading * reach;
        write!(f, "C{:.1} {leave:.1} {:.1} {arrive:.1} {:.1} {}", self.x, next.x, next.x, next.y)?;
        *self = next;
        Ok(())
    }
}
