//! `:edit`: a function's typed IR as text, and a new function made from such text.

use jitpad_ir::Name;
use jitpad_jit::errors::usage;

use super::call::{Call, Result};

pub fn edit(call: &mut Call<'_, '_>) -> Result {
    let rest = call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()].to_owned();
    let (line, text) = rest.split_once('\n').unwrap_or((&rest, ""));
    match line.split_whitespace().take_while(|word| !word.starts_with('#')).collect::<Vec<_>>()[..] {
        [function] => {
            call.compile_calls()?;
            for text in call.engine().editable_ir(function)? {
                call.note(format!(":edit {function} as {function}_edited\n{}", text.trim_end()))?;
            }
            Ok(())
        }
        [function, "as", name] if !text.is_empty() => {
            if !jitpad_compiler::is_valid(&format!("def {name}(): pass")) || name.contains('(') {
                return Err(usage(format!("'{name}' is no name for a function")));
            }
            call.compile_calls()?;
            let edited = call.engine().define_edited(function, Name::new(name), text)?;
            call.workspace.bind(name, edited)
        }
        _ => call.wrong_arguments(),
    }
}
