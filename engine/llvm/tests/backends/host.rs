//! Control flow, memory and calls, on both host backends.

use std::sync::atomic::{AtomicI64, Ordering};

use jitpad_cranelift::Cranelift;
use jitpad_ir::FunctionId;

use crate::support::{Log, Program, address, host_backends, parse, unit};

fn check(text: &str, runs: &[([i64; 3], i64)]) {
    for (name, backend) in host_backends() {
        let program = Program::new(&*backend, text);
        for &(args, expected) in runs {
            assert_eq!(program.call(0, args), expected, "{name}: {args:?}");
        }
    }
}

const FIBONACCI: &str = "lowered function fibonacci -> int64 {
    block0(v0: int64):
        jump block2
    block1:
        return v2
    block5:
        v9: int64 = neg v9
        jump block3(v9, v9, v9)
    block2:
        v1: int64 = sub v0, int64(1)
        jump block3(int64(0), int64(1), v1)
    block3(v2: int64, v3: int64, v4: int64):
        v5: int64 = add v2, v3
        v6: int64 = step v4, int64(-1)
        v7: bool_ = lt v4, int64(0)
        branch v7, block1, block3(v3, v5, v6)
    }";

#[test]
fn blocks_may_be_out_of_order_or_unreachable() {
    check(FIBONACCI, &[([0, 0, 0], 0), ([50, 0, 0], 12_586_269_025)]);
}

#[test]
fn both_edges_may_go_to_one_block() {
    let text = "lowered function f -> int64 {
        block0(v0: int64, v1: int64):
            v2: bool_ = lt v0, v1
            branch v2, block1(v0, v1), block1(v1, v0)
        block1(v3: int64, v4: int64):
            v5: bool_ = eq v3, v4
            branch v5, block2, block3
        block2 cold:
            return int64(-1)
        block3:
            v6: int64 = sub v4, v3
            return v6
        }";
    check(text, &[([3, 10, 0], 7), ([10, 3, 0], 7), ([1, 1, 0], -1)]);
}

#[test]
fn functions_call_each_other() {
    let text = "lowered function collatz -> int64 {
        block0(v0: int64):
            v1: bool_ = eq v0, int64(1)
            branch v1, block1, block2
        block1:
            call[count] @site[1]
            v2: int64 = load[global+0] @site[1]
            return v2
        block2:
            call[count] @site[1]
            v3: bool_ = pure routine[is_odd] v0
            v4: int64 = mul v0, int64(3)
            v5: int64 = add v4, int64(1)
            v6: int64 = shr v0, int64(1)
            v7: int64 = select v3, v5, v6
            v8: int64 = call[collatz] v7
            return v8
        }
        lowered function count -> None {
        block0(v0: ptr):
            v1: int64 = load[global+0] v0
            v2: int64 = add v1, int64(1)
            store[global+0] v0, v2
            return None
        }";
    check(text, &[([27, 0, 0], 112)]);
}

#[test]
fn small_integers_are_widened_for_c() {
    let text = "lowered function f -> int64 {
        block0(v0: int64):
            v1: int8 = cast v0
            v2: uint8 = cast v0
            v3: int16 = cast v0
            v4: bool_ = ne v0, int64(0)
            v5: int32 = routine[sum_of_words] v1, v2, v3, v4
            v6: int64 = cast v5
            return v6
        }";
    check(text, &[([0x1234_80ff, 0, 0], -1 + 255 - 0x7f01 + 1)]);
}

#[test]
fn a_slot_is_read_at_each_call() {
    let caller = "lowered function f -> int64 {\nblock0(v0: int64):\nv1: int64 = call[g] v0\nreturn v1\n}";
    let negate = "lowered function g -> int64 {\nblock0(v0: int64):\nv1: int64 = neg v0\nreturn v1\n}";
    for (name, backend) in host_backends() {
        let program = Program::new(&*backend, caller);
        for (callee, expected) in [(negate, -10), (FIBONACCI, 55)] {
            let callee = Program::new(&Cranelift::default(), callee);
            program.linker.slots[1].store(callee.code.entry(FunctionId::from_u32(0)), Ordering::Relaxed);
            assert_eq!(program.call(0, [10, 0, 0]), expected, "{name}");
        }
    }
}

