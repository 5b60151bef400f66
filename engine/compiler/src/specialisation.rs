//! A function is compiled once for each combination of argument types and mode, when a call first needs it.

use std::rc::Rc;

use jitpad_ir::{Cfg, Constant, Diagnostic, Function, FunctionId, GlobalId, Name, Op, Options, Stage, Type, TypeVar};
use jitpad_pass::{Pipeline, Report};
use rustc_hash::FxHashMap;

use crate::device::Work;
use crate::infer::{ArrayKind, MAX_PASSES, endless_type};
use crate::overloads::Overloaded;
use crate::syntax::{Code, CodeKind};
use crate::vars::{Demand, OpenContainer};
use crate::{Compiler, Part, Remark, limits};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub function: Type,
    pub args: Vec<Type>,
    pub mode: Mode,
}

impl Key {
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.args.iter().copied().chain([self.function])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    pub options: Options,
    pub target: Name,
    pub place: Place,
    /// The host can undo a run and have CPython repeat it. So whatever cannot be undone, or might not be exactly what
    /// CPython and NumPy do, is compiled as a refusal.
    pub is_speculative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Host,
    /// On a device, for a call from the host that is compiled with its caller.
    Offloaded,
    /// On a device, compiled at launch, so that the values of globals can serve as constants.
    Kernel,
}

impl Mode {
    pub fn host() -> Mode {
        Mode { options: Options::default(), target: "cpu".into(), place: Place::Host, is_speculative: false }
    }
}

pub struct Specialisation {
    pub id: FunctionId,
    pub key: Key,
    pub signature: String,
    pub report: Report,
    /// The IR as each stage left it. The untyped is kept of the user's functions only.
    pub untyped: Option<Function>,
    pub typed: Option<Function>,
    pub lowered: Option<Rc<Function>>,
    pub remarks: Vec<Remark>,
    /// What it is for, if a pass made it, and the functions that passes have made for it alone.
    pub(crate) part: Option<Part>,
    pub(crate) parts: Vec<FunctionId>,
    /// It is host code of a device's target, whose loops and array expressions are launched from it.
    pub is_staged: bool,
    pub(crate) code: Rc<Code>,
    pub(crate) pipeline: Pipeline<Compiler>,
    pub(crate) facts: Facts,
    /// While it is being inferred, what its recursive calls are taken to return.
    pub(crate) result: Type,
    pub(crate) may_raise: bool,
    /// It has no effect and always ends, so a call whose result is known can go.
    pub(crate) is_trivial: bool,
    pub(crate) is_recursive: bool,
    pub(crate) is_optimised: bool,
    /// The last epoch in which its assumptions were seen to hold.
    pub(crate) checked: u64,
    /// How many sweeps there had been when a caller last asked for it.
    pub(crate) last_used: u32,
}

/// What inference assumed and found.
#[derive(Default)]
pub(crate) struct Facts {
    pub globals: Vec<(GlobalId, Type)>,
    pub values: Vec<(GlobalId, Constant)>,
    pub vars: Vec<(TypeVar, Type)>,
    /// The kinds of array that it took to have no views.
    pub unviewed: Vec<ArrayKind>,
    /// The kinds of array of which it may make a view that looks just like the original.
    pub mimicked: Vec<ArrayKind>,
    /// What it looked for overloads of, and on which target.
    pub consulted: Vec<(Overloaded, Name)>,
    pub missing_modules: Vec<Name>,
    pub mentions_targets: bool,
    pub callees: Vec<FunctionId>,
    pub writes: Vec<(GlobalId, Type)>,
    pub demands: Vec<Demand>,
    pub containers: Vec<OpenContainer>,
    pub constant: Option<Constant>,
    /// The first unsupported thing in it. The host reports those when it reaches them, but a device cannot wait.
    pub refusal: Option<Diagnostic>,
    /// All the unsupported things in its own code, and each call to the library that can do nothing but refuse.
    pub refusals: Vec<Diagnostic>,
    pub work: Work,
    /// Whether it is not the same code on the host and on a device.
    pub depends_on_place: bool,
    /// Whether it may raise `StopIteration`, which must not get out of a generator.
    pub may_stop: bool,
}

