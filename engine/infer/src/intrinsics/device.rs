//! The intrinsics that reach the host and the device.

use jitpad_ir::{Callee, DeviceWork, Flags, Place, Scalar, Service, Symbol, Value};
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};

/// An intrinsic for requests to the host or for code on a device.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DeviceIntrinsic {
    /// `(service, result type, operands...)`: asks the host for a service.
    Request,
    /// `()`: marks the function as one that uses the device's memory itself.
    DrivesDevice,
    /// `(threads, kernel, arguments...)`: launches a kernel of `_offload`.
    LaunchOnGrid,
    /// `(formula number, operands)`: evaluates the formula of an elementwise op that `offload` has numbered.
    Formula,
    /// `(name, result type, operands...)`: calls `llvm.nvvm.NAME`. A name that starts with `llvm.` or `__nv_` is used
    /// as it is, and so are `ptx:INSTRUCTION|CONSTRAINTS` and the backend's `half.` routines.
    Nvvm,
    /// `()`: the address of the device's context.
    Context,
}

impl Inferrer<'_> {
    pub(super) fn device_intrinsic(&mut self, intrinsic: DeviceIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            DeviceIntrinsic::Request => Some(self.request(
                Service::Named(self.text_of(*args.first()?)?),
                args.get(2..)?,
                self.as_type(args[1])?,
            )),
            DeviceIntrinsic::DrivesDevice => {
                self.note_work(DeviceWork::Explicit);
                done(self.out.none())
            }
            DeviceIntrinsic::LaunchOnGrid => (args.len() >= 2).then(|| self.launch_on_grid(args)),
            DeviceIntrinsic::Formula => {
                let number = self.out.function.as_integer(*args.first()?)?;
                let operands = self.items(*args.get(1)?)?;
                Some(self.evaluate_formula(number as usize, &operands))
            }
            DeviceIntrinsic::Nvvm => {
                let name = self.text_of(*args.first()?)?;
                let result = self.as_type(*args.get(1)?)?;
                let is_full_name = ["llvm.", "__nv_", "ptx:", "half."].iter().any(|prefix| name.starts_with(prefix));
                let has_output = args.get(2..)?.iter().any(|&arg| self.out.ty(arg) == Scalar::Ptr.into());
                let flags = Flags {
                    pure: is_full_name && !has_output || name.starts_with("read.ptx.sreg."),
                    ..Flags::default()
                };
                let name = if is_full_name { name } else { format!("llvm.nvvm.{name}").into() };
                Some(match self.mode.place {
                    Place::Host => self.type_error("this can only be used inside a kernel".into()),
                    _ => Ok(self.out.call(Callee::Routine(name), &args[2..], flags, result)),
                })
            }
            DeviceIntrinsic::Context => done(self.out.constant(Symbol::Context)),
        }
    }
}
