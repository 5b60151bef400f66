//! What LLVM makes of the facts that the translation gives it.

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, RelocMode, Target, TargetMachine};
use jitpad_llvm::Llvm;

use crate::support::{Log, Program, address, parse, unit};

fn compile(text: &str) -> (Program, Log) {
    let (functions, mut log) = (parse(text), Log::with_text());
    (Program::compile(&Llvm, &unit(&functions, 1), &mut log).unwrap(), log)
}

#[test]
fn the_inner_loop_of_a_matrix_product_is_vectorised() {
    let (program, log) = compile(include_str!("matmul.ir"));
    assert!(!log.text("llvm-simplify").contains("x double>"));
    assert!(log.text("llvm-vectorize").contains("x double>"));
    assert!(log.text("llvm-codegen").contains("mulpd") && !log.text("llvm-codegen").contains("fmadd"));

    let n = 37;
    let (mut a, mut c): (Vec<f64>, _) = ((0..n * n).map(|i| i as f64).collect(), vec![0.0; n * n]);
    program.call(0, [address(&mut c), address(&mut a), n as i64]);
    let product = |at: usize| (0..n).map(|k| a[at / n * n + k] * a[k * n + at % n]).sum::<f64>();
    assert_eq!(c, (0..n * n).map(product).collect::<Vec<_>>());
}

#[test]
fn the_steps_together_give_the_code_of_o3_without_partial_unrolling() {
    let (_, log) = compile(include_str!("matmul.ir"));
    let triple = TargetMachine::get_default_triple();
    let (cpu, features) = (TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features());
    let (cpu, features, level) = (cpu.to_string(), features.to_string(), OptimizationLevel::Aggressive);
    let target = Target::from_triple(&triple).unwrap();
    let machine =
        target.create_target_machine(&triple, &cpu, &features, level, RelocMode::PIC, CodeModel::Small).unwrap();
    let opcodes = |phase, passes| {
        let (context, options) = (Context::create(), PassBuilderOptions::create());
        let text = MemoryBuffer::create_from_memory_range_copy(log.text(phase).as_bytes(), phase);
        let module = context.create_module_from_ir(text).unwrap();
        options.set_loop_slp_vectorization(true);
        options.set_loop_unrolling(false);
        module.run_passes(passes, &machine, options).unwrap();
        let blocks = module.get_functions().flat_map(|function| function.get_basic_block_iter());
        blocks.flat_map(|block| block.get_instructions()).map(|inst| inst.get_opcode()).collect::<Vec<_>>()
    };
    assert_eq!(opcodes("llvm-unroll", "verify"), opcodes("llvm-translate", "default<O3>"));
}

#[test]
fn only_a_fast_sum_is_reassociated() {
    for (flag, is_vectorised) in [("", false), ("fast", true)] {
        let (_, log) = compile(&format!(
            "lowered function sum -> float64 {{
            block0(v0: ptr, v1: int64):
                jump block1(int64(0), float64(0.0))
            block1(v2: int64, v3: float64):
                v4: int64 = mul v2, int64(8)
                v5: ptr = offset v0, v4
                v6: float64 = load[array+0] v5
                v7: float64 = {flag} add v3, v6
                v8: int64 = step v2, int64(1)
                v9: bool_ = lt v8, v1
                branch v9, block1(v8, v7), block2
            block2:
                return v7
            }}"
        ));
        assert_eq!(log.text("llvm-codegen").contains("addpd"), is_vectorised);
    }
}

#[test]
fn regions_and_pure_calls_let_work_be_shared() {
    let (_, log) = compile(
        "lowered function f -> float64 {
        block0(v0: ptr, v1: ptr):
            v2: float64 = load[field+0] v0
            v3: float64 = pure routine[pow] v2, v2
            store[array+0] v1, v3
            v4: float64 = load[field+0] v0
            v5: float64 = pure routine[pow] v4, v4
            return v5
        }",
    );
    let text = log.text("llvm-simplify");
    assert_eq!((text.matches("= load").count(), text.matches("call double @rt.pow").count()), (1, 1), "{text}");
}

#[test]
fn small_callees_are_inlined_and_large_ones_called_by_slot() {
    for (stores, uses_slot) in [(1, false), (6000, true)] {
        let (_, log) = compile(&format!(
            "lowered function f -> None {{\nblock0:\ncall[g]\nreturn None\n}}
            lowered function g -> None {{\nblock0:\n{}return None\n}}",
            "store[global+0] @cell[x: int], int64(1)\n".repeat(stores)
        ));
        let text = log.text("llvm-simplify");
        assert_eq!((text.contains("call void"), text.contains("@slot.g")), (uses_slot, uses_slot), "{text}");
    }
}

#[test]
fn calls_that_llvm_adds_are_linked() {
    let (program, log) = compile(
        "lowered function clear -> int64 {
        block0(v0: ptr, v1: int64):
            jump block1(int64(0))
        block1(v2: int64):
            v3: ptr = offset v0, v2
            store[array+0] v3, uint8(0)
            v4: int64 = step v2, int64(1)
            v5: bool_ = lt v4, v1
            branch v5, block1(v4), block2
        block2:
            return v4
        }",
    );
    let mut bytes = [1u8; 4];
    program.call(0, [address(&mut bytes), 3, 0]);
    assert!(log.text("llvm-codegen").contains("memset"));
    assert_eq!(bytes, [0, 0, 0, 1]);
}
