//! The passes of each phase, as a list of steps that users can edit.
//!
//! LLVM writes a pipeline as nested text, such as `function(sroa,loop(indvars))`. Here it is flat, and each step lists
//! the adaptors around it, so that a pass of any level can follow any other.

use std::borrow::Cow;

use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;
use jitpad_pass::{BackendEdit, find_steps};
use jitpad_targets::{InnerStep, Optimiser};

use super::catalog::{self, Level, PASSES};
use crate::Error;
use crate::context::with_context;

/// One phase of the optimiser.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub phase: (&'static str, &'static str),
    /// What runs unless the phase has been edited.
    pub passes: &'static str,
    /// If `passes` names one of LLVM's pipelines, the passes in that, in parts to be joined.
    pub spelled_out: &'static [&'static str],
}

/// A backend's phases before any edit.
pub(crate) struct Plan {
    /// The phase before the first of `phases`, which passes can be added after.
    pub start: &'static str,
    pub phases: [Step; 3],
    /// Runs a task with a machine for the backend's target.
    pub with_machine: fn(MachineTask<'_>) -> crate::Result<()>,
}

type MachineTask<'a> = &'a dyn Fn(&TargetMachine) -> crate::Result<()>;

/// The passes of the phases that a user has edited.
#[derive(Default)]
pub(crate) struct Schedule {
    entries: Vec<Entry>,
    edited: Vec<&'static str>,
}

#[derive(Clone)]
struct Entry {
    phase: &'static str,
    /// The adaptors around the pass, outermost first.
    adaptors: Vec<&'static str>,
    /// The pass's name, and its parameters in angle brackets if it has any.
    text: Cow<'static, str>,
}

/// The passes that code generation relies on.
const ESSENTIAL: [&str; 2] = [catalog::ALWAYS_INLINE, "nvvm-reflect"];

fn name_of(text: &str) -> &str {
    text.split('<').next().unwrap_or_default()
}

fn level_of(adaptor: &str) -> Level {
    match name_of(adaptor) {
        "cgscc" | "devirt" => Level::CallGraph,
        "function" => Level::Function,
        _ => Level::Loop,
    }
}

impl Schedule {
    pub fn new(plan: &Plan, edits: &[BackendEdit]) -> Result<Schedule, String> {
        let mut schedule = Schedule::default();
        for step in &plan.phases {
            for text in if step.spelled_out.is_empty() { std::slice::from_ref(&step.passes) } else { step.spelled_out }
            {
                schedule.parse(step.phase.0, text);
            }
        }
        for edit in edits {
            match edit {
                BackendEdit::Add { pass, after } => schedule.add(plan, pass, after)?,
                BackendEdit::Remove { step } => schedule.remove(step)?,
            }
        }
        Ok(schedule)
    }

    fn parse(&mut self, phase: &'static str, text: &'static str) {
        let mut adaptors = Vec::new();
        for piece in text.split_inclusive(['(', ')', ',']) {
            let word = piece.trim_end_matches(['(', ')', ',']);
            if piece.ends_with('(') {
                adaptors.push(word);
            } else if !word.is_empty() {
                self.entries.push(Entry { phase, adaptors: adaptors.clone(), text: word.into() });
            }
            if piece.ends_with(')') {
                adaptors.pop();
            }
        }
    }

    /// The positions of the steps that a name such as `gvn`, `licm#2` or `llvm-unroll` stands for.
    fn find(&self, step: &str) -> Result<Vec<usize>, String> {
        let mut found = find_steps(self.entries.iter().map(|entry| name_of(&entry.text)), step);
        found.extend((0..self.entries.len()).filter(|&at| self.entries[at].phase == step));
        if found.is_empty() { Err(format!("LLVM's pipeline has no step '{step}'")) } else { Ok(found) }
    }

    fn remove(&mut self, step: &str) -> Result<(), String> {
        if ESSENTIAL.iter().any(|pass| step.split('#').next() == Some(pass)) {
            return Err(format!("the pipeline needs '{step}': code generation relies on it"));
        }
        for at in self.find(step)?.into_iter().rev() {
            self.edited.push(self.entries[at].phase);
            if !ESSENTIAL.contains(&&*self.entries[at].text) {
                self.entries.remove(at);
            }
        }
        Ok(())
    }

