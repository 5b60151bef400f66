//! The block of device memory that every kernel gets: an error record, the globals that it reads, and its result.
//!
//! All launches on a device share one block, so that a launch needs no allocation or copy of its own.

use bytemuck::Zeroable;
use jitpad_abi::ErrorRecord;
use jitpad_device::{Device, DeviceMemory, HostMemory, Result, Stream};

pub const LOG_WORDS: usize = 1 << 17;
const RECORD_BYTES: usize = size_of::<ErrorRecord>();

pub struct KernelContext {
    memory: DeviceMemory,
    /// The buffer that kernels print to.
    log: DeviceMemory<u64>,
    /// A separate stream that reads the error record into `copy` without waiting for the others.
    reader: Stream,
    copy: HostMemory<u8>,
    /// Whether a kernel that can write the record has been launched since the device was last seen idle.
    pub may_be_dirty: bool,
}

impl KernelContext {
    pub fn new(device: &Device) -> Result<KernelContext> {
        let context = KernelContext {
            memory: device.allocate(4 * RECORD_BYTES)?,
            log: device.allocate(LOG_WORDS)?,
            reader: device.create_stream()?,
            copy: device.allocate_host(RECORD_BYTES)?,
            may_be_dirty: false,
        };
        context.clear_record().map(|()| context)
    }

    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    pub fn record(&mut self) -> Result<ErrorRecord> {
        self.reader.then_copy_to_host(&self.memory.slice(0, RECORD_BYTES)?, &mut self.copy).synchronize()?;
        Ok(bytemuck::pod_read_unaligned(self.copy.wait()?))
    }

    pub fn clear_record(&self) -> Result<()> {
        let blank = ErrorRecord { log: self.log.address(), log_capacity: LOG_WORDS as i64, ..ErrorRecord::zeroed() };
        self.memory.copy_from_host(0, bytemuck::bytes_of(&blank))
    }

    /// Copies `image` to the block, except for its first bytes, where the error record is. The device has to be idle.
    pub fn fill(&mut self, image: &[u8]) -> Result<()> {
        if image.len() > self.memory.len() {
            self.memory = self.memory.device().allocate(2 * image.len())?;
            self.clear_record()?;
        }
        self.memory.copy_from_host(RECORD_BYTES, &image[RECORD_BYTES..])
    }

    pub fn read(&self, offset: usize, bytes: usize) -> Result<Vec<u8>> {
        self.memory.slice(offset, bytes)?.to_vec()
    }

    /// Returns the words of the log that are in use.
    pub fn printed(&self, record: &ErrorRecord) -> Result<Vec<u64>> {
        self.log.slice(0, (record.log_used as usize).min(LOG_WORDS))?.to_vec()
    }
}
