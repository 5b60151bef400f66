//! What a standalone session does for running code: it shows values, draws figures and reads input.

use std::sync::atomic::AtomicBool;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::{Devices, Environment, Sink};
use jitpad_output::{Array, Output};
use jitpad_runtime::TypedValue;

use crate::figures::Figures;
use crate::input::InputSource;

pub struct StandaloneEnvironment<'a, 's> {
    pub figures: &'a mut Figures,
    pub input: &'a mut InputSource,
    pub arguments: &'a [String],
    pub interrupt: &'a AtomicBool,
    pub sink: Sink<'s>,
}

impl Environment for StandaloneEnvironment<'_, '_> {
    fn output(&mut self, output: Output) {
        (self.sink)(output);
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        self.input.read_line(prompt)
    }

    fn arguments(&self) -> &[String] {
        self.arguments
    }

    fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        compiler: &mut Compiler,
        devices: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic> {
        match service {
            "show" => self.output(Output::Value(operands.string_at(0).to_string())),
            "show.array" => {
                let place = if operands.words()[2] != 0 { devices.selected()?.name().into() } else { "host".into() };
                let [repr, dtype] = [0, 1].map(|leaf| operands.string_at(leaf).to_string());
                let bytes = operands.words()[3];
                let shape = operands.words()[4..].into();
                self.output(Output::Array(Array { repr, shape, dtype, bytes, place }));
            }
            "overload" => compiler.register_overload(operands.ty().kind().children())?,
            _ if let Some(service) = service.strip_prefix("plot.") => {
                return self.figures.serve(service, operands, self.interrupt, self.sink);
            }
            _ => return Err(Diagnostic::new(ErrorKind::InternalError, format!("there is no service {service}"))),
        }
        Ok(Vec::new())
    }
}
