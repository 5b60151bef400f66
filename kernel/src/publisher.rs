//! Publishes a cell's outputs on IOPub, within limits that keep a browser responsive.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jitpad_session::output::{BarState, Progress, Style};
use jitpad_session::{Output, Stream};
use jupyter_protocol::{DisplayData, ExecuteResult, ExecutionCount, Media, MediaType, Transient, UpdateDisplayData};

use crate::outbox::Outbox;
use crate::request::Request;

const MIB: usize = 1 << 20;
/// How much one cell may print and display. Past a limit the cell keeps running, but its output is dropped.
const MAX_PRINTED_BYTES: usize = 8 * MIB;
const MAX_DISPLAYED_BYTES: usize = 64 * MIB;
/// A browser takes time for each line, however short: seconds for this many, and a minute for 8 MiB of them.
const MAX_PRINTED_LINES: usize = 100_000;
/// How many displays and switches between stdout and stderr one cell may make. Each is a message, and once a client is
/// 100,000 messages behind, the socket drops messages, including the idle status.
const MAX_MESSAGES: usize = 10_000;
/// An inner loop's progress bar is skipped if it opens sooner than this after the previous one.
const MIN_BAR_INTERVAL: Duration = Duration::from_millis(100);
/// The limit on the plain text of one value or display.
const MAX_TEXT_BYTES: usize = MIB;

/// Notebooks understand ANSI colours in plain text.
pub const COLOR: Style = Style { color: true, width: None };

/// The display id of each open progress bar, by the bar's id. A bar may outlive its cell.
pub type Bars = HashMap<u64, String>;

pub struct Publisher<'a> {
    outbox: &'a Outbox,
    request: &'a Arc<Request>,
    bars: &'a mut Bars,
    /// The display ids of this cell's erased bars. Later bars reuse them, so that blank rows do not pile up.
    free_displays: Vec<String>,
    newest_bar: Instant,
    /// How much more may be printed, in bytes and in lines. `None` once a limit has been passed.
    room: Option<(usize, usize)>,
    displayed: usize,
    messages: usize,
    /// The stream that was printed to last, unless something has been displayed since.
    stream: Option<Stream>,
}

impl<'a> Publisher<'a> {
    pub fn new(outbox: &'a Outbox, request: &'a Arc<Request>, bars: &'a mut Bars) -> Publisher<'a> {
        Publisher {
            outbox,
            request,
            bars,
            free_displays: Vec::new(),
            newest_bar: Instant::now(),
            room: Some((MAX_PRINTED_BYTES, MAX_PRINTED_LINES)),
            displayed: 0,
            messages: 0,
            stream: None,
        }
    }

    pub fn publish(&mut self, output: Output, count: ExecutionCount) {
        match output {
            Output::Text(stream, text) => self.print(stream, text),
            Output::Progress(ref progress) => self.progress(progress, media(&output)),
            _ if output.repr().is_some() => {
                // The message schema does not allow `transient` to be null.
                let transient = Some(Transient::default());
                self.outbox
                    .broadcast(self.request, ExecuteResult { transient, ..ExecuteResult::new(count, media(&output)) });
            }
            _ if self.displayed <= MAX_DISPLAYED_BYTES && self.count_message(None) => {
                self.display(DisplayData::new(media(&output)))
            }
            _ => {}
        }
    }

    fn print(&mut self, stream: Stream, mut text: String) {
        let Some((bytes, lines)) = self.room else { return };
        if !self.count_message(Some(stream)) {
            return;
        }
        let (length, line_count) = text
            .split_inclusive('\n')
            .take(lines)
            .fold((0, 0), |(length, count), line| (length + line.len(), count + usize::from(line.ends_with('\n'))));
        let excess = if length > bytes {
            Some(format!("printed more than {} MiB", MAX_PRINTED_BYTES / MIB))
        } else {
            (length < text.len()).then(|| format!("printed more than {MAX_PRINTED_LINES} lines"))
        };
        text.truncate(text.floor_char_boundary(length.min(bytes)));
        self.outbox.print(self.request, stream, text);
        self.room = excess.is_none().then(|| (bytes - length, lines - line_count));
        if let Some(excess) = excess {
            self.report_limit(&excess);
        }
    }

    fn display(&mut self, display: DisplayData) {
        let size = |form: &MediaType| match form {
            MediaType::Plain(text) | MediaType::Html(text) | MediaType::Png(text) => text.len(),
            _ => 0,
        };
        self.displayed += display.data.content.iter().map(size).sum::<usize>();
        self.outbox.broadcast(self.request, display);
        if self.displayed > MAX_DISPLAYED_BYTES {
            self.report_limit(&format!("displayed more than {} MiB", MAX_DISPLAYED_BYTES / MIB));
        }
    }

    /// Counts an output against [`MAX_MESSAGES`], and returns whether it may be sent. `stream` is `None` for a display.
    fn count_message(&mut self, stream: Option<Stream>) -> bool {
        if std::mem::replace(&mut self.stream, stream).is_none_or(|last| Some(last) != stream) {
            self.messages += 1;
            if self.messages == MAX_MESSAGES + 1 {
                self.report_limit(&format!("more than {MAX_MESSAGES} outputs"));
            }
        }
        self.messages <= MAX_MESSAGES
    }

    fn report_limit(&self, excess: &str) {
        let notice = format!("\n[this cell has {excess}; the rest is not shown]\n");
        self.outbox.print(self.request, Stream::Stderr, notice);
    }

    fn progress(&mut self, progress: &Progress, media: Media) {
        let known = self.bars.remove(&progress.id);
        if known.is_none() {
            let is_too_soon = !self.free_displays.is_empty() && self.newest_bar.elapsed() < MIN_BAR_INTERVAL;
            if progress.state == BarState::Erased || progress.state == BarState::Running && is_too_soon {
                return;
            }
            if self.free_displays.is_empty() && !self.count_message(None) {
                return;
            }
            self.newest_bar = Instant::now();
        }
        let id = match known.or_else(|| self.free_displays.pop()) {
            Some(id) => {
                self.outbox.broadcast(self.request, UpdateDisplayData::new(media, &id));
                id
            }
            None if self.displayed > MAX_DISPLAYED_BYTES => return,
            None => {
                // A notebook keeps its displays across kernel restarts, so the bar's id alone would not be unique.
                let id = format!("{}-{}", self.request.id, progress.id);
                let transient = Some(Transient { display_id: Some(id.clone()) });
                self.display(DisplayData { transient, ..DisplayData::new(media) });
                id
            }
        };
        match progress.state {
            BarState::Running => _ = self.bars.insert(progress.id, id),
            BarState::Erased => self.free_displays.push(id),
            BarState::Finished => {}
        }
    }
}

/// Builds the MIME bundle of an output: plain text, and HTML or PNG if it has such a form.
pub fn media(output: &Output) -> Media {
    let mut text =
        if let Output::Description(_) = output { output.styled(COLOR).to_string() } else { output.to_string() };
    let is_too_long = text.len() > MAX_TEXT_BYTES;
    if is_too_long {
        let kept = text.floor_char_boundary(MAX_TEXT_BYTES);
        text.replace_range(kept.., &format!("\n[{} more bytes are not shown]", text.len() - kept));
    }
    let rich = match output {
        Output::Picture(picture) => Some(MediaType::Png(picture.base64())),
        Output::Array(_) if is_too_long => None,
        _ => output.to_html().map(MediaType::Html),
    };
    Media::new([MediaType::Plain(text)].into_iter().chain(rich).collect())
}
