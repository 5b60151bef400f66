//! Each target's pipelines, and which of them a function gets.

use jitpad_frontend::Code;
use jitpad_ir::{CodeKind, Name};
use jitpad_pass::{PassRegistry, Pipeline};
use jitpad_targets::Targets;
use rustc_hash::FxHashMap;

/// The index of a pipeline in [`Pipelines`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PipelineId(usize);

/// The prelude always has the default pipeline, so that no edit can break the library.
const DEFAULT: PipelineId = PipelineId(0);

/// The registered passes, and every pipeline that has been set for a target.
pub(crate) struct Pipelines<C> {
    pub registry: PassRegistry<C>,
    all: Vec<Pipeline<C>>,
    /// The pipelines of the targets that do not inherit theirs, in the order that they are tried.
    own: FxHashMap<Name, Vec<PipelineId>>,
    /// How many pipelines have failed for each function in the current compilation.
    failures: FxHashMap<Name, usize>,
    /// Whether the last failure left a pipeline to try.
    can_retry: bool,
}

impl<C> Pipelines<C> {
    pub fn new(registry: PassRegistry<C>, default: Pipeline<C>) -> Self {
        Pipelines {
            registry,
            all: vec![default],
            own: FxHashMap::default(),
            failures: FxHashMap::default(),
            can_retry: false,
        }
    }

    pub fn get(&self, id: PipelineId) -> &Pipeline<C> {
        &self.all[id.0]
    }

    /// A target's own pipelines, or else its nearest ancestor's. There is at least one.
    pub fn of_target(&self, targets: &Targets, target: Name) -> &[PipelineId] {
        targets.lineage(target).find_map(|name| self.own.get(&name)).map_or(&[DEFAULT], Vec::as_slice)
    }

    /// The targets that do not inherit their pipelines, each with its own.
    pub fn own(&self) -> impl Iterator<Item = (Name, Vec<Pipeline<C>>)> {
        self.own.iter().map(|(&target, ids)| (target, ids.iter().map(|&id| self.get(id).clone()).collect()))
    }

    /// With no pipelines, the target inherits again. Returns those that were its own.
    pub fn set(&mut self, target: Name, pipelines: Vec<Pipeline<C>>) -> Vec<Pipeline<C>> {
        let ids: Vec<PipelineId> = pipelines.into_iter().map(|pipeline| self.intern(pipeline)).collect();
        let replaced = if ids.is_empty() { self.own.remove(&target) } else { self.own.insert(target, ids) };
        replaced.into_iter().flatten().map(|id| self.get(id).clone()).collect()
    }

    fn intern(&mut self, pipeline: Pipeline<C>) -> PipelineId {
        PipelineId(self.all.iter().position(|known| known.is(&pipeline)).unwrap_or_else(|| {
            self.all.push(pipeline);
            self.all.len() - 1
        }))
    }

    /// The first pipeline that has not failed for this code in the current compilation, or else the last.
    pub fn choose(&self, targets: &Targets, code: &Code, target: Name) -> PipelineId {
        let candidates = match code.kind {
            CodeKind::Prelude => return DEFAULT,
            CodeKind::Statement => self.of_target(targets, "cpu".into()),
            CodeKind::User => self.of_target(targets, target),
        };
        let failed = self.failures.get(&code.name).copied().unwrap_or(0);
        candidates[failed.min(candidates.len() - 1)]
    }

    pub fn begin_compilation(&mut self) {
        self.failures.clear();
        self.can_retry = false;
    }

    /// Records that a pipeline failed. Only the first report counts, since the error then propagates through the
    /// callers' pipelines, which are not at fault.
    pub fn note_failure(&mut self, targets: &Targets, code: &Code, target: Name, failed: PipelineId) {
        if !self.can_retry {
            *self.failures.entry(code.name).or_default() += 1;
            self.can_retry = self.choose(targets, code, target) != failed;
        }
    }

    /// Whether a compilation that has failed is worth repeating, since another pipeline would be chosen.
    pub fn take_retry(&mut self) -> bool {
        std::mem::take(&mut self.can_retry)
    }
}
