//! Compiles IR text and links it to a few routines.

use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};

use jitpad_cranelift::Cranelift;
use jitpad_ir::{Function, FunctionId, Name, Symbol};
use jitpad_llvm::Llvm;
use jitpad_targets::{BackendError, HostBackend, Linker, NativeCode, Phase, PhaseLog, Unit};

pub fn host_backends() -> [(&'static str, Box<dyn HostBackend>); 2] {
    [("cranelift", Box::new(Cranelift::default())), ("llvm", Box::new(Llvm))]
}

pub fn parse(text: &str) -> Vec<Function> {
    let functions = Function::parse_all(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    for function in functions.iter() {
        jitpad_ir::verify(function).unwrap_or_else(|error| panic!("{error}"));
    }
    functions
}

/// The first `count` functions are the unit's own, and the rest its callees.
pub fn unit(functions: &[Function], count: usize) -> Unit<'_> {
    let mut functions: Vec<_> = (0..).map(FunctionId::from_u32).zip(functions).collect();
    Unit { callees: functions.split_off(count), functions, edits: Default::default() }
}

#[derive(Default)]
pub struct Log {
    pub wants_text: bool,
    pub phases: Vec<Phase>,
}

impl Log {
    pub fn with_text() -> Log {
        Log { wants_text: true, phases: Vec::new() }
    }

    pub fn text(&self, name: &str) -> &str {
        self.phases
            .iter()
            .find(|phase| phase.name == name)
            .and_then(|phase| phase.text.as_ref())
            .map(|printed| &*printed.text)
            .unwrap()
    }
}

impl PhaseLog for Log {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        self.wants_text
    }

    fn record(&mut self, phase: Phase) {
        self.phases.push(phase);
    }
}

#[derive(Default)]
pub struct TestLinker {
    pub slots: [AtomicUsize; 8],
    /// The words that `@site[n]` points to. Any other symbol points to the last word.
    pub words: [AtomicI64; 3],
}

unsafe extern "C" {
    safe fn pow(x: f64, y: f64) -> f64;
}

/// Reads whole registers, so it sees whether the caller has widened its small integers.
extern "C" fn sum_of_words(a: i32, b: i32, c: i32, d: i32) -> i32 {
    a + b + c + d
}

extern "C" fn is_odd(n: i64) -> bool {
    n % 2 != 0
}

impl Linker for TestLinker {
    fn symbol(&self, _: FunctionId, symbol: Symbol) -> usize {
        let index = if let Symbol::Site(index) = symbol { index as usize } else { 2 };
        self.words[index].as_ptr() as usize
    }

    fn routine(&self, name: Name) -> Option<usize> {
        Some(match name.as_str() {
            "pow" => pow as *const (),
            "sum_of_words" => sum_of_words as _,
            "is_odd" => is_odd as _,
            _ => return None,
        } as usize)
    }

    fn slot(&self, function: FunctionId) -> usize {
        self.slots[function.as_u32() as usize].as_ptr() as usize
    }
}

pub struct Program {
    pub linker: Box<TestLinker>,
    pub code: Box<dyn NativeCode>,
}

impl Program {
    pub fn compile(backend: &dyn HostBackend, unit: &Unit<'_>, log: &mut Log) -> Result<Program, BackendError> {
        let linker = Box::<TestLinker>::default();
        let code = backend.compile(unit, &*linker, log)?;
        for (slot, &(id, _)) in linker.slots.iter().zip(&unit.functions) {
            slot.store(code.entry(id), Ordering::Relaxed);
        }
        Ok(Program { linker, code })
    }

    pub fn new(backend: &dyn HostBackend, text: &str) -> Program {
        let functions = parse(text);
        Program::compile(backend, &unit(&functions, functions.len()), &mut Log::default()).unwrap()
    }

    /// Calls the nth function, which takes up to three integers or addresses and returns an `int64`.
    pub fn call(&self, index: usize, [a, b, c]: [i64; 3]) -> i64 {
        let entry = self.code.entry(FunctionId::from_u32(index as u32));
        // SAFETY: The tests' functions have such signatures, and the C convention ignores spare arguments.
        unsafe { std::mem::transmute::<usize, extern "C" fn(i64, i64, i64) -> i64>(entry)(a, b, c) }
    }
}

pub fn address<T>(values: &mut [T]) -> i64 {
    values.as_mut_ptr() as i64
}
