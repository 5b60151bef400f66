//! Passes the calls of the prelude's `matplotlib.pyplot` on to the plotting crate, one argument at a time.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::Sink;
use jitpad_output::{Output, Picture};
use jitpad_plot::{Arguments, Array, CallResult, Error, Handle, Pyplot, Value};
use jitpad_runtime::{Owned, TypedValue, catch_panic, replace_file};

#[derive(Default)]
pub struct Figures {
    pyplot: Pyplot,
    /// The arguments of the call that is being assembled. `texts` collects the strings of its next list argument.
    arguments: Arguments,
    texts: Vec<String>,
    /// One object for each `Figure` or `Axes` that the program has been given. A figure is kept while the program still
    /// refers to such an object.
    held: Vec<(Owned, Handle)>,
    /// Whether each cell ends as if with `plt.show()`.
    pub is_inline: bool,
}

impl Figures {
    /// Serves a `plot.` request. Except for `hold` and `call`, the first operand is the name of a function or an
    /// argument.
    pub fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        interrupt: &AtomicBool,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let leaves = operands.words();
        let text = |leaf| operands.string_at(leaf).to_string();
        match service {
            "begin" => {
                self.arguments = Arguments::new(text(0));
                self.texts = Vec::new();
            }
            "item" => self.texts.push(text(0)),
            "hold" => self.held.push((operands.object_at(0).into(), leaves[1])),
            "call" => return self.call(leaves[0], interrupt, sink),
            _ => {
                let value = match service {
                    "none" => Value::None,
                    "number" => Value::Number(f64::from_bits(leaves[1])),
                    "text" => Value::Text(text(1)),
                    "texts" => Value::Texts(std::mem::take(&mut self.texts)),
                    "handle" => Value::Handle(leaves[1]),
                    "array" => Value::Array(array(operands)),
                    _ => return Err(Diagnostic::new(ErrorKind::InternalError, format!("no service plot.{service}"))),
                };
                self.arguments.push(text(0), value);
            }
        }
        Ok(Vec::new())
    }

    pub fn end_cell(&mut self, interrupt: &AtomicBool, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let draw = || if self.is_inline { self.pyplot.show(interrupt) } else { Ok(Vec::new()) };
        let pictures = catch_panic(draw)?;
        self.free_unreachable();
        pictures.map(|pictures| show(pictures, sink)).map_err(|error| diagnostic(error, interrupt))
    }

    pub fn forget(&mut self) {
        self.pyplot.clear();
        self.held.clear();
    }

    /// Makes the assembled call. Returns two words, which the prelude reads as `int`s or `float`s.
    fn call(&mut self, receiver: Handle, interrupt: &AtomicBool, sink: Sink<'_>) -> Result<Vec<u64>, Diagnostic> {
        self.free_unreachable();
        let answer = self.pyplot.call(receiver, std::mem::take(&mut self.arguments), interrupt);
        match answer.map_err(|error| diagnostic(error, interrupt))? {
            CallResult::Handles(first, count) => return Ok(vec![first, count as u64]),
            CallResult::Limits(limits) => return Ok(limits.map(f64::to_bits).into()),
            CallResult::Show(pictures) => show(pictures, sink),
            CallResult::Save(path, picture) => replace_file(&path, |file| file.write_all(&picture.png))?,
            CallResult::Nothing => {}
        }
        Ok(vec![0; 2])
    }

    fn free_unreachable(&mut self) {
        self.held.retain(|(object, _)| object.as_object().count() > 1);
        self.pyplot.retain_reachable(&self.held.iter().map(|&(_, handle)| handle).collect::<Vec<_>>());
    }
}

/// Reads an array argument. The operands are its name, a `buffer[float]`, whether its elements were integers, and its
/// shape.
fn array(operands: &TypedValue<'_>) -> Array {
    let buffer = operands.object_at(1);
    assert!(buffer.length() == 0 || buffer.width() == size_of::<f64>());
    // SAFETY: the buffer has that many elements of that size, and any bits are a float.
    let elements = unsafe { std::slice::from_raw_parts(buffer.data().cast::<f64>(), buffer.length()) }.into();
    let shape = operands.words()[3..].iter().map(|&length| length as usize).collect();
    Array { shape, elements, is_integer: operands.words()[2] != 0 }
}

fn show(pictures: Vec<jitpad_plot::Picture>, sink: Sink<'_>) {
    for picture in pictures {
        sink(Output::Picture(Picture { png: picture.png, size: picture.size }));
    }
}

fn diagnostic(error: Error, interrupt: &AtomicBool) -> Diagnostic {
    match error {
        Error::Type(message) => Diagnostic::new(ErrorKind::TypeError, message),
        Error::Value(message) => Diagnostic::new(ErrorKind::ValueError, message),
        Error::Unsupported(message) => Diagnostic::new(ErrorKind::UnsupportedError, message),
        Error::Interrupted => {
            interrupt.store(false, Ordering::Relaxed);
            Diagnostic::new(ErrorKind::KeyboardInterrupt, "")
        }
    }
}
