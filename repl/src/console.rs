//! Writes outputs to the standard streams.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use jitpad_session::output::{BarState, Entry, Picture, Progress, Style, Tone};
use jitpad_session::{Output, Stream};

const BUFFER_BYTES: usize = 64 << 10;
const MAX_OPEN_LINE_BYTES: usize = 1 << 10;

pub struct Console {
    stdout: BufWriter<Stdout>,
    stdout_is_terminal: bool,
    stdout_color: bool,
    stderr_color: bool,
    /// Whether progress bars can be drawn and erased, on standard error.
    can_redraw: bool,
    /// The start of what the program has printed since its last line break, which a prompt may have to redraw.
    open_line: String,
    /// The running progress bars. `bar_lines` of them are on the screen, below all other output.
    bars: Vec<Progress>,
    bar_lines: usize,
}

impl Console {
    pub fn new() -> Console {
        let stdout = io::stdout();
        let stderr = io::stderr();
        Console {
            stdout_is_terminal: stdout.is_terminal(),
            stdout_color: wants_color(&stdout),
            stderr_color: wants_color(&stderr),
            stdout: BufWriter::with_capacity(BUFFER_BYTES, stdout),
            can_redraw: is_smart_terminal(&stderr),
            open_line: String::new(),
            bars: Vec::new(),
            bar_lines: 0,
        }
    }

    pub fn has_color(&self) -> bool {
        self.stdout_color
    }

    pub fn disable_color(&mut self) {
        self.stdout_color = false;
        self.stderr_color = false;
    }

    pub fn show(&mut self, output: Output) {
        self.erase_bars();
        match &output {
            Output::Text(Stream::Stdout, text) => self.write(text),
            Output::Text(Stream::Stderr, text) => self.write_stderr(text),
            Output::Error(_) => {
                self.report(&output.styled(Style { color: self.stderr_color, width: None }).to_string())
            }
            Output::Picture(picture) => self.report(&match save_picture(picture) {
                Ok(path) => format!("figure written to {}", path.display()),
                Err(error) => format!("jitpad: cannot write the figure to a file: {error}"),
            }),
            Output::Progress(progress) => self.progress(progress),
            _ => {
                // Start a new line, except for a value, which Python also prints directly after unfinished text.
                if !self.open_line.is_empty() && output.repr().is_none() {
                    self.write("\n");
                }
                let style = Style { color: self.stdout_color, width: width_of(io::stdout()) };
                self.write(&format!("{}\n", output.styled(style)));
                if let (Output::Array(array), true) = (&output, self.stdout_is_terminal) {
                    let summary = Entry::from(array.summary()).toned(Tone::Quiet);
                    self.write(&format!("{}\n", style.entry(&summary)));
                }
            }
        }
        self.draw_bars();
    }

    /// Shows the prompt of `input()`. On a terminal, the user's Enter then ends the line.
    pub fn prompt(&mut self, prompt: &str) {
        self.erase_bars();
        self.write(prompt);
        self.flush();
        if io::stdin().is_terminal() {
            self.open_line.clear();
        }
    }

    /// Prepares the terminal for a line editor, and returns the unfinished line, which the editor must redraw.
    pub fn take_open_line(&mut self) -> String {
        self.erase_bars();
        self.flush();
        let line = std::mem::take(&mut self.open_line);
        if self.stdout_is_terminal { line } else { String::new() }
    }

    /// Moves a terminal's cursor to a fresh line, where a prompt or an error cannot garble what was printed.
    pub fn end_terminal_line(&mut self) {
        if !self.open_line.is_empty() && self.stdout_is_terminal {
            self.write("\n");
        }
    }

    /// Ends a cell or a program. Any bars that it left open stay as they are.
    pub fn finish(&mut self) {
        self.flush();
        self.bars.clear();
        self.bar_lines = 0;
    }

    fn report(&mut self, message: &str) {
        self.end_terminal_line();
        self.write_stderr(&format!("{message}\n"));
    }

    fn progress(&mut self, progress: &Progress) {
        let known = self.bars.iter().position(|bar| bar.id == progress.id);
        match (progress.state, known) {
            (BarState::Running, Some(index)) => self.bars[index] = progress.clone(),
            (BarState::Running, None) => self.bars.push(progress.clone()),
            (BarState::Finished, _) => self.report(&bar_line(progress)),
            (BarState::Erased, _) => {}
        }
        self.bars.retain(|bar| bar.id != progress.id || progress.state == BarState::Running);
    }

    fn draw_bars(&mut self) {
        if self.can_redraw && (self.open_line.is_empty() || !self.stdout_is_terminal) && !self.bars.is_empty() {
            self.bar_lines = self.bars.len();
            self.write_stderr(&self.bars.iter().map(|bar| bar_line(bar) + "\n").collect::<String>());
        }
    }

    fn erase_bars(&mut self) {
        if let lines @ 1.. = std::mem::take(&mut self.bar_lines) {
            self.write_stderr(&format!("\r\x1b[{lines}A\x1b[J"));
        }
    }

    pub fn flush(&mut self) {
        self.stdout.flush().unwrap_or_else(|error| exit_on_write_error(&error));
    }

    fn write(&mut self, text: &str) {
        self.stdout.write_all(text.as_bytes()).unwrap_or_else(|error| exit_on_write_error(&error));
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        if last_line.len() < text.len() {
            self.open_line.clear();
        }
        self.open_line += &last_line[..last_line.floor_char_boundary(MAX_OPEN_LINE_BYTES - self.open_line.len())];
        if self.stdout_is_terminal {
            self.flush();
        }
    }

    fn write_stderr(&mut self, text: &str) {
        self.flush();
        // There is nowhere left to report that stderr failed.
        _ = io::stderr().write_all(text.as_bytes());
    }
}

/// The terminal's width. It is not cached, since windows get resized.
fn width_of(stream: impl AsFd) -> Option<u16> {
    terminal_size::terminal_size_of(stream).map(|(width, _)| width.0)
}

fn bar_line(progress: &Progress) -> String {
    Output::Progress(progress.clone()).styled(Style { color: false, width: width_of(io::stderr()) }).to_string()
}

/// Writes a picture to a new file in the temporary folder. The file is not deleted on exit.
fn save_picture(picture: &Picture) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("jitpad-").suffix(".png").tempfile()?;
    file.write_all(&picture.png)?;
    Ok(file.keep()?.1)
}

fn is_smart_terminal(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

fn wants_color(stream: &impl IsTerminal) -> bool {
    is_smart_terminal(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Exits after a failed write to stdout. A program whose output is lost might otherwise print forever.
fn exit_on_write_error(error: &io::Error) -> ! {
    // A reader such as `head` closes the pipe on purpose.
    if error.kind() != ErrorKind::BrokenPipe {
        _ = writeln!(io::stderr(), "jitpad: cannot write to standard output: {error}");
    }
    // Skip exit handlers: LLVM may still be compiling in the background, and its static destructors must not run.
    signal_hook::low_level::exit(1)
}
