//! An interrupt stops whatever runs. `tests/benchmarks/interrupts.py` measures how soon.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use jitpad_session::targets::{
    Backend, BackendError, DeviceBackend, DeviceOptions, HostBackend, Linker, NativeCode, PhaseLog, Registry, Unit,
};
use jitpad_session::{Output, Session, global_registry};

use crate::{IMPORTS, after, transcript};

#[test]
fn it_stops_loops_recursion_and_kernels() {
    let functions = "
import numba
def spin():
    while True:
        pass
def count():
    s = 0.0
    for i in range(2**62):
        s += 1.0
    return s
@njit(parallel=True)
def shared():
    s = 0.0
    for i in numba.prange(2**62):
        s += 1.0
    return s
def branch(n):
    return 0 if n == 0 else branch(n - 1) + branch(n - 1)";
    let modes = [
        (":backend cranelift", &["spin()", "count()", "branch(99)"][..]),
        (":backend llvm", &["spin()", "count()", "branch(99)", "shared()"]),
        (":backend eager", &["spin()", "count()"]),
    ];
    for (setting, calls) in modes.into_iter().chain([(":device emulator\n:target cuda", &["spin()"][..])]) {
        let mut session = after(&[IMPORTS, functions, setting]);
        for call in calls {
            let flag = session.interrupt_flag();
            let mut last = None;
            // The first output shows that the code is running.
            session.run_cell(&format!("print('go'), {call}"), &mut |output| {
                flag.store(matches!(output, Output::Text(..)), Ordering::Relaxed);
                last = Some(output);
            });
            assert!(
                matches!(&last, Some(Output::Error(error)) if error.class == "KeyboardInterrupt"),
                "{setting} {call}: {last:?}"
            );
        }
        assert_eq!(transcript(&mut session, &["branch(2)"]), "0\n");
    }
}

/// A backend that raises an interrupt in its first compilation, and then blocks until the test releases it.
struct BlockingBackend {
    inner: Backend,
    interrupt: Arc<OnceLock<Arc<AtomicBool>>>,
    release: Mutex<Option<Receiver<()>>>,
}

impl BlockingBackend {
    fn stall(&self) {
        let release = self.release.lock().unwrap().take();
        if let Some(release) = release {
            self.interrupt.wait().store(true, Ordering::Relaxed);
            release.recv_timeout(Duration::from_secs(60)).expect("the cell waits for the backend");
        }
    }
}

impl HostBackend for BlockingBackend {
    fn phases(&self) -> &[(&'static str, &'static str)] {
        &[]
    }

    fn compile(
        &self,
        unit: &Unit<'_>,
        linker: &dyn Linker,
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, BackendError> {
        let Backend::Host(inner) = &self.inner else { unreachable!() };
        self.stall();
        inner.compile(unit, linker, log)
    }
}

impl DeviceBackend for BlockingBackend {
    fn phases(&self) -> &[(&'static str, &'static str)] {
        &[]
    }

    fn compile(
        &self,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> Result<String, BackendError> {
        let Backend::Device(inner) = &self.inner else { unreachable!() };
        self.stall();
        inner.compile(unit, options, log)
    }
}

#[test]
fn it_does_not_wait_for_a_backend() {
    let long = format!("def f(a):\n{}    return int(a[0])", "    a[a[0] & 1] += 1\n".repeat(60));
    for (name, setting) in [("llvm", ":backend llvm"), ("nvptx", ":target cuda")] {
        let built_in = global_registry();
        let mut registry = Registry::default();
        let (release, released) = channel();
        let inner = built_in.backend(name).unwrap();
        let interrupt = Arc::<OnceLock<_>>::default();
        let blocking =
            Arc::new(BlockingBackend { inner, interrupt: interrupt.clone(), release: Some(released).into() });
        let backend = if name == "llvm" { Backend::Host(blocking) } else { Backend::Device(blocking) };
        let cranelift = built_in.backend("cranelift").unwrap();
        let emulator = built_in.platform("emulator").unwrap();
        registry.add_backend(name, || backend).unwrap();
        registry.add_backend("cranelift", || cranelift).unwrap();
        registry.add_platform("emulator", || emulator).unwrap();
        let mut session = Session::with_registry(registry);
        interrupt.get_or_init(|| session.interrupt_flag());
        session.eval(&format!("{IMPORTS}\n{long}\nv = np.zeros(2, np.int64)\n{setting}")).unwrap();

        assert_eq!(session.eval("f(v)").unwrap_err().class, "KeyboardInterrupt", "{name}");
        release.send(()).unwrap();
        assert_eq!(transcript(&mut session, &["f(v)"]), "1\n");
    }
}
