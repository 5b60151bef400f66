//! The PTX that kernels become. With `JITPAD_PTXAS` naming NVIDIA's assembler, it must accept each module.

use std::io::Write;
use std::process::Command;

use jitpad_ir::{FileId, Span};
use jitpad_llvm::Nvptx;
use jitpad_targets::{BackendError, DeviceBackend, DeviceOptions, KernelLimits};

use crate::support::{Log, parse, unit};

const OPTIONS: DeviceOptions<'static> = DeviceOptions {
    entry: "entry",
    kernel: Some(KernelLimits { max_threads: None, min_blocks: None, max_registers: None }),
    capability: (7, 5),
    flushes_subnormals: false,
    sanitize: false,
    provides_math: true,
    data: &|symbol| symbol.to_string().into_bytes(),
    line: &|_, location| location.span.map_or(0, |span| span.start),
};

/// Compiles a kernel, giving the nth instruction of each function line 100 + n.
fn compile_with(backend: &Nvptx, text: &str, options: &DeviceOptions<'_>) -> Result<String, BackendError> {
    let mut functions = parse(text);
    for function in &mut functions {
        for (inst, line) in function.insts().zip(100..).collect::<Vec<_>>() {
            function[inst].location.span = Some(Span { file: FileId::from_u32(0), start: line, end: line });
        }
    }
    let ptx = backend.compile(&unit(&functions, functions.len()), options, &mut Log::default())?;
    if let Some(ptxas) = std::env::var_os("JITPAD_PTXAS") {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(ptx.as_bytes()).unwrap();
        let architecture = format!("-arch=sm_{}{}", options.capability.0, options.capability.1);
        let output =
            Command::new(ptxas).args([&architecture, "-c", "-o", "/dev/null"]).arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{}\n{ptx}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(ptx)
}

fn compile(text: &str, options: &DeviceOptions<'_>) -> String {
    compile_with(&Nvptx::with_libdevice(None), text, options).unwrap()
}

fn kernel(body: &str) -> String {
    format!(
        "lowered function k -> None {{
        block0(v0: ptr, v1: float64, v2: bool_):
            v3: int32 = pure routine[llvm.nvvm.read.ptx.sreg.tid.x]
            v4: int64 = cast v3
            v5: int64 = mul v4, int64(8)
            v6: ptr = offset v0, v5
            v7: float64 = load[array+0] v6
            {body}
            return None
        }}\n"
    )
}

#[track_caller]
fn assert_counts(ptx: &str, counts: &[(&str, usize)]) {
    for &(text, count) in counts {
        assert_eq!(ptx.matches(text).count(), count, "{text} in\n{ptx}");
    }
}

#[test]
fn a_kernel_uses_global_memory_and_contracts_only_when_fast() {
    for (flag, fused) in [("", 0), ("fast", 1)] {
        let body = format!("v8: float64 = {flag} mul v7, v1\nv9: float64 = {flag} add v8, v1\nstore[array+0] v6, v9");
        let ptx = compile(&kernel(&body), &OPTIONS);
        assert_counts(&ptx, &[(".entry entry(", 1), ("ld.global", 1), ("st.global", 1), ("%tid.x", 1)]);
        assert_counts(&ptx, &[("fma.rn.f64", fused), ("mul.rn.f64", 1 - fused), (".loc\t1 107 ", 1), (", debug", 0)]);
    }
}

#[test]
fn each_gpu_gets_the_newest_architecture_that_it_runs() {
    for (capability, version, target) in
        [((5, 0), "8.0", 50), ((8, 7), "8.0", 86), ((9, 0), "8.0", 90), ((12, 1), "8.7", 120)]
    {
        let ptx = compile(&kernel("v8: float64 = atomic[add] v0, v7"), &DeviceOptions { capability, ..OPTIONS });
        assert!(ptx.contains(&format!(".version {version}\n.target sm_{target}\n")), "{ptx}");
    }
    let error = compile_with(&Nvptx::default(), &kernel(""), &DeviceOptions { capability: (3, 5), ..OPTIONS });
    assert!(matches!(error, Err(BackendError::Unavailable(_))));
}

#[test]
fn shared_memory_and_constant_data_have_their_spaces() {
    let body = r#"v8: ptr = reserve[shared 256]
        v9: ptr = reserve[shared 0]
        v10: ptr = offset v8, v5
        v11: ptr = offset @text["é"], v4
        v12: uint8 = load[frozen+0] v11
        store[array+0] v10, v7
        store[array+0] v9, v12
        routine[llvm.nvvm.barrier.cta.sync.aligned.all] int32(0)
        v13: float64 = load[array+8] v8
        v14: float64 = atomic[add] v0, v13"#;
    let ptx = compile(&kernel(body), &OPTIONS);
    assert_counts(&ptx, &[(".extern .shared .align 16", 1), (".shared .align 16", 2), (".global .align 16", 1)]);
    assert_counts(&ptx, &[("st.shared", 2), ("ld.shared", 1), ("bar.sync", 1), ("global.add.f64", 1)]);
}