#[test]
fn reserved_memory_is_aligned_and_lasts_across_iterations() {
    let text = "lowered function f -> int64 {
        block0(v0: int64):
            v1: ptr = reserve[stack 1]
            store[any+0] v1, int8(1)
            jump block1(int64(0))
        block1(v2: int64):
            v3: ptr = reserve[stack 300000]
            v4: ptr = offset v3, v2
            store[array+0] v4, v2
            v5: int64 = add v2, int64(8)
            v6: bool_ = lt v5, int64(300000)
            branch v6, block1(v5), block2
        block2:
            v7: ptr = offset v3, v0
            v8: int64 = load[array+16] v7
            v9: int64 = cast v3
            v10: int64 = and v9, int64(15)
            v11: int64 = add v8, v10
            return v11
        }";
    check(text, &[([0, 0, 0], 16), ([200_000, 0, 0], 200_016)]);
}

#[test]
fn the_any_region_overlaps_the_others() {
    let text = "lowered function f -> int64 {
        block0(v0: ptr, v1: ptr):
            store[field+0] v0, int64(1)
            store[any+0] v1, int64(2)
            v2: int64 = load[field+0] v0
            return v2
        }";
    let mut word = [0i64];
    let word = address(&mut word);
    check(text, &[([word, word, 0], 2)]);
}

#[test]
fn a_volatile_load_sees_another_thread() {
    let text = "lowered function f -> int64 {
        block0(v0: ptr):
            v1: int64 = load[volatile+0] v0
            store[volatile+8] v0, int64(1)
            v2: int64 = load[volatile+0] v0
            jump block1
        block1:
            v3: int64 = load[volatile+0] v0
            v4: bool_ = eq v3, v1
            branch v4, block1, block2
        block2:
            return v3
        }";
    for (name, backend) in host_backends() {
        let program = Program::new(&*backend, text);
        let words = [AtomicI64::new(0), AtomicI64::new(0)];
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while words[1].load(Ordering::Acquire) == 0 {
                    std::thread::yield_now();
                }
                words[0].store(7, Ordering::Release);
            });
            assert_eq!(program.call(0, [words.as_ptr() as i64, 0, 0]), 7, "{name}");
        });
    }
}

#[test]
fn floats_are_not_contracted_and_libm_is_not_rewritten() {
    let text = "lowered function f -> int64 {
        block0(v0: ptr):
            v1: float64 = load[array+0] v0
            v2: float64 = mul v1, float64(10.0)
            v3: float64 = sub v2, float64(1.0)
            v4: float64 = pure routine[pow] float64(10.0), v1
            store[array+0] v0, v3
            store[array+8] v0, v4
            return int64(0)
        }";
    for (name, backend) in host_backends() {
        let program = Program::new(&*backend, text);
        for x in (1..2000).map(|n| f64::from(n) / 10.0) {
            let mut memory = [x, 0.0];
            program.call(0, [address(&mut memory), 0, 0]);
            assert_eq!(memory, [x * 10.0 - 1.0, std::hint::black_box(10f64).powf(x)], "{name}");
        }
    }
}

#[test]
fn phases_are_reported_as_listed_with_text_on_request() {
    let functions = parse(FIBONACCI);
    for (name, backend) in host_backends() {
        for mut log in [Log::default(), Log::with_text()] {
            Program::compile(&*backend, &unit(&functions, 1), &mut log).unwrap();
            assert_eq!(log.phases.iter().map(|phase| (phase.name, phase.stage)).collect::<Vec<_>>(), backend.phases());
            for phase in &log.phases {
                assert_eq!(
                    phase.text.as_ref().map(|printed| printed.text.contains("ret")),
                    log.wants_text.then_some(true),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn what_cannot_be_translated_is_an_error_and_the_backend_carries_on() {
    for (name, backend) in host_backends() {
        for (line, message) in [
            ("routine[absent]", "there is no routine named absent"),
            ("poll", "cannot translate `poll` in f"),
            ("v0: ptr = reserve[shared 8]", "cannot translate `v0: ptr = reserve[shared 8]` in f"),
            ("v0: int8 = sqrt int8(4)", "cannot translate `v0: int8 = sqrt int8(4)` in f"),
        ] {
            // The verifier would refuse the last, but it is off by default.
            let text = format!("lowered function f -> None {{\nblock0:\n{line}\nreturn None\n}}");
            let functions = jitpad_ir::Function::parse_all(&text).unwrap();
            let error = Program::compile(&*backend, &unit(&functions, 1), &mut Log::default()).err().unwrap();
            assert!(error.to_string().ends_with(message), "{name}: {error}");
        }
        assert_eq!(Program::new(&*backend, FIBONACCI).call(0, [10, 0, 0]), 55);
    }
}
