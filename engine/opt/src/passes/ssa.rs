//! SSA construction, after Braun and others. Each read searches backwards for its definition, adding a block parameter
//! wherever paths meet. Trivial parameters are removed afterwards.

use jitpad_ir::{Block, Cfg, Constant, Diagnostic, Function, LibraryOp, Name, Op, PyOp, SyntaxOp, Type, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::simplify_cfg::{remove_trivial_params, simplify_fully};
use crate::builtin::{Builtin, UNTYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    essential: Some("inference types values, not variables"),
    ..PassInfo::new("ssa", "Turns local variables into values and block parameters", UNTYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let cfg = analyses.get::<Cfg>(function);
    let size = function.size();
    construct(function, &cfg);
    Ok(function.size() != size)
}

/// Does the work of the untyped passes on a function of the prelude, once for all its specialisations.
pub fn prepare_library(function: &mut Function) {
    construct(function, &Cfg::new(function));
    simplify_fully(function);
    function.compact();
}

fn construct(function: &mut Function, cfg: &Cfg) {
    function.layout = cfg.order().to_vec();
    promote_locals(function, cfg);
    while remove_trivial_params(function) {}
    remove_needless_checks(function);
}

/// Finds the value of each variable on entry to each block.
struct Promoter<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    /// The value of a variable's last assignment in a block. `at_entry` has its value on entry to the block.
    at_exit: FxHashMap<(Block, Name), Value>,
    at_entry: FxHashMap<(Block, Name), Value>,
    /// New parameters that their predecessors do not pass yet, oldest first.
    unfilled: Vec<(Block, Name)>,
}

fn promote_locals(function: &mut Function, cfg: &Cfg) {
    let mut at_exit = FxHashMap::default();
    let mut reads = Vec::new();
    for &block in cfg.order() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&inst| {
            match function[inst].op {
                Op::SetLocal(name) => _ = at_exit.insert((block, name), function[inst].args[0]),
                Op::GetLocal(name) => reads.push((inst, block, name, at_exit.get(&(block, name)).copied())),
                _ => return true,
            }
            false
        });
        function[block].insts = insts;
    }

    let mut promoter = Promoter { function, cfg, at_exit, at_entry: FxHashMap::default(), unfilled: Vec::new() };
    for (read, block, name, assigned_before) in reads {
        let value = assigned_before.unwrap_or_else(|| promoter.on_entry(block, name));
        promoter.function.replace(read, value);
    }
    let mut filled = 0;
    while let Some(&(block, name)) = promoter.unfilled.get(filled) {
        promoter.fill(block, name);
        filled += 1;
    }
    function.apply_replacements();
}

impl Promoter<'_> {
    fn on_entry(&mut self, mut block: Block, name: Name) -> Value {
        let mut path = Vec::new();
        let value = loop {
            if let Some(&value) = self.at_entry.get(&(block, name)) {
                break value;
            }
            path.push(block);
            match *self.cfg.predecessors(block) {
                [] => break self.function.constant(Constant::zeroed(Type::unbound())),
                [only] => match self.at_exit.get(&(only, name)) {
                    Some(&value) => break value,
                    None => block = only,
                },
                _ => {
                    self.unfilled.push((block, name));
                    break self.function.add_param(block, Type::unknown());
                }
            }
        };
        self.at_entry.extend(path.into_iter().map(|block| ((block, name), value)));
        value
    }

    /// Makes each predecessor of `block` pass its value of the variable.
    fn fill(&mut self, block: Block, name: Name) {
        let mut predecessors = self.cfg.predecessors(block).to_vec();
        predecessors.sort_unstable();
        predecessors.dedup();
        for from in predecessors {
            let value = self.at_exit.get(&(from, name)).copied().unwrap_or_else(|| self.on_entry(from, name));
            let edges = self.function[from].terminator.edges_mut().iter_mut();
            for edge in edges.filter(|edge| edge.block == block) {
                edge.args.push(value);
            }
        }
    }
}

/// Removes `bound` from the reads that an assignment always precedes.
fn remove_needless_checks(function: &mut Function) {
    let mut maybe_unbound = FxHashSet::from_iter([function.constant(Constant::zeroed(Type::unbound()))]);
    maybe_unbound.extend(function.insts().filter(|&inst| {
        matches!(
            function[inst].op,
            Op::PeekName(_)
                | Op::Apply(
                    PyOp::Syntax(SyntaxOp::Capture | SyntaxOp::HostsVariable) | PyOp::Library(LibraryOp::CellGet)
                )
        )
    }));
    let mut known = 0;
    while std::mem::replace(&mut known, maybe_unbound.len()) != maybe_unbound.len() {
        for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
            for (arg, &param) in edge.args.iter().zip(&function[edge.block].params) {
                if maybe_unbound.contains(arg) {
                    maybe_unbound.insert(param);
                }
            }
        }
    }
    let is_needless =
        |&inst: &Value| matches!(function[inst].op, Op::Bound(_)) && !maybe_unbound.contains(&function[inst].args[0]);
    for check in function.insts().filter(is_needless).collect::<Vec<_>>() {
        function.replace(check, function[check].args[0]);
    }
    function.apply_replacements();
}
