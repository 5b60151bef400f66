//! Which specialisations still hold.
//!
//! Nothing tracks who depends on what. A specialisation lists what it assumed and whom it calls, and is checked when
//! it is next needed, so a change costs nothing until then and recompiles its dependents only.

use jitpad_ir::FunctionId;
use rustc_hash::FxHashSet;

use crate::syntax::CodeKind;
use crate::{Compiler, Key, Specialisation};

/// The epoch of a library function that assumed nothing, as most do.
const TIMELESS: u64 = u64::MAX;

impl Compiler {
    /// Checks a specialisation and all that it calls, retiring those that no longer hold.
    pub(crate) fn validate(&mut self, id: FunctionId) -> bool {
        let epoch = self.specialisations.epoch;
        let mut doubtful = self.reachable(id, |it| it.checked < epoch && it.typed.is_some());
        // Callees come first, so one sweep is enough but for recursion.
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, doubtful.len()) != doubtful.len() {
            doubtful.retain(|&id| {
                let holds = self.holds(id);
                if !holds {
                    self.retire(id);
                }
                holds
            });
        }
        for id in doubtful {
            self.specialisation_mut(id).checked = epoch;
        }
        self.specialisations.all.contains_key(&id)
    }

    fn holds(&mut self, id: FunctionId) -> bool {
        let facts = &self.specialisation(id).facts;
        let globals = facts.globals.clone();
        let values = facts.values.clone();
        facts.callees.iter().all(|callee| self.specialisations.all.contains_key(callee))
            && facts.vars.iter().all(|&(var, ty)| self.vars.value(var) == ty)
            && !facts.unviewed.iter().any(|kind| self.viewed.contains(kind))
            && globals.into_iter().all(|(global, ty)| self.possible_type(global) == ty)
            && values.into_iter().all(|(global, value)| self.constant_value(global) == Some(value))
    }

    pub(crate) fn note_if_timeless(&mut self, id: FunctionId) {
        let new = self.specialisation(id);
        let all = &self.specialisations.all;
        let facts = &new.facts;
        let assumes_nothing =
            facts.vars.is_empty() && facts.unviewed.is_empty() && facts.consulted.is_empty() && !facts.mentions_targets;
        let demands_nothing = facts.demands.is_empty() && facts.containers.is_empty();
        let is_timeless = |callee| all.get(callee).is_some_and(|callee| callee.checked == TIMELESS);
        if new.code.kind == CodeKind::Prelude
            && assumes_nothing
            && demands_nothing
            && facts.callees.iter().all(is_timeless)
        {
            self.specialisation_mut(id).checked = TIMELESS;
        }
    }

    pub(crate) fn is_timeless(&self, id: FunctionId) -> bool {
        self.specialisation(id).checked == TIMELESS
    }

    /// The specialisations that may assume or demand something, among those that `root` reaches.
    pub(crate) fn changeable_from(&self, root: FunctionId) -> Vec<FunctionId> {
        self.reachable(root, |it| it.checked != TIMELESS)
    }

    /// What `root` reaches through specialisations that satisfy `follow`, callees first.
    pub(crate) fn reachable(&self, root: FunctionId, follow: impl Fn(&Specialisation) -> bool) -> Vec<FunctionId> {
        let callees_of =
            |id| self.specialisations.all.get(&id).filter(|it| follow(it)).map(|it| (id, it.facts.callees.iter()));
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

    /// Whether a call had an empty container whose element type has been settled since, so that none like it can follow.
    pub fn is_superseded(&self, key: &Key) -> bool {
        key.types().any(|ty| self.vars.resolve(ty) != ty)
    }

    pub fn retire(&mut self, id: FunctionId) {
        if let Some(old) = self.specialisations.all.remove(&id) {
            if old.part.is_none() {
                self.specialisations.by_key.remove(&old.key);
            }
            self.specialisations.retirements += u64::from(old.lowered.is_some());
            self.specialisations.retired.extend(old.lowered.map(|_| id));
            for part in old.parts {
                self.retire(part);
            }
        }
    }

    /// Their callers are retired in turn, when next needed.
    pub fn retire_if(&mut self, is_outdated: impl Fn(&Specialisation) -> bool) {
        let outdated: Vec<FunctionId> = self.specialisations().filter(|it| is_outdated(it)).map(|it| it.id).collect();
        if outdated.iter().any(|&id| self.is_timeless(id)) {
            // Their callers in the library have to be checked after all.
            for it in self.specialisations.all.values_mut() {
                it.checked = 0;
            }
        }
        for id in outdated {
            self.retire(id);
        }
        self.specialisations.epoch += 1;
    }

    /// Changes whenever code that has been lowered goes out of date.
    pub fn generation(&self) -> u64 {
        self.specialisations.retirements
    }

    /// Those that were retired since the last call and may have machine code, which can now be freed.
    pub fn take_retired(&mut self) -> Vec<FunctionId> {
        std::mem::take(&mut self.specialisations.retired)
    }
}
