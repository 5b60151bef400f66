//! Counts what each instruction would cost on a GPU.

use jitpad_device::{LineCounts, Profile};

use super::interpreter::Interpreter;
use crate::lanes::Lanes;
use crate::memory::{FIRST_GLOBAL_WINDOW, SHARED_WINDOW, split};
use crate::program::{Address, Op, OpClass, Pc, Program};

const SECTOR_BYTES: u64 = 32;
const BANK_COUNT: usize = 32;
const BANK_BYTES: u64 = 4;

pub fn by_line(kernel: &str, program: &Program, counts: &[LineCounts]) -> Profile {
    let mut profile = Profile { kernel: kernel.to_owned(), ..Profile::default() };
    for (pc, &counts) in counts.iter().enumerate().filter(|(_, counts)| **counts != LineCounts::default()) {
        // LLVM drops the line of a load that it sinks to its use, so charge such an access to the next op that has a
        // line.
        let reach = if counts.global_requests + counts.shared_requests > 0 { usize::MAX } else { 1 };
        let mut locations = program.origins[pc..].iter().take(reach).filter_map(|origin| origin.location);
        let line = locations.find(|location| location.line != 0).map_or((0, 0), |it| (it.file, it.line));
        *profile.lines.entry(line).or_default() += counts;
    }
    profile
}

impl Interpreter<'_> {
    /// Counts the op at `pc` just before `lanes` run it.
    pub fn count(&mut self, pc: Pc, lanes: Lanes) {
        let program = self.launch.program;
        let registers = &self.warp.registers;
        let is_counted = program.origins[pc as usize].is_counted;
        let branch =
            |diverges: bool| LineCounts { branches: 1, divergent_branches: diverges.into(), ..LineCounts::default() };
        let counts = match &program.code[pc as usize] {
            Op::Load(access) | Op::Store(access) => self.request(access.address, access.bytes() as u8, lanes),
            Op::Atomic(atomic) => self.request(atomic.address, atomic.bytes, lanes),
            // An uncounted branch implements a guard, which causes no divergence on a GPU.
            &Op::Branch { condition, .. } if is_counted => {
                branch(![Lanes::NONE, lanes].contains(&lanes.where_true(&registers[condition])))
            }
            Op::Switch { index, targets } => {
                let target = |lane: usize| targets.get(registers[*index][lane] as u32 as usize);
                branch(lanes.into_iter().any(|lane| target(lane) != target(lanes.first())))
            }
            _ => LineCounts::default(),
        };
        let flops = match program.origins[pc as usize].class {
            OpClass::Flops(each) if is_counted => u64::from(each) * u64::from(lanes.len()),
            _ => 0,
        };
        self.results.counts[pc as usize] += LineCounts { instructions: is_counted.into(), flops, ..counts };
    }

    fn request(&self, address: Address, size: u8, lanes: Lanes) -> LineCounts {
        let size = u64::from(size);
        let generic_address = self.generic_addresses(address);
        let global = lanes.filter(|lane| split(generic_address(lane)).0 >= FIRST_GLOBAL_WINDOW);
        let shared = lanes.filter(|lane| split(generic_address(lane)).0 == SHARED_WINDOW);
        let addresses = |lanes: Lanes| lanes.into_iter().map(&generic_address);

        // Shared memory serves 128 bytes per pass, so wide accesses run by half or quarter warps, which do not conflict
        // with each other.
        let phase_len = (BANK_COUNT as u64 * BANK_BYTES / size.max(BANK_BYTES)) as usize;
        let phases = (0..BANK_COUNT / phase_len).map(|phase| shared.filter(|lane| lane / phase_len == phase));
        LineCounts {
            global_bytes: u64::from(global.len()) * size,
            global_requests: (!global.is_empty()).into(),
            global_transactions: distinct(addresses(global).map(|address| address / SECTOR_BYTES)).len() as u64,
            ideal_global_transactions: (distinct(addresses(global)).len() as u64 * size).div_ceil(SECTOR_BYTES),
            shared_requests: (!shared.is_empty()).into(),
            bank_conflicts: phases.map(|phase| extra_passes(addresses(phase))).sum(),
            ..LineCounts::default()
        }
    }
}

/// Counts the extra passes due to bank conflicts. Aligned accesses of one size share all their banks or none, so
/// looking at the first word of each is enough.
fn extra_passes(addresses: impl Iterator<Item = u64>) -> u64 {
    let mut words_by_bank = [0u64; BANK_COUNT];
    for word in distinct(addresses.map(|address| address / BANK_BYTES)) {
        words_by_bank[word as usize % BANK_COUNT] += 1;
    }
    words_by_bank.into_iter().max().unwrap_or(0).saturating_sub(1)
}

fn distinct(values: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}
