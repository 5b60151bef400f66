//! May-write queries that distinguish memory only by its [`Region`].

use jitpad_ir::{Block, Datum, Function, FunctionId, GlobalId, Inst, Op, Region, Scalar, Symbol, Terminator, Value};

use super::instruction::{Write, writes_of};
use super::origins::MayWrite;

/// The global that an instruction loads.
pub fn global_at(function: &Function, inst: &Inst) -> Option<GlobalId> {
    let address = function.as_constant(*inst.args.first()?)?;
    if let Datum::Symbol(Symbol::Cell(global, _)) = address.datum { Some(global) } else { None }
}

/// Whether the elements of an array may be accessed as part of this region.
pub fn may_hold_elements(region: Region) -> bool {
    matches!(region, Region::Any | Region::Array | Region::Volatile)
}

/// Whether running `effect` could change the result of the load `value`. Calls are not analysed, and may write
/// anything.
pub fn may_change(function: &Function, effect: &Inst, value: Value) -> bool {
    let Op::Load { region: loaded, .. } = function[value].op else { return false };
    let has_references = |value: Value| function.ty(value).layout().ref_offsets().next().is_some();
    let clobbers = |write: Write| match write {
        // A store of numbers cannot change a load of references: they are in different buffers.
        Write::Memory { region: Region::Buffer, stored: Some(stored), .. }
            if has_references(value) && !has_references(stored) =>
        {
            false
        }
        Write::Memory { region, .. } => region == loaded || region == Region::Any,
        Write::Global(global) => {
            loaded == Region::Global && global_at(function, &function[value]).is_none_or(|read| read == global)
        }
        Write::Callee(_) | Write::Step(_) | Write::Routine(_) | Write::Unknown => loaded != Region::Frozen,
    };
    matches!(loaded, Region::Any | Region::Volatile) || writes_of(function, effect).into_iter().any(clobbers)
}

/// Whether running `effect` could change anything in a region. Calls are not analysed, and may write anything.
pub fn may_change_region(function: &Function, effect: &Inst, region: Region) -> bool {
    writes_of(function, effect).into_iter().any(|write| match write {
        Write::Memory { region: written, .. } => written == region || matches!(written, Region::Any | Region::Volatile),
        Write::Global(_) => region == Region::Global,
        Write::Callee(_) | Write::Step(_) | Write::Routine(_) | Write::Unknown => true,
    })
}

impl MayWrite<'_> {
    /// Whether an instruction may change the elements of any array.
    pub fn writes_elements(&mut self, function: &Function, inst: Value) -> bool {
        let inst = &function[inst];
        writes_of(function, inst).into_iter().any(|write| match write {
            Write::Memory { region, .. } => may_hold_elements(region),
            Write::Global(_) | Write::Step(_) => false,
            Write::Callee(callee) => self.callee_writes_elements(callee),
            Write::Routine(_) => inst.args.iter().any(|&arg| function.ty(arg).scalar().is_some_and(Scalar::is_address)),
            Write::Unknown => true,
        })
    }

    fn callee_writes_elements(&mut self, callee: FunctionId) -> bool {
        if let Some(&known) = self.element_writers.get(&callee) {
            return known;
        }
        // This is the conservative answer for a recursive call.
        self.element_writers.insert(callee, true);
        let writes = self.callees.body(callee).is_none_or(|body| {
            // A block that reports mismatched shapes stores them, but only on the stack.
            let is_report = |block: Block| body[block].cold && body[block].terminator == Terminator::Unreachable;
            let mut others = body.layout.iter().filter(|&&block| !is_report(block));
            others.any(|&block| body[block].insts.iter().any(|&inst| self.writes_elements(body, inst)))
        });
        self.element_writers.insert(callee, writes);
        writes
    }
}
