//! Checks that LLVM optimises as the translation's attributes and metadata should let it.

use jitpad_llvm::Llvm;

use crate::support::{Log, Program, address, parse, unit};

fn compile(text: &str) -> (Program, Log) {
    let functions = parse(text);
    let mut log = Log::with_text();
    (Program::compile(&Llvm, &unit(&functions, 1), &mut log).unwrap(), log)
}

#[test]
fn the_inner_loop_of_a_matrix_product_is_vectorised() {
    let (program, log) = compile(include_str!("matmul.ir"));
    assert!(!log.text("llvm-simplify").contains("x double>"));
    assert!(log.text("llvm-vectorize").contains("x double>"));
    assert!(log.text("llvm-codegen").contains("mulpd") && !log.text("llvm-codegen").contains("fmadd"));

    let n = 37;
    let mut a: Vec<f64> = (0..n * n).map(|i| i as f64).collect();
    let mut c = vec![0.0; n * n];
    program.call(0, [address(&mut c), address(&mut a), n as i64]);
    let product = |at: usize| (0..n).map(|k| a[at / n * n + k] * a[k * n + at % n]).sum::<f64>();
    assert_eq!(c, (0..n * n).map(product).collect::<Vec<_>>());
}

#[test]
fn a_cold_loop_is_not_vectorised() {
    for (flag, is_vectorised) in [("", true), ("seldom", false)] {
        let (_, log) = compile(&format!(
            "lowered function fill -> None {{
            block0(v0: ptr, v1: int64):
                jump block1(int64(0))
            block1(v2: int64):
                v3: bool_ = {flag} lt v2, v1
                branch v3, block2, block3
            block2:
                v4: int64 = mul v2, int64(8)
                v5: ptr = offset v0, v4
                store[array+0] v5, v2
                v6: int64 = step v2, int64(1)
                jump block1(v6)
            block3:
                return None
            }}"
        ));
        assert_eq!(log.text("llvm-vectorize").contains("x i64>"), is_vectorised);
    }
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