    fn add(&mut self, plan: &Plan, text: &str, anchor: &str) -> Result<(), String> {
        let name = name_of(text);
        let is_one_pass = !text.contains(['(', ')', ',']);
        let pass = catalog::find(name).filter(|_| is_one_pass);
        let pass = pass.ok_or_else(|| format!("LLVM has no pass '{text}' that can be added"))?;
        let phases = plan.phases.map(|step| step.phase.0);
        let (at, phase, mut adaptors) = match phases.iter().position(|&phase| phase == anchor) {
            Some(index) => {
                let end = self.entries.partition_point(|entry| phases[..=index].contains(&entry.phase));
                (end, phases[index], Vec::new())
            }
            None if anchor == plan.start => (0, phases[0], Vec::new()),
            None => {
                let at = self.find(anchor)?[0];
                (at + 1, self.entries[at].phase, self.entries[at].adaptors.clone())
            }
        };
        // A loop pass gets its own adaptor, because `licm` needs MemorySSA and most others do not preserve it.
        adaptors.retain(|adaptor| level_of(adaptor) <= pass.level.min(Level::Function));
        let outer = adaptors.last().map_or(Level::Module, |adaptor| level_of(adaptor));
        match pass.level {
            Level::CallGraph if outer < Level::CallGraph => adaptors.push("cgscc"),
            Level::Function | Level::Loop if outer < Level::Function => adaptors.push("function"),
            _ => {}
        }
        if pass.level == Level::Loop {
            adaptors.push(if name == "licm" { "loop-mssa" } else { "loop" });
        }
        // By default `instcombine` aborts if a second run would find more to do.
        let text = match text.strip_prefix("instcombine").map(|rest| rest.trim_matches(['<', '>'])) {
            Some("") => "instcombine<no-verify-fixpoint>".into(),
            Some(parameters) => format!("instcombine<{parameters};no-verify-fixpoint>"),
            None => text.into(),
        };
        self.entries.insert(at, Entry { phase, adaptors, text: text.into() });
        self.edited.push(phase);
        Ok(())
    }

    /// The text of a phase's pipeline, for LLVM to parse.
    pub fn passes(&self, step: &Step) -> Cow<'static, str> {
        if !self.edited.contains(&step.phase.0) {
            return step.passes.into();
        }
        // This first pass tells LLVM that the pipeline is a module's, and keeps the text from being empty.
        let mut text = String::from("no-op-module");
        let mut open: &[&str] = &[];
        for entry in self.entries.iter().filter(|entry| entry.phase == step.phase.0) {
            let shared = open.iter().zip(&entry.adaptors).take_while(|(a, b)| a == b).count();
            text += &")".repeat(open.len() - shared);
            text.push(',');
            text.extend(entry.adaptors[shared..].iter().flat_map(|adaptor| [adaptor, "("]));
            text += &entry.text;
            open = &entry.adaptors;
        }
        (text + &")".repeat(open.len())).into()
    }
}

impl Optimiser for Plan {
    fn passes(&self) -> Vec<(&'static str, &'static str)> {
        PASSES.iter().map(|pass| (pass.name, pass.description)).collect()
    }

    fn steps(&self, edits: &[BackendEdit]) -> Result<Vec<InnerStep>, String> {
        let schedule = Schedule::new(self, edits)?;
        // Only LLVM knows a pass's parameters, so it is given the edited phases to run on an empty module.
        let check = |machine: &TargetMachine| {
            with_context(|context| {
                let module = context.create_module("empty");
                module.set_triple(&machine.get_triple());
                self.phases.iter().filter(|step| schedule.edited.contains(&step.phase.0)).try_for_each(|step| {
                    let ran = module.run_passes(&schedule.passes(step), machine, PassBuilderOptions::create());
                    ran.map_err(|refusal| Error::Unavailable(format!("LLVM says: {}", refusal.to_string().trim())))
                })
            })
        };
        (self.with_machine)(&check).map_err(|error| error.to_string())?;
        let step = |entry: &Entry| {
            let &catalog::Pass { name, level, description } = catalog::find(name_of(&entry.text))?;
            Some(InnerStep { phase: entry.phase, pass: name, level: level.name(), description })
        };
        Ok(schedule.entries.iter().filter_map(step).collect())
    }
}