/// What a caller needs to know.
pub(crate) struct Summary {
    pub id: FunctionId,
    pub name: Name,
    pub result: Type,
    pub constant: Option<Constant>,
    pub may_raise: bool,
    pub is_trivial: bool,
    pub work: Work,
    pub refusal: Option<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Specialisations {
    /// Ids are never reused, so a missing callee shows that its caller is out of date.
    pub all: FxHashMap<FunctionId, Box<Specialisation>>,
    pub by_key: FxHashMap<Key, FunctionId>,
    pub next_id: u32,
    /// Those that passes are running on, outermost first.
    pub open: Vec<FunctionId>,
    /// What recursive functions were last found to return, while any is open. One inside another's recursion is
    /// inferred again at each of that one's attempts, and starting afresh each time would take exponential time.
    pub recursive_results: FxHashMap<Key, Type>,
    /// Advances whenever something that assumptions are about may have changed.
    pub epoch: u64,
    pub sweeps: u32,
    /// The first id of the present statement or kernel.
    pub first_id: u32,
    pub fresh: Vec<FunctionId>,
    pub retired: Vec<FunctionId>,
    /// How many that may have had machine code have ever been retired.
    pub retirements: u64,
}

impl Facts {
    pub fn assume_global(&mut self, global: GlobalId, ty: Type) {
        if !self.globals.contains(&(global, ty)) {
            self.globals.push((global, ty));
        }
    }
}

impl Specialisation {
    pub fn name(&self) -> Name {
        self.code.name
    }

    pub fn is_statement(&self) -> bool {
        self.code.kind == CodeKind::Statement && self.part.is_none()
    }

    /// Whether it is code that the user wrote to be run: a function, or a top-level statement with a loop.
    pub fn is_shown(&self) -> bool {
        let is_poll = |inst: jitpad_ir::Value| matches!(self.code.body[inst].op, Op::Apply(name) if name == "poll");
        match self.code.kind {
            _ if matches!(self.part, Some(Part::Entry)) => false,
            CodeKind::User => self.key.mode.options.role != jitpad_ir::Role::Chooser && self.name() != "<definition>",
            CodeKind::Statement => self.code.body.insts().any(is_poll),
            CodeKind::Prelude => false,
        }
    }

    /// Why it cannot be compiled for a device.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.facts.refusal.as_ref()
    }

    fn summary(&self) -> Summary {
        let &Specialisation { id, result, may_raise, is_trivial, .. } = self;
        let constant = self.facts.constant.clone();
        let refusal = self.facts.refusal.clone();
        Summary { id, name: self.name(), result, constant, may_raise, is_trivial, work: self.facts.work, refusal }
    }
}

impl Compiler {
    /// Panics if it has been retired.
    pub fn specialisation(&self, id: FunctionId) -> &Specialisation {
        &self.specialisations.all[&id]
    }

    pub fn specialisation_mut(&mut self, id: FunctionId) -> &mut Specialisation {
        self.specialisations.all.get_mut(&id).expect("the specialisation is live")
    }

    /// In no particular order. Some may be out of date: that shows only when they are next needed.
    pub fn specialisations(&self) -> impl Iterator<Item = &Specialisation> {
        self.specialisations.all.values().map(|it| &**it)
    }

    /// Those that were made since the last call and still exist, oldest first.
    pub fn take_fresh(&mut self) -> Vec<FunctionId> {
        let mut fresh = std::mem::take(&mut self.specialisations.fresh);
        fresh.retain(|id| self.specialisations.all.contains_key(id));
        fresh
    }

    /// The one that the running pass works on.
    pub fn current(&self) -> &Specialisation {
        self.specialisation(*self.specialisations.open.last().expect("a pass is running"))
    }

    pub(crate) fn current_mut(&mut self) -> &mut Specialisation {
        self.specialisation_mut(self.current().id)
    }

