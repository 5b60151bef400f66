//! How many of a kernel's warps a multiprocessor can hold, by the rules of NVIDIA's occupancy calculator.

use crate::ComputeCapability;

const WARP_SIZE: u32 = 32;
/// A multiprocessor has four parts with so many registers each, and a warp takes a multiple of 256 from one of them.
const REGISTERS_PER_PART: u32 = 16 << 10;

/// The limits of one multiprocessor.
#[derive(Clone, Copy)]
pub struct Multiprocessor {
    pub capability: ComputeCapability,
    warps: u32,
    blocks: u32,
    shared_kib: u32,
}

pub struct Occupancy {
    pub percent: u32,
    /// The resource that keeps another block out, unless the multiprocessor is full.
    pub limit: Option<&'static str>,
}

impl Multiprocessor {
    pub const ALL: [Multiprocessor; 6] = [
        Self::new(7, 5, 32, 16, 64),
        Self::new(8, 0, 64, 32, 164),
        Self::new(8, 6, 48, 16, 100),
        Self::new(8, 9, 48, 24, 100),
        Self::new(9, 0, 64, 32, 228),
        Self::new(10, 0, 64, 32, 228),
    ];

    const fn new(major: u32, minor: u32, warps: u32, blocks: u32, shared_kib: u32) -> Self {
        Self { capability: ComputeCapability::new(major, minor), warps, blocks, shared_kib }
    }

    /// The occupancy for blocks of `threads` threads that have `registers` each, and `shared_bytes` together.
    pub fn occupancy(self, threads: u32, registers: u32, shared_bytes: u32) -> Occupancy {
        let warps = threads.div_ceil(WARP_SIZE).max(1);
        let by_registers = 4 * (REGISTERS_PER_PART / (registers.max(1) * WARP_SIZE).next_multiple_of(256)) / warps;
        // Since compute capability 8.0, the driver keeps 1 KiB for each block.
        let (reserved, unit) = if self.capability.major >= 8 { (1 << 10, 128) } else { (0, 256) };
        let by_shared = (self.shared_kib << 10).checked_div((shared_bytes + reserved).next_multiple_of(unit));
        let limits = [
            (self.warps / warps, "the size of a block"),
            (self.blocks, "the number of blocks"),
            (by_registers, "registers"),
            (by_shared.unwrap_or(u32::MAX), "shared memory"),
        ];
        let (blocks, limit) = limits.into_iter().min_by_key(|&(blocks, _)| blocks).expect("there are four");
        Occupancy { percent: 100 * blocks * warps / self.warps, limit: (blocks * warps < self.warps).then_some(limit) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcest_resource_limits_the_warps() {
        let of = |threads, registers, shared_bytes| {
            let Occupancy { percent, limit } = Multiprocessor::ALL[1].occupancy(threads, registers, shared_bytes);
            (percent, limit)
        };
        assert_eq!(of(256, 32, 0), (100, None));
        assert_eq!(of(256, 64, 0), (50, Some("registers")));
        assert_eq!(of(32, 32, 0), (50, Some("the number of blocks")));
        assert_eq!(of(256, 32, 48 << 10), (37, Some("shared memory")));
        assert_eq!(of(768, 32, 0), (75, Some("the size of a block")));
    }
}
