//! Raises `MemoryError` a little before memory runs out.
//!
//! Rust and LLVM abort when an allocation fails, and Linux kills a process that touches more memory than there is. So
//! objects and the routines' larger buffers have to leave a reserve.

use std::cell::Cell;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::Result;

/// The memory that has to stay free, which is enough to report the error and to compile the next cells.
const RESERVE: usize = 96 << 20;
/// The bytes that a thread may allocate between two checks of the system's free memory.
const ALLOWANCE: usize = 16 << 20;
/// The allowance after a refusal, which lets the user still print.
const ALLOWANCE_AFTER_REFUSAL: usize = 256 << 10;

thread_local! {
    static ALLOWED: Cell<usize> = const { Cell::new(ALLOWANCE) };
}

/// Fails if allocating this many bytes would leave too little memory. Call it before the allocation.
#[inline]
pub fn require(bytes: usize) -> Result<()> {
    match ALLOWED.get().checked_sub(bytes) {
        Some(left) => {
            ALLOWED.set(left);
            Ok(())
        }
        None => check_system(bytes),
    }
}

/// Does what [`require`] does, for `count` values of type `T`.
pub(crate) fn require_for<T>(count: usize) -> Result<()> {
    require(count.saturating_mul(size_of::<T>()))
}

/// Appends an item, checking for memory first if the vector has to grow. Use it where the user's data decides the
/// length.
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        require_for::<T>(2 * items.len())?;
    }
    items.push(item);
    Ok(())
}

#[cold]
fn check_system(bytes: usize) -> Result<()> {
    let wanted = bytes.saturating_add(RESERVE);
    if has_room(wanted) || return_free_pages() && has_room(wanted) {
        ALLOWED.set(ALLOWANCE);
        return Ok(());
    }
    ALLOWED.set(if has_room(RESERVE / 2) { ALLOWANCE_AFTER_REFUSAL } else { 0 });
    refuse(bytes as f64)
}

#[cold]
pub(crate) fn refuse<T>(bytes: f64) -> Result<T> {
    let message = match bytes / f64::from(1 << 20) {
        ..1.0 => "out of memory".into(),
        mebibytes => format!("unable to allocate {mebibytes:.0} MiB"),
    };
    Err(Diagnostic::paraphrase(ErrorKind::MemoryError, message))
}

fn has_room(bytes: usize) -> bool {
    static SYSTEM: LazyLock<System> = LazyLock::new(|| System::under(Path::new("/")));
    // Reserving memory without touching it costs nothing, and detects the limits that `ulimit` sets.
    let can_allocate = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    SYSTEM.has_room(bytes as u64) && (can_map(bytes) || can_allocate())
}

/// Whether the address space has room. This is tried before the allocator, which would give up the blocks that it keeps
/// for reuse.
fn can_map(bytes: usize) -> bool {
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the mapping is new, and nothing else learns of it.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes, protection, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
}

/// Returns the C library's free pages to the system, which counts them as used. Returns whether there were any.
fn return_free_pages() -> bool {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` touches only free memory, under the allocator's locks.
    return unsafe { libc::malloc_trim(0) } != 0;
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    false
}

/// The files in which Linux reports how much memory is left. A missing file sets no limit.
struct System {
    machine: PathBuf,
    groups: Vec<Group>,
}

/// A control group with a limit, as containers and batch jobs have.
struct Group {
    limit: u64,
    usage: PathBuf,
}

impl System {
    fn under(root: &Path) -> System {
        let mut groups = Vec::new();
        for line in read_to_string(root.join("proc/self/cgroup")).unwrap_or_default().lines() {
            let (mount, path, limit, usage) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", path] => ("sys/fs/cgroup", path, "memory.max", "memory.current"),
                [_, "memory", path] => ("sys/fs/cgroup/memory", path, "memory.limit_in_bytes", "memory.usage_in_bytes"),
                _ => continue,
            };
            for ancestor in Path::new(path.trim_start_matches('/')).ancestors() {
                let folder = root.join(mount).join(ancestor);
                // Version 1 of cgroups writes a huge number for no limit.
                let limit = number(&folder.join(limit)).filter(|&limit| limit < 1 << 60);
                groups.extend(limit.map(|limit| Group { limit, usage: folder.join(usage) }));
            }
        }
        System { machine: root.join("proc/meminfo"), groups }
    }

    fn has_room(&self, bytes: u64) -> bool {
        let kibibytes = sum_of(&self.machine, ["MemAvailable:", "SwapFree:"]);
        kibibytes.is_none_or(|free| free >= bytes >> 10) && self.groups.iter().all(|group| group.has_room(bytes))
    }
}

impl Group {
    fn has_room(&self, bytes: u64) -> bool {
        let excess = number(&self.usage).unwrap_or(0).saturating_add(bytes).saturating_sub(self.limit);
        // The usage includes cached files, which the kernel would evict to make room.
        let statistics = self.usage.with_file_name("memory.stat");
        let cached = || {
            sum_of(&statistics, ["total_active_file ", "total_inactive_file "])
                .or_else(|| sum_of(&statistics, ["active_file ", "inactive_file "]))
        };
        excess == 0 || cached().is_none_or(|cached| cached >= excess)
    }
}

fn number(file: &Path) -> Option<u64> {
    read_to_string(file).ok()?.trim().parse().ok()
}

/// Sums the numbers on the lines of a file that start with these labels.
fn sum_of(file: &Path, labels: [&str; 2]) -> Option<u64> {
    let text = read_to_string(file).ok()?;
    let after = |label| text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next();
    labels.into_iter().map(|label| after(label)?.parse::<u64>().ok()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that exactly this many bytes are left on a system with these files.
    #[track_caller]
    fn assert_room(files: &[(&str, &str)], bytes: u64) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
        }
        let system = System::under(root.path());
        assert!(system.has_room(bytes) && !system.has_room(bytes + 1024));
    }

    #[test]
    fn the_machine_has_its_available_memory_and_its_swap() {
        assert_room(&[("proc/meminfo", "MemFree: 1 kB\nMemAvailable:   5 kB\nSwapFree:  2 kB\n")], 7 << 10);
    }

    #[test]
    fn an_outer_group_limits_an_inner_one_and_cached_files_give_way() {
        let files = [
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "9000\n"),
            ("sys/fs/cgroup/job/memory.current", "8000\n"),
            ("sys/fs/cgroup/job/memory.stat", "anon 3000\ninactive_file 3000\nactive_file 2000\n"),
        ];
        assert_room(&files, 6000);
    }

    #[test]
    fn a_container_sees_its_group_of_the_first_version_at_the_root() {
        let files = [
            ("proc/self/cgroup", "5:pids:/\n4:memory:/docker/abc\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "active_file 0\ntotal_inactive_file 0\ntotal_active_file 2000\n"),
        ];
        assert_room(&files, 3000);
    }
}
