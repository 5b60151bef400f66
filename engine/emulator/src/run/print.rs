//! Implements `vprintf`. As with a GPU, the host's C library formats each number.

use std::ffi::CString;

use super::interpreter::Interpreter;
use super::launch::Outcome;
use crate::lanes::{Lanes, Register};
use crate::program::Pc;

/// The limit on widths and precisions.
const MAX_FIELD: usize = 4096;

impl Interpreter<'_> {
    pub fn print(&mut self, result: Register, format: Register, arguments: Register, pc: Pc, lanes: Lanes) -> Outcome {
        for lane in lanes {
            let next_argument = self.warp.registers[arguments][lane];
            let mut printer = Printer { interpreter: self, pc, lane, next_argument, argument_count: 0 };
            let text = printer.format(self.warp.registers[format][lane])?;
            self.warp.registers[result][lane] = printer.argument_count;
            self.results.printed.push((self.block.index, String::from_utf8_lossy(&text).into_owned()));
        }
        Ok(())
    }
}

struct Printer<'a> {
    interpreter: &'a Interpreter<'a>,
    pc: Pc,
    lane: usize,
    next_argument: u64,
    argument_count: u64,
}

impl Printer<'_> {
    fn format(&mut self, address: u64) -> Outcome<Vec<u8>> {
        let format = self.string(address, usize::MAX)?;
        let mut rest = &format[..];
        let mut text = Vec::new();
        while let Some(&byte) = rest.split_off_first() {
            match byte {
                b'%' => text.extend(self.conversion(&mut rest)?),
                _ => text.push(byte),
            }
        }
        Ok(text)
    }

    /// Formats the conversion that follows a `%`. An unknown conversion is printed literally.
    fn conversion(&mut self, rest: &mut &[u8]) -> Outcome<Vec<u8>> {
        let start = *rest;
        let mut flags = String::from_utf8_lossy(take_while(rest, b"-+ #0")).into_owned();
        let width = self.number(rest)?;
        flags.extend((width < 0).then_some('-'));
        let width = (width.unsigned_abs() as usize).min(MAX_FIELD);
        let precision = if take_while(rest, b".").is_empty() { -1 } else { self.number(rest)? };
        let precision = usize::try_from(precision).ok();
        let (size, length) = match take_while(rest, b"hlzjt") {
            b"" => (4, ""),
            b"h" => (4, "h"),
            b"hh" => (4, "hh"),
            _ => (8, "ll"),
        };
        let spec = |ending: &str| {
            let width = if width == 0 { String::new() } else { width.to_string() };
            let precision = precision.map_or(String::new(), |precision| format!(".{}", precision.min(MAX_FIELD)));
            CString::new(format!("%{flags}{width}{precision}{ending}")).unwrap_or_default()
        };
        let pad = |text: Vec<u8>| {
            let padding = vec![b' '; width.saturating_sub(text.len())];
            if flags.contains('-') { [text, padding].concat() } else { [padding, text].concat() }
        };
        macro_rules! c_format {
            ($ending:expr, $value:expr) => {{
                let spec = spec($ending);
                let value = $value;
                let mut buffer = vec![0u8; 2 * MAX_FIELD];
                // SAFETY: The format is one conversion, built here to match the value, and the size is the buffer's.
                let len = unsafe { libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), spec.as_ptr(), value) };
                buffer.truncate(len.max(0) as usize);
                buffer
            }};
        }
        Ok(match rest.split_off_first().map(|&byte| char::from(byte)) {
            Some('%') => b"%".to_vec(),
            Some('c') => pad(vec![self.argument(4)? as u8]),
            Some('s') => {
                pad(self.argument(8).and_then(|address| self.string(address, precision.unwrap_or(usize::MAX)))?)
            }
            Some('p') => pad(format!("{:#x}", self.argument(8)?).into_bytes()),
            Some(kind @ ('d' | 'i' | 'u' | 'o' | 'x' | 'X')) => match size {
                4 => c_format!(&format!("{length}{kind}"), self.argument(4)? as libc::c_int),
                _ => c_format!(&format!("{length}{kind}"), self.argument(8)? as libc::c_longlong),
            },
            Some(kind @ ('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A')) => {
                c_format!(&kind.to_string(), f64::from_bits(self.argument(8)?))
            }
            _ => [b"%", &start[..start.len() - rest.len()]].concat(),
        })
    }

    /// Parses a width or a precision: digits, or `*` for the next argument.
    fn number(&mut self, rest: &mut &[u8]) -> Outcome<i32> {
        if !take_while(rest, b"*").is_empty() {
            return Ok(self.argument(4)? as i32);
        }
        let digits = take_while(rest, b"0123456789");
        Ok(digits.iter().fold(0, |number: i32, digit| number.saturating_mul(10).saturating_add((digit - b'0').into())))
    }

    fn argument(&mut self, size: u64) -> Outcome<u64> {
        let address = self.next_argument.wrapping_add(size - 1) & !(size - 1);
        self.next_argument = address.wrapping_add(size);
        self.argument_count += 1;
        self.interpreter.peek(address, size as usize, self.pc, self.lane)
    }

    fn string(&self, address: u64, max_len: usize) -> Outcome<Vec<u8>> {
        let byte = |index| {
            self.interpreter.peek(address.wrapping_add(index as u64), 1, self.pc, self.lane).map(|byte| byte as u8)
        };
        (0..max_len).map(byte).take_while(|byte| *byte != Ok(0)).collect()
    }
}

fn take_while<'a>(text: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| allowed.contains(byte)).count());
    *text = rest;
    taken
}
