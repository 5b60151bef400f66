//! What a standalone session does for running code: it shows values, draws figures and reads input.

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::{Engine, Environment, Sink, Words};
use jitpad_output::{Array, Output};

use crate::figures::Figures;
use crate::input::Keyboard;

pub struct Surroundings<'a, 's> {
    pub figures: &'a mut Figures,
    pub keyboard: &'a mut Keyboard,
    pub arguments: &'a [String],
    pub sink: Sink<'s>,
}

impl Environment for Surroundings<'_, '_> {
    fn output(&mut self, output: Output) {
        (self.sink)(output);
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        self.keyboard.read_line(prompt)
    }

    fn arguments(&self) -> &[String] {
        self.arguments
    }

    fn serve(&mut self, service: &str, operands: &Words, engine: &mut Engine) -> Result<Vec<u64>, Diagnostic> {
        match service {
            "show" => self.output(Output::Value(operands.string(0).to_string())),
            "show.array" => {
                let place = if operands.leaves[2] != 0 { engine.device()?.name().into() } else { "host".into() };
                let [repr, dtype] = [0, 1].map(|leaf| operands.string(leaf).to_string());
                let bytes = operands.leaves[3];
                let shape = operands.leaves[4..].into();
                self.output(Output::Array(Array { repr, shape, dtype, bytes, place }));
            }
            "overload" => engine.compiler.register_overload(operands.ty.kind().children())?,
            _ if let Some(service) = service.strip_prefix("plot.") => {
                return self.figures.serve(service, operands, engine.interrupt(), self.sink);
            }
            _ => return Err(Diagnostic::new(ErrorKind::InternalError, format!("there is no service {service}"))),
        }
        Ok(Vec::new())
    }
}
