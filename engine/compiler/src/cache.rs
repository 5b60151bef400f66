//! The table of all specialisations, and their invalidation.
//!
//! Nothing tracks who depends on a function. Each specialisation lists its callees, and ids are never reused, so a
//! caller finds out that a callee is gone when it is next needed. A change thus costs nothing until then.

use std::ops::{Index, IndexMut};

use jitpad_ir::{CodeKind, FunctionId, Key};
use jitpad_opt::{Callees, FunctionInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::specialisation::{PERMANENT, Specialisation};

/// Owns every [`Specialisation`], and finds them by id or by key.
#[derive(Default)]
pub struct SpecialisationCache {
    all: FxHashMap<FunctionId, Box<Specialisation>>,
    by_key: FxHashMap<Key, FunctionId>,
    next_id: u32,
    /// Advances whenever something that specialisations depend on may have changed.
    epoch: u64,
    fresh: Vec<FunctionId>,
    invalidated: Vec<FunctionId>,
    generation: u64,
}

impl SpecialisationCache {
    pub fn get(&self, id: FunctionId) -> Option<&Specialisation> {
        self.all.get(&id).map(|boxed| &**boxed)
    }

    pub fn contains(&self, id: FunctionId) -> bool {
        self.all.contains_key(&id)
    }

    /// All specialisations, in no particular order. Some may be stale, since each is validated only when it is needed.
    pub fn iter(&self) -> impl Iterator<Item = &Specialisation> {
        self.all.values().map(|boxed| &**boxed)
    }

    /// The specialisations that were made since the last call and still exist, oldest first.
    pub fn take_fresh(&mut self) -> Vec<FunctionId> {
        let mut fresh = std::mem::take(&mut self.fresh);
        fresh.retain(|&id| self.contains(id));
        fresh
    }

    /// The specialisations that were invalidated since the last call. Their machine code can now be freed.
    pub fn take_invalidated(&mut self) -> Vec<FunctionId> {
        std::mem::take(&mut self.invalidated)
    }

    /// A number that changes whenever code that may have been linked is invalidated.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Removes the specialisations that satisfy `is_outdated`. Their callers are invalidated when they are next needed.
    pub fn invalidate_if(&mut self, is_outdated: impl Fn(&Specialisation) -> bool) {
        let outdated: Vec<FunctionId> = self.iter().filter(|old| is_outdated(old)).map(|old| old.id).collect();
        if outdated.iter().any(|&id| self[id].is_permanent()) {
            // Permanent callers are normally never validated, but now they have to be.
            for specialisation in self.all.values_mut() {
                specialisation.checked = 0;
            }
        }
        for id in outdated {
            self.invalidate(id);
        }
        self.advance_epoch();
    }

    /// Removes a specialisation and the functions that were outlined from it.
    pub(crate) fn invalidate(&mut self, id: FunctionId) {
        let Some(old) = self.all.remove(&id) else { return };
        if old.outlined.is_none() {
            self.by_key.remove(&old.key);
        }
        // A function that was never lowered may have been inlined into one that was.
        self.generation += u64::from(old.is_optimised);
        if old.lowered.is_some() {
            self.invalidated.push(id);
        }
        for part in old.parts {
            self.invalidate(part);
        }
    }

    pub(crate) fn invalidate_all(&mut self) {
        self.invalidated.extend(self.all.drain().map(|(id, _)| id));
        self.by_key.clear();
        self.generation += 1;
    }

    pub(crate) fn find(&self, key: &Key) -> Option<FunctionId> {
        self.by_key.get(key).copied()
    }

    /// The id that the next specialisation must have.
    pub(crate) fn next_id(&self) -> FunctionId {
        FunctionId::from_u32(self.next_id)
    }

    /// Adds a specialisation. An outlined function is not indexed by its key, which only says how to compile it.
    pub(crate) fn insert(&mut self, new: Specialisation) -> FunctionId {
        let id = new.id;
        assert_eq!(id, self.next_id());
        self.next_id += 1;
        if new.outlined.is_none() {
            self.by_key.insert(new.key.clone(), id);
        }
        self.fresh.push(id);
        self.all.insert(id, new.into());
        id
    }

    pub(crate) fn fresh(&self) -> &[FunctionId] {
        &self.fresh
    }

    /// Leaves a specialisation out of what [`SpecialisationCache::take_fresh`] reports.
    pub(crate) fn hide(&mut self, id: FunctionId) {
        self.fresh.retain(|&fresh| fresh != id);
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Forces every specialisation but the permanent ones to be validated when it is next needed.
    pub(crate) fn advance_epoch(&mut self) {
        self.epoch += 1;
    }

    /// Exempts a library function from validation, if nothing that it or its callees depend on can change.
    pub(crate) fn mark_if_permanent(&mut self, id: FunctionId) {
        let Specialisation { code, dependencies, findings, .. } = &self[id];
        let is_permanent = code.kind == CodeKind::Prelude
            && dependencies.are_fixed()
            && findings.assigned_globals.is_empty()
            && findings.constraints.is_empty()
            && findings.containers.is_empty()
            && dependencies.callees.iter().all(|&callee| self.get(callee).is_some_and(Specialisation::is_permanent));
        if is_permanent {
            self[id].checked = PERMANENT;
        }
    }

    /// The functions that `root` reaches, without the permanent ones, which have no dependencies or constraints.
    pub(crate) fn changeable_from(&self, root: FunctionId) -> impl Iterator<Item = &Specialisation> {
        self.reachable(root, |function| !function.is_permanent()).into_iter().map(|id| &self[id])
    }

    /// The functions that `root` reaches through specialisations that satisfy `follow`, callees first.
    pub(crate) fn reachable(&self, root: FunctionId, follow: impl Fn(&Specialisation) -> bool) -> Vec<FunctionId> {
        let callees_of = |id| {
            self.get(id).filter(|function| follow(function)).map(|function| (id, function.dependencies.callees.iter()))
        };
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        let mut stack = Vec::from_iter(callees_of(root));
        while let Some((id, callees)) = stack.last_mut() {
            match callees.next() {
                Some(&callee) => {
                    stack.extend((callee != root && seen.insert(callee)).then(|| callees_of(callee)).flatten())
                }
                None => {
                    order.push(*id);
                    stack.pop();
                }
            }
        }
        order
    }
}

/// Panics if the specialisation has been invalidated.
impl Index<FunctionId> for SpecialisationCache {
    type Output = Specialisation;

    fn index(&self, id: FunctionId) -> &Specialisation {
        self.get(id).expect("the specialisation is live")
    }
}

impl IndexMut<FunctionId> for SpecialisationCache {
    fn index_mut(&mut self, id: FunctionId) -> &mut Specialisation {
        self.all.get_mut(&id).expect("the specialisation is live")
    }
}

impl Callees for SpecialisationCache {
    fn lookup(&self, id: FunctionId) -> Option<FunctionInfo<'_>> {
        self.get(id).map(Specialisation::info)
    }
}
