//! Bad PTX and bad kernels, with the sanitizer off.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jitpad_device::{Arguments, Dim3, Error, FindingKind, LaunchOptions, LaunchShape, Location, Platform};
use jitpad_emulator::EmulatorPlatform;

use crate::support::{emulator, finding, load, module, run, sanitized};

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (body, expected) in [
        ("wmma.load.a.sync %r0;", "the emulator does not support `wmma.load.a.sync`"),
        ("add.bogus.s32 %r0, 1, 2;", "the emulator does not support `add.bogus.s32`"),
        ("add.s32 %r0, 1;", "`add.s32` has the wrong operands"),
        ("add.s32 %r16, 1, 2;", "`%r16` is not declared"),
        ("bra nowhere;", "there is no label `nowhere`"),
        ("call.uni malloc, ();", "`malloc` is not defined"),
        ("add.s32 %r0 1;", "expected `;`, found `1`"),
        (".local .b8 big[1000000]; st.local.u8 [big], 0;", "1000000 bytes of local memory"),
    ] {
        let message = load(&emulator(), &module("", body)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_wild_address_is_an_error() {
    for (body, expected) in [
        ("ld.global.u32 %r0, [0];", "the address 0x0 is outside every allocation"),
        ("st.u32 [%data+2048], 0;", "4 bytes at offset 2048 are outside the 2048 bytes of global memory"),
        ("ld.global.u64 %d0, [%data+4];", "8 bytes at offset 4 of global memory are misaligned"),
        ("st.shared.u8 [16], 0;", "1 bytes at offset 16 are outside the 0 bytes of shared memory"),
        ("cvta.const.u64 %d0, table; st.u32 [%d0], 0;", "a write to read-only memory"),
    ] {
        let ptx = module(".const .b32 table = 1;", &format!("setp.ne.u32 %p0, %i, 70; @%p0 ret;\n.loc 1 7 3\n{body}"));
        let finding = finding(&ptx, LaunchShape::new(4, 64), &LaunchOptions::default());
        assert_eq!((finding.kind, finding.message.as_str()), (FindingKind::BadAddress, expected));
        assert_eq!(finding.access.location, Some(Location { file: 1, line: 7, column: 3 }));
        assert_eq!((finding.access.block, finding.access.thread), (Dim3::new(1, 0, 0), Dim3::new(6, 0, 0)));
    }
}

#[test]
fn traps_and_endless_recursion_stop_the_kernel() {
    for body in ["trap;", "call again;"] {
        let ptx = module(".func again() { call again; ret; }", body);
        assert_eq!(finding(&ptx, LaunchShape::new(1, 2), &LaunchOptions::default()).kind, FindingKind::Trap);
    }
}

#[test]
fn an_endless_kernel_can_be_interrupted() {
    let device = emulator();
    for body in ["spin: bra spin;", "spin: bar.sync 0; bra spin;"] {
        let polls = AtomicU32::new(0);
        let interrupt = Arc::new(move || polls.fetch_add(1, Ordering::Relaxed) > 20);
        let options = LaunchOptions { interrupt: Some(interrupt), ..LaunchOptions::default() };
        assert_eq!(run(&device, &module("", body), LaunchShape::new(9, 64), &[0], &options), Err(Error::Interrupted));
    }
}

#[test]
fn static_shared_memory_has_a_gpus_limit() {
    let ptx = module(".shared .b8 a[40000]; .shared .b8 b[10000];", "st.shared.u8 [a], 1; st.shared.u8 [b], 1;");
    let error = run(&emulator(), &ptx, LaunchShape::new(1, 1), &[0], &sanitized()).unwrap_err().to_string();
    assert!(error.ends_with("needs 50000 bytes of shared memory, and the limit is 49152"), "{error}");
}

#[test]
fn the_size_of_the_arguments_is_checked() {
    let device = emulator();
    let kernel = load(&device, &module("", "")).unwrap();
    let mut stream = device.create_stream().unwrap();
    let error = stream.then_launch(&kernel, LaunchShape::new(1, 1), &Arguments::new(), &sanitized()).take_error();
    assert_eq!(
        error.unwrap_err().to_string(),
        "cannot launch kernel: the kernel takes 8 bytes of arguments, and was given 0"
    );
}

#[test]
fn memory_returns_with_its_last_handle() {
    let device = EmulatorPlatform::with_memory(1000).device(0).unwrap();
    let used = || device.memory_usage().map(|usage| usage.total_bytes - usage.free_bytes).unwrap();
    let slice = device.allocate::<u32>(100).unwrap().slice(1, 1).unwrap();
    let kernel = load(&device, &module(".global .b8 g[16];", "st.global.u8 [g], 1;")).unwrap();
    load(&device, &module(".global .b8 g[16];", "st.global.u8 [g], 1; nonsense;")).unwrap_err();
    assert_eq!(used(), 416);
    drop((slice, kernel));
    assert_eq!(used(), 0);
}