#[test]
fn a_sanitized_build_keeps_accesses_and_barriers() {
    let arm = "routine[llvm.nvvm.barrier.cta.sync.aligned.all] int32(0)\nstore[array+0] v8, v1\njump block3";
    let text = kernel(&format!(
        "v8: ptr = reserve[shared 8]\nbranch v2, block1, block2\nblock1:\n{arm}\nblock2:\n{arm}\nblock3:"
    ));
    assert_counts(&compile(&text, &OPTIONS), &[("st.", 0), ("ld.global", 0)]);
    let ptx = compile(&text, &DeviceOptions { sanitize: true, ..OPTIONS });
    assert_counts(&ptx, &[("bar.sync", 2), ("st.volatile.shared", 2), ("ld.volatile.global", 1)]);
    assert_counts(&ptx, &[(".loc\t1 106 ", 1), (".loc\t1 107 ", 1), (".loc\t1 108 ", 1)]);
}

#[test]
fn helpers_are_inlined_unless_recursive() {
    let helpers = "lowered function <lambda> -> int64 {
        block0(v0: int64):
            v1: int64 = call[tree] v0
            v2: int64 = not v1
            return v2
        }
        lowered function tree -> int64 {
        block0(v0: int64):
            v1: bool_ = lt v0, int64(2)
            branch v1, block1, block2
        block1:
            return v0
        block2:
            v2: int64 = shr v0, int64(1)
            v3: int64 = call[tree] v2
            v4: int64 = sub v3, v0
            v5: int64 = call[tree] v4
            v6: int64 = mul_high v3, v5
            return v6
        }";
    let ptx = compile(&(kernel("v8: int64 = call[<lambda>] v4\nstore[array+0] v6, v8") + helpers), &OPTIONS);
    assert_counts(&ptx, &[("lambda", 0), ("tree_fn2, ", 3), (".visible", 1)]);
}

const SINE: &str = "v8: float64 = pure routine[__nv_sin] v7\nstore[array+0] v6, v8";

#[test]
fn without_libdevice_the_device_must_provide_math() {
    assert_counts(&compile(&kernel(SINE), &OPTIONS), &[(".extern .func", 1)]);
    let options = DeviceOptions { provides_math: false, ..OPTIONS };
    for (file, advice) in [
        (None, "pip install nvidia-cuda-nvcc-cu12"),
        (Some("absent.bc".into()), "cannot read absent.bc"),
        (Some("Cargo.toml".into()), "is not LLVM bitcode"),
    ] {
        let backend = Nvptx::with_libdevice(file);
        let error = compile_with(&backend, &kernel(SINE), &options);
        assert!(matches!(&error, Err(BackendError::Unavailable(message)) if message.contains(advice)), "{error:?}");
        assert!(compile_with(&backend, &kernel(""), &options).is_ok());
    }
}

#[test]
fn only_what_is_called_is_linked() {
    let context = inkwell::context::Context::create();
    let source = "define double @__nv_sin(double %x) {\n%y = call double @__nv_fabs(double %x)\nret double %y\n}
        define double @__nv_fabs(double %x) {\n%y = call double @llvm.fabs.f64(double %x)\nret double %y\n}
        define double @__nv_cos(double %x) {\nret double %x\n}";
    let source = inkwell::memory_buffer::MemoryBuffer::create_from_memory_range_copy(source.as_bytes(), "library");
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(context.create_module_from_ir(source).unwrap().write_bitcode_to_path(file.path()));

    let backend = Nvptx::with_libdevice(Some(file.path().into()));
    let functions = parse(&kernel(SINE));
    let mut log = Log::with_text();
    let ptx = backend.compile(&unit(&functions, 1), &OPTIONS, &mut log).unwrap();
    assert_eq!(log.phases.iter().map(|phase| (phase.name, phase.stage)).collect::<Vec<_>>(), backend.phases());
    assert_counts(log.text("link-libdevice"), &[("define internal", 2), ("__nv_cos", 0)]);
    assert_counts(&ptx, &[("abs.f64", 1), ("__nv_", 0)]);
}

#[test]
fn a_wrong_intrinsic_is_an_error() {
    for (body, message) in [
        ("routine[llvm.nvvm.absent]", "neither an intrinsic"),
        ("v8: int64 = routine[llvm.nvvm.read.ptx.sreg.tid.y]", "incorrect return type"),
        ("call[elsewhere]", "cannot translate `call[elsewhere]`"),
    ] {
        let error = compile_with(&Nvptx::default(), &kernel(body), &OPTIONS).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
