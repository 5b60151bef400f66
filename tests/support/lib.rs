//! What the engine's tests share.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::Arc;

use jitpad_session::ir::FunctionId;
use jitpad_session::targets::{
    Backend, BackendError, DeviceBackend, DeviceOptions, Optimiser, Phase, PhaseLog, Registry, Resources, Unit,
};
use jitpad_session::{Session, global_registry};

/// A session that verifies the IR after each pass. Its kernels run on the device that `JITPAD_DEVICE` names, by default
/// the emulator. If `JITPAD_PTXAS` is the path of `ptxas`, it must accept each kernel's PTX, both as compiled for that
/// device and for compute capability 9.0.
pub fn session() -> Session {
    let built_in = global_registry();
    let mut registry = Registry::default();
    for name in built_in.backend_names() {
        let backend = match built_in.backend(name).unwrap() {
            Backend::Device(inner) => Backend::Device(Arc::new(PtxasChecked(inner))),
            host => host,
        };
        registry.add_backend(name, || backend).unwrap();
    }
    for name in built_in.platform_names() {
        let platform = built_in.platform(name).unwrap();
        registry.add_platform(name, || platform).unwrap();
    }
    let mut session = Session::with_registry(registry);
    session.set_verification(true);
    let device = std::env::var("JITPAD_DEVICE").unwrap_or("emulator".into());
    session.run_command(&format!(":device {device}"), &mut |output| {
        assert!(!matches!(output, jitpad_session::Output::Error(_)), "{output}");
    });
    session
}

struct PtxasChecked(Arc<dyn DeviceBackend>);

impl DeviceBackend for PtxasChecked {
    fn phases(&self) -> &[(&'static str, &'static str)] {
        self.0.phases()
    }

    fn optimiser(&self) -> Option<&dyn Optimiser> {
        self.0.optimiser()
    }

    fn compile(
        &self,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> Result<String, BackendError> {
        let ptx = self.0.compile(unit, options, log)?;
        let Some(ptxas) = std::env::var_os("JITPAD_PTXAS") else { return Ok(ptx) };
        assemble(&ptxas, &ptx, options.capability)?;
        // Sanitized builds run only on the emulator, so they need no check for newer GPUs.
        if !options.sanitize {
            let newer = DeviceOptions { capability: (9, 0), ..*options };
            assemble(&ptxas, &self.0.compile(unit, &newer, &mut NullLog)?, newer.capability)?;
        }
        Ok(ptx)
    }

    fn resources(&self, ptx: &str, capability: (u32, u32)) -> Result<Option<Resources>, BackendError> {
        self.0.resources(ptx, capability)
    }
}

struct NullLog;

impl PhaseLog for NullLog {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        false
    }

    fn record(&mut self, _: Phase) {}
}

fn assemble(ptxas: &OsStr, ptx: &str, (major, minor): (u32, u32)) -> Result<(), BackendError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kernel.ptx"), ptx).unwrap();
    let architecture = format!("-arch=sm_{major}{minor}");
    // Without libdevice the math functions stay undefined, which only a relocatable object allows.
    let relocatable = ptx.contains(".extern .func").then_some("-c");
    let run = Command::new(ptxas)
        .current_dir(&folder)
        .args([&architecture, "kernel.ptx"])
        .args(relocatable)
        .output()
        .unwrap();
    let refusal = || format!("ptxas refuses this:\n{}\n{ptx}", String::from_utf8_lossy(&run.stderr));
    if run.status.success() { Ok(()) } else { Err(BackendError::Internal(refusal())) }
}
