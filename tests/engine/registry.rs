use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jitpad_session::targets::{Backend, Registry};
use jitpad_session::{Session, global_registry, register_globally};

use crate::{DOT, column, transcript};

/// A registry of the built-in backends and platforms under `prefix`. Each adds its weight to `made` when it is created.
fn counting(prefix: &str, made: &Arc<AtomicUsize>) -> Registry {
    let built_in = global_registry();
    let mut registry = Registry::default();
    for (name, weight) in [("nvptx", 100), ("cranelift", 1), ("llvm", 10)] {
        let made = made.clone();
        let backend = built_in.backend(name).unwrap();
        let make = move || {
            made.fetch_add(weight, Ordering::Relaxed);
            backend
        };
        registry.add_backend(&format!("{prefix}{name}"), make).unwrap();
    }
    let made = made.clone();
    let emulator = built_in.platform("emulator").unwrap();
    let make = move || {
        made.fetch_add(1000, Ordering::Relaxed);
        emulator
    };
    registry.add_platform(&format!("{prefix}emulator"), make).unwrap();
    registry
}

#[test]
fn each_is_made_when_first_needed_and_then_shared() {
    let made = Arc::default();
    let registry = counting("", &made);
    for _ in 0..2 {
        let mut session = Session::with_registry(registry.clone());
        session.eval(&format!("{DOT}\nfrom numba import cuda\n:print-after ssa\ndot(v, v)\n:passes")).unwrap();
    }
    assert_eq!(made.load(Ordering::Relaxed), 1);
    Session::with_registry(registry).eval(&format!("{DOT}\n:target cuda\ndot(v, v)")).unwrap();
    assert_eq!(made.load(Ordering::Relaxed), 1101);
}

#[test]
fn the_cpu_path_loads_no_cuda_driver_and_starts_no_llvm() {
    let mut registry = Registry::default();
    let cranelift = global_registry().backend("cranelift").unwrap();
    registry.add_backend("cranelift", || cranelift).unwrap();
    registry.add_backend("llvm", || -> Backend { panic!("LLVM was started") }).unwrap();
    registry.add_platform("cuda", || panic!("the driver was started")).unwrap();
    assert_eq!(transcript(&mut Session::with_registry(registry), &[DOT, "float(dot(v, v))"]), "1000.0\n");
}

#[test]
fn a_merge_is_whole_or_refused_and_names_come_sorted() {
    let made = Arc::default();
    let mut registry = counting("z-", &made);
    registry.merge(&counting("a-", &made)).unwrap();
    let names = ["a-cranelift", "a-llvm", "a-nvptx", "z-cranelift", "z-llvm", "z-nvptx"];
    assert!(registry.backend_names().eq(names) && registry.platform_names().eq(["a-emulator", "z-emulator"]));

    let mut clashing = counting("b-", &made);
    clashing.add_platform("z-emulator", || unreachable!()).unwrap();
    assert_eq!(
        registry.merge(&clashing).unwrap_err().to_string(),
        "a platform named 'z-emulator' is registered already"
    );
    assert!(registry.backend_names().eq(names));
    assert_eq!(made.load(Ordering::Relaxed), 0);
}

#[test]
fn a_plugin_in_the_global_registry_reaches_new_sessions() {
    let mut plugin = Registry::default();
    let llvm = global_registry().backend("llvm").unwrap();
    plugin.add_backend("plugged", || llvm).unwrap();
    let mut earlier = Session::new();
    register_globally(&plugin).unwrap();
    assert!(register_globally(&plugin).is_err());
    assert!(earlier.eval(":backend plugged").is_err());
    let mut session = Session::new();
    session.eval(&format!("{DOT}\n:backend plugged\ndot(v, v)")).unwrap();
    assert_eq!(column(&mut session, ":passes", "pass").last().unwrap(), "llvm-codegen");
}
