//! Where code runs: `:target`, `:targets`, `:device`, `:backend` and `:sanitize`.

use jitpad_jit::errors::usage;
use jitpad_targets::Target;

use super::call::{Call, Result};

pub fn target(call: &mut Call<'_, '_>) -> Result {
    let engine = call.workspace.engine();
    let name = match call.words[..] {
        [] => engine.active_target()?,
        ["new", name, parent] => {
            let Target { name, parent, .. } = engine.compiler.add_target(name, parent).map_err(usage)?;
            return call.note(format!("added target {name} under {}", parent.expect("it was given one")));
        }
        [name] => {
            engine.target = engine.compiler.targets().get(name).map_err(usage)?.name;
            engine.target
        }
        _ => return call.wrong_arguments(),
    };
    let target = engine.compiler.targets().get(&name).map_err(usage)?;
    let how = match target {
        Target { backends: [], .. } => "which has no backend, so it can carry overloads but run nothing".into(),
        Target { is_device: true, .. } => format!("on {}", describe_device(call)?),
        _ => format!("with backend {}", engine.backend().unwrap_or("auto")),
    };
    call.note(format!("target {name}, {how}"))
}

pub fn targets(call: &mut Call<'_, '_>) -> Result {
    if !call.words.is_empty() {
        return call.wrong_arguments();
    }
    let engine = &*call.workspace.engine();
    let active = engine.active_target()?;
    let devices = engine.devices.names().join(", ");
    let row = |target: Target| {
        let devices = match target {
            Target { backends: [], .. } => "",
            Target { is_device: true, .. } => &devices,
            _ => "host",
        };
        let name = format!("{}{}", target.name, if target.name == active { " (active)" } else { "" });
        let parent = target.parent.map_or("", |parent| parent.as_str());
        vec![
            name.into(),
            parent.into(),
            target.backends.join(", ").into(),
            devices.into(),
            target.decorator.unwrap_or("").into(),
        ]
    };
    let rows: Vec<_> = engine.compiler.targets().iter().map(row).collect();
    call.table("", &["target", "parent", "backends", "devices", "decorator"], rows)
}

fn describe_device(call: &mut Call<'_, '_>) -> Result<String> {
    let device = call.engine().devices.selected()?;
    Ok(format!(
        "{} ({}, {})",
        device.name(),
        device.info().description,
        device.info().compute_capability.architecture()
    ))
}

pub fn device(call: &mut Call<'_, '_>) -> Result {
    match call.words[..] {
        [] => {}
        [name] => call.engine().devices.select(name)?,
        _ => return call.wrong_arguments(),
    }
    let description = describe_device(call)?;
    call.note(format!("device {description}"))
}

pub fn backend(call: &mut Call<'_, '_>) -> Result {
    let engine = call.workspace.engine();
    match call.words[..] {
        [] => {}
        [name] => {
            engine.set_backend(Some(name).filter(|&name| name != "auto" && name != "eager"))?;
            engine.tiering().is_eager = name == "eager";
        }
        _ => return call.wrong_arguments(),
    }
    let tiers = match engine.tiering().is_eager {
        true => "eager: cranelift, and llvm from each loop's first iterations on",
        false => "auto: cranelift, and llvm for hot code",
    };
    let note = format!("backend {}", engine.backend().unwrap_or(tiers));
    call.note(note)
}

pub fn sanitize(call: &mut Call<'_, '_>) -> Result {
    match call.words[..] {
        [] => {}
        [switch @ ("on" | "off")] => call.engine().devices.settings().skips_sanitizer = switch == "off",
        _ => return call.wrong_arguments(),
    }
    let state = if call.engine().devices.settings().skips_sanitizer { "off" } else { "on" };
    call.note(format!("sanitizer {state}"))
}
