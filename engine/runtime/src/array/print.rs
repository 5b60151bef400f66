//! Prints arrays as NumPy 2 does.

#[cfg(test)]
mod tests;

use jitpad_ir::ErrorKind;

use super::elements::{Dtype, Element};
use crate::binding::routines;
use crate::error::fail;
use crate::state::PrintOptions;
use crate::{Context, Result, Str};

routines! {
    safe [set_print_option, print_option]
    unsafe [array_to_str(context, data, kind, ndim, extents, as_repr)]
}

/// Sets the option that `np.set_printoptions` calls `name`.
fn set_print_option(context: &mut Context<'_>, name: Str<'_>, value: i64) -> Result<()> {
    let options = &mut context.state.print_options;
    let count = value.max(0) as usize;
    match &*name.to_str() {
        "precision" if value < 0 => return fail(ErrorKind::ValueError, "precision must be >= 0"),
        "precision" => options.precision = count,
        "threshold" => options.threshold = count,
        "edgeitems" if value > 0 => options.edge_items = count,
        "linewidth" => options.line_width = count,
        "suppress" => options.suppress = value != 0,
        _ => return fail(ErrorKind::UnsupportedError, format!("the print option {name}={value} is not supported")),
    }
    Ok(())
}

fn print_option(context: &mut Context<'_>, name: Str<'_>) -> Result<i64> {
    let options = &context.state.print_options;
    Ok(match &*name.to_str() {
        "precision" => options.precision,
        "threshold" => options.threshold,
        "edgeitems" => options.edge_items,
        "linewidth" => options.line_width,
        "suppress" => options.suppress.into(),
        _ => return fail(ErrorKind::UnsupportedError, format!("the print option {name} is not supported")),
    } as i64)
}

/// Formats an array. `kind` is a `Scalar`'s number, or 100 for `complex64` and 101 for `complex128`. `extents` holds
/// the shape, and then the strides in bytes.
///
/// # Safety
/// `extents` points to `2 * ndim` integers, which describe live elements of that kind at `data`.
unsafe fn array_to_str(
    context: &mut Context<'_>,
    data: *mut u8,
    kind: i64,
    ndim: i64,
    extents: *mut u8,
    as_repr: bool,
) -> Result<String> {
    let options = &context.state.print_options;
    let dtype = Dtype::from_kind(kind);
    let ndim = ndim as usize;
    // SAFETY: guaranteed by the caller.
    let extent = |index| unsafe { extents.cast::<i64>().add(index).read() };
    let shape: Vec<usize> = (0..ndim).map(|axis| extent(axis) as usize).collect();
    let size = shape.iter().fold(1usize, |size, &length| size.saturating_mul(length));
    let edge = (size > options.threshold).then_some(options.edge_items);

    let mut offsets = if size == 0 { Vec::new() } else { vec![0] };
    for (axis, &length) in shape.iter().enumerate() {
        /// An estimate of the memory for one element's offset, value and text.
        const BYTES_EACH: usize = 200;
        let stride = extent(ndim + axis);
        let count = edge.map_or(length, |edge| length.min(2 * edge));
        crate::memory::require(offsets.len().saturating_mul(count).saturating_mul(BYTES_EACH))?;
        let along = |base| shown(length, edge).flatten().map(move |at| base + at as i64 * stride);
        offsets = offsets.into_iter().flat_map(along).collect();
    }
    // SAFETY: the indices are within the shape.
    let elements: Vec<_> = offsets.iter().map(|&offset| unsafe { dtype.read(data.offset(offset as isize)) }).collect();
    if ndim == 0 && !as_repr {
        return Ok(dtype.scalar_text(elements[0]));
    }

    // Formatting an element takes as long as some hundreds of arithmetic operations.
    let options = options.clone();
    context.run_interruptibly(elements.len().saturating_mul(200), move || {
        Ok(array_text(dtype, &elements, &shape, &options, as_repr))
    })
}

fn array_text(dtype: Dtype, elements: &[Element], shape: &[usize], options: &PrintOptions, as_repr: bool) -> String {
    let ndim = shape.len();
    let size = shape.iter().fold(1usize, |size, &length| size.saturating_mul(length));
    let edge = (size > options.threshold).then_some(options.edge_items);
    let (prefix, separator) = if as_repr { (PREFIX, ", ") } else { ("", " ") };
    let words = dtype.words(elements, ndim, options).into_iter();
    let mut writer = Writer { text: prefix.into(), line_start: 0, words, separator, edge };
    match size {
        0 => writer.text += "[]",
        _ => writer.block(shape, prefix.len() + 1, options.line_width.saturating_sub(as_repr.into())),
    }
    if as_repr {
        let shape = (edge.is_some() || size == 0 && ndim > 1).then(|| format!("shape={}", tuple(shape)));
        let dtype = (size == 0 || !dtype.is_implied()).then(|| format!("dtype={}", dtype.name()));
        writer.close(&[shape, dtype].into_iter().flatten().collect::<Vec<_>>().join(", "), options.line_width);
    }
    writer.text
}

const PREFIX: &str = "array(";

/// The indices that are printed along an axis, with `None` for the ellipsis.
fn shown(length: usize, edge: Option<usize>) -> impl Iterator<Item = Option<usize>> {
    let (head, tail) = edge.filter(|&edge| 2 * edge < length).map_or((length, length), |edge| (edge, length - edge));
    (0..head).map(Some).chain((head < tail).then_some(None)).chain((tail..length).map(Some))
}

fn tuple(shape: &[usize]) -> String {
    let items: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", items.join(", "), if shape.len() == 1 { "," } else { "" })
}

struct Writer {
    text: String,
    line_start: usize,
    words: std::vec::IntoIter<String>,
    separator: &'static str,
    edge: Option<usize>,
}

impl Writer {
    fn column(&self) -> usize {
        self.text.len() - self.line_start
    }

    fn break_line(&mut self, breaks: usize, indent: usize) {
        self.text.truncate(self.text.trim_end().len());
        self.text += &"\n".repeat(breaks);
        self.line_start = self.text.len();
        self.text += &" ".repeat(indent);
    }

    /// Writes an array or a subarray in brackets. Each level of nesting keeps one column free for its closing bracket.
    fn block(&mut self, shape: &[usize], indent: usize, width: usize) {
        let Some((&length, inner)) = shape.split_first() else { return self.text.extend(self.words.next()) };
        self.text.push('[');
        for (position, index) in shown(length, self.edge).enumerate() {
            if position > 0 {
                self.text += self.separator;
                let next = index.and(self.words.as_slice().first()).map_or("...".len(), String::len);
                if !inner.is_empty() || self.column() + next >= width {
                    self.break_line(inner.len().max(1), indent);
                }
            }
            match index {
                Some(_) => self.block(inner, indent + 1, width.saturating_sub(1)),
                None => self.text += "...",
            }
        }
        self.text.push(']');
    }

    fn close(&mut self, keywords: &str, width: usize) {
        if !keywords.is_empty() {
            self.text += ", ";
            if self.column() + keywords.len() >= width {
                self.break_line(1, PREFIX.len());
            }
        }
        self.text.extend([keywords, ")"]);
    }
}
