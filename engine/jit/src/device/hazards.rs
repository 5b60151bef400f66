//! The sanitizer's view of streams. The emulator runs all work in order, so this keeps vector clocks to find the work
//! that a GPU could have run at the same time.

use std::cell::RefCell;
use std::collections::VecDeque;

use jitpad_device::{AccessKind, DeviceMemory, Location, Touch};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

/// The most launches and copies that are compared with a new one.
const MAX_PENDING: usize = 1024;

/// For each stream, the time of its latest work that is known to have finished.
#[derive(Clone, Default)]
pub struct VectorClock(FxHashMap<u64, u64>);

impl VectorClock {
    fn join(&mut self, other: &VectorClock) {
        for (&stream, &time) in &other.0 {
            let known = self.0.entry(stream).or_default();
            *known = time.max(*known);
        }
    }

    fn follows(&self, moment: Moment) -> bool {
        self.0.get(&moment.stream).is_some_and(|&time| time >= moment.time)
    }
}

/// A point in a stream's work.
#[derive(Clone, Copy)]
pub struct Moment {
    stream: u64,
    time: u64,
}

/// A stream's number, which is zero for the default stream, and what its next work follows.
#[derive(Default)]
pub struct StreamClock {
    number: u64,
    clock: RefCell<VectorClock>,
}

impl StreamClock {
    pub fn is_default(&self) -> bool {
        self.number == 0
    }
}

/// A launch or a copy that the host has not waited for.
struct Work {
    moment: Moment,
    name: String,
    reads: RangeMap<u64, Option<Location>>,
    changes: RangeMap<u64, (AccessKind, Option<Location>)>,
    /// Keeps the addresses from being reused.
    _memory: Vec<DeviceMemory>,
}

/// One of two accesses that nothing orders.
pub struct Party {
    /// The kernel's name, or a description of the copy.
    pub name: String,
    pub kind: AccessKind,
    pub location: Option<Location>,
}

pub struct Hazard {
    pub address: u64,
    /// The later access, and then the earlier one.
    pub parties: [Party; 2],
}

#[derive(Default)]
pub struct Hazards {
    now: u64,
    streams: u64,
    /// The work that the host has waited for.
    host: VectorClock,
    /// What the default stream's latest work follows. All later work follows that.
    default: VectorClock,
    /// All the work so far.
    all: VectorClock,
    pending: VecDeque<Work>,
}

impl Hazards {
    pub fn new_stream(&mut self) -> StreamClock {
        self.streams += 1;
        StreamClock { number: self.streams, ..StreamClock::default() }
    }

    /// What an event that is recorded on a stream now follows.
    pub fn record(&mut self, stream: &StreamClock) -> VectorClock {
        self.advance(stream);
        stream.clock.borrow().clone()
    }

    pub fn stream_waits(&mut self, stream: &StreamClock, event: &VectorClock) {
        stream.clock.borrow_mut().join(event);
    }

    pub fn host_waits(&mut self, event: &VectorClock) {
        self.host.join(event);
        self.pending.retain(|work| !self.host.follows(work.moment));
    }

    pub fn host_waits_for_all(&mut self) {
        self.host_waits(&self.all.clone());
    }

    pub fn has_finished(&self, moment: Moment) -> bool {
        self.host.follows(moment)
    }

    /// Adds a point to a stream's work.
    pub fn advance(&mut self, stream: &StreamClock) -> Moment {
        self.now += 1;
        let mut clock = stream.clock.borrow_mut();
        clock.0.insert(stream.number, self.now);
        self.all.0.insert(stream.number, self.now);
        if stream.is_default() {
            clock.join(&self.all);
            self.default.clone_from(&clock);
            self.pending.clear();
        } else {
            clock.join(&self.default);
        }
        Moment { stream: stream.number, time: self.now }
    }

    /// Adds work that accesses `touches` of `memory`. Fails if other work may access the same bytes meanwhile.
    pub fn add(
        &mut self,
        stream: &StreamClock,
        name: &str,
        mut touches: Vec<Touch>,
        memory: Vec<DeviceMemory>,
    ) -> Result<Moment, Box<Hazard>> {
        let moment = self.advance(stream);
        if stream.is_default() {
            return Ok(moment);
        }
        touches.retain(|touch| memory.iter().any(|memory| memory.addresses().contains(&touch.addresses.start)));
        let clock = stream.clock.borrow();
        for earlier in self.pending.iter().filter(|earlier| !clock.follows(earlier.moment)) {
            if let Some(hazard) = touches.iter().find_map(|touch| earlier.conflict(touch, name)) {
                return Err(hazard.into());
            }
        }
        let mut work =
            Work { moment, name: name.into(), reads: RangeMap::new(), changes: RangeMap::new(), _memory: memory };
        for Touch { addresses, kind, location } in touches {
            match kind {
                AccessKind::Read => work.reads.insert(addresses, location),
                _ => work.changes.insert(addresses, (kind, location)),
            }
        }
        self.pending.retain(|earlier| earlier.moment.stream != moment.stream || !earlier.is_like(&work));
        self.pending.push_back(work);
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
        Ok(moment)
    }
}

impl Work {
    fn is_like(&self, other: &Work) -> bool {
        self.reads == other.reads && self.changes == other.changes
    }

    /// As within a kernel, only a pair with a plain write is a conflict.
    fn conflict(&self, touch: &Touch, name: &str) -> Option<Hazard> {
        let reads = self.reads.overlapping(&touch.addresses).map(|(bytes, &at)| (bytes, (AccessKind::Read, at)));
        let changes = self.changes.overlapping(&touch.addresses).map(|(bytes, &access)| (bytes, access));
        let (bytes, (kind, location)) =
            changes.chain(reads).find(|(_, (kind, _))| [*kind, touch.kind].contains(&AccessKind::Write))?;
        let later = Party { name: name.into(), kind: touch.kind, location: touch.location };
        let earlier = Party { name: self.name.clone(), kind, location };
        Some(Hazard { address: bytes.start.max(touch.addresses.start), parties: [later, earlier] })
    }
}