    /// Infers a function, unless that has been done and still holds.
    pub(crate) fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic> {
        if let Some(&id) = self.specialisations.by_key.get(&key) {
            let is_open = self.specialisation(id).typed.is_none();
            self.specialisation_mut(id).is_recursive |= is_open;
            self.specialisation_mut(id).last_used = self.specialisations.sweeps;
            if is_open || self.validate(id) {
                return Ok(self.specialisation(id).summary());
            }
        }
        if self.specialisations.open.len() > limits::CALL_DEPTH {
            return Err(limits::exceeded(
                "calls, each to another function or with other types, nest",
                limits::CALL_DEPTH,
                "deep",
            ));
        }
        if (self.specialisations.next_id - self.specialisations.first_id) as usize > limits::SPECIALISATIONS {
            return Err(limits::exceeded("this needs", limits::SPECIALISATIONS, "functions compiled"));
        }
        // A recursive call is first taken never to return, and then to return what the last attempt found.
        if self.specialisations.open.is_empty() {
            self.specialisations.recursive_results.clear();
        }
        let mut assumed = self.specialisations.recursive_results.get(&key).copied().unwrap_or(Type::never());
        for _ in 0..MAX_PASSES {
            let id = self.begin(key.clone(), assumed);
            let typed = self.infer(id).inspect_err(|_| self.retire(id))?;
            if self.specialisation(id).is_recursive && std::mem::replace(&mut assumed, typed.result) != typed.result {
                self.specialisations.recursive_results.insert(key.clone(), assumed);
                self.retire(id);
                self.specialisations.epoch += 1;
                continue;
            }
            let has_loop = typed.layout.len() > 1 && Cfg::new(&typed).has_loop();
            let new = self.specialisation_mut(id);
            (new.result, new.may_raise) = (typed.result, typed.may_raise());
            new.is_trivial =
                !has_loop && !new.code.is_generator && typed.insts().all(|inst| typed[inst].is_removable());
            new.typed = Some(typed);
            self.note_if_timeless(id);
            return Ok(self.specialisation(id).summary());
        }
        Err(endless_type(&self.code_of(key.function)))
    }

    pub(crate) fn begin(&mut self, key: Key, result: Type) -> FunctionId {
        let id = self.begin_unlisted(key.clone(), result);
        self.specialisations.by_key.insert(key, id);
        id
    }

    pub(crate) fn begin_unlisted(&mut self, key: Key, result: Type) -> FunctionId {
        let code = self.code_of(key.function);
        let id = FunctionId::from_u32(self.specialisations.next_id);
        let types: Vec<String> = key.args.iter().map(Type::to_string).collect();
        let place = if key.mode.target == "cpu" || code.kind == CodeKind::Statement {
            String::new()
        } else {
            format!(" on {}", key.mode.target)
        };
        let is_watched = self.is_watched(&code);
        let new = Specialisation {
            id,
            signature: format!("{}({}){place}", code.name, types.join(", ")),
            pipeline: self.pipeline_for(&code, key.mode.target),
            is_staged: key.mode.place == Place::Host
                && code.kind != CodeKind::Statement
                && self.targets.get(&key.mode.target).is_ok_and(|target| target.is_device),
            key,
            code,
            remarks: Vec::new(),
            part: None,
            parts: Vec::new(),
            report: if is_watched { Report::default() } else { Report::brief() },
            untyped: None,
            typed: None,
            lowered: None,
            facts: Facts::default(),
            result,
            may_raise: true,
            is_trivial: false,
            is_recursive: false,
            is_optimised: false,
            checked: self.specialisations.epoch,
            last_used: self.specialisations.sweeps,
        };
        let table = &mut self.specialisations;
        table.next_id += 1;
        table.all.insert(id, new.into());
        table.fresh.push(id);
        id
    }

    /// Whether tables or dumps may show its passes.
    fn is_watched(&self, code: &Code) -> bool {
        code.kind != CodeKind::Prelude || self.dumps.function.as_deref() == Some(&code.name)
    }

    fn infer(&mut self, id: FunctionId) -> Result<Function, Diagnostic> {
        let new = self.specialisation(id);
        let mut function = new.code.body.clone();
        function.signature = new.signature.clone();
        // The library's code is in SSA form from the time that it is read.
        if self.is_watched(&new.code) {
            self.run_passes(id, &mut function, |step| step.stage == Stage::Untyped && step.info.produces.is_none())?;
            self.specialisation_mut(id).untyped = Some(function.clone());
        }
        self.run_passes(id, &mut function, |step| step.info.produces == Some(Stage::Typed))?;
        Ok(function)
    }
}
