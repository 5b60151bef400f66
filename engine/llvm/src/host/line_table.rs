//! Reads an object file's line table, for a profile.

use std::ops::Range;

use gimli::{DebugLine, DebugLineOffset, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use crate::{Error, Result};

/// The ranges of an object's code with the line of each, as offsets from the symbol `anchor`. Line 0 is code without one.
pub fn read(bytes: &[u8], anchor: &str) -> Result<Vec<(Range<isize>, u32)>> {
    let file = object::File::parse(bytes).map_err(Error::llvm)?;
    let (Some(section), Some(anchor)) = (file.section_by_name(".debug_line"), file.symbol_by_name(anchor)) else {
        return Ok(Vec::new());
    };
    // Each sequence starts at an address that is left to the linker. Those in another section are given none.
    const ELSEWHERE: u64 = 1 << 40;
    let mut table = section.data().map_err(Error::llvm)?.to_vec();
    for (offset, relocation) in section.relocations().filter(|(_, it)| it.size() == 64) {
        let RelocationTarget::Symbol(index) = relocation.target() else { continue };
        let symbol = file.symbol_by_index(index).map_err(Error::llvm)?;
        let start = if symbol.section() == anchor.section() { symbol.address() } else { ELSEWHERE };
        table[offset as usize..][..8].copy_from_slice(&start.wrapping_add_signed(relocation.addend()).to_le_bytes());
    }
    let program = DebugLine::new(&table, LittleEndian).program(DebugLineOffset(0), 8, None, None);
    let mut rows = program.map_err(Error::llvm)?.rows();
    let mut ranges = Vec::new();
    let mut open = None;
    while let Some((_, row)) = rows.next_row().map_err(Error::llvm)? {
        let offset = row.address() as isize - anchor.address() as isize;
        ranges.extend(open.map(|(start, line)| (start..offset, line)).filter(|(range, _)| !range.is_empty()));
        let line = row.line().map_or(0, |line| line.get() as u32);
        open = (!row.end_sequence() && row.address() < ELSEWHERE).then_some((offset, line));
    }
    Ok(ranges)
}
