//! What the sanitizer reports, and what it lets pass.

use jitpad_device::{Access, Arguments, Error, FindingKind, LaunchOptions, LaunchShape};

use crate::support::{emulator, finding, load, module, run, sanitized};

/// A kernel with the given source lines, counted from 1. `%r8` is the address of the thread's word of `tile`.
fn kernel(lines: &[&str]) -> String {
    let body: String = lines.iter().zip(1..).map(|(code, line)| format!("\n.loc 1 {line} 1\n{code}")).collect();
    module(".shared .align 4 .b8 tile[512];", &format!("mov.u32 %r8, tile; mad.lo.u32 %r8, %t, 4, %r8; {body}"))
}

#[track_caller]
fn reports(kind: FindingKind, at_lines: &[u32], (blocks, threads): (u32, u32), lines: &[&str]) {
    let finding = finding(&kernel(lines), LaunchShape::new(blocks, threads), &sanitized());
    let line = |access: Access| access.location.unwrap().line;
    let mut found: Vec<_> = finding.other.into_iter().chain([finding.access]).map(line).collect();
    found.sort_unstable();
    assert_eq!((finding.kind, &found[..]), (kind, at_lines), "{finding}");
}

#[track_caller]
fn passes((blocks, threads): (u32, u32), lines: &[&str]) {
    run(&emulator(), &kernel(lines), LaunchShape::new(blocks, threads), &[0; 256], &sanitized()).unwrap();
}

const FILL: &str = "st.shared.u32 [%r8], %t;";
const READ_NEIGHBOUR: &str = "xor.b32 %r1, %r8, 4; ld.shared.u32 %r0, [%r1];";
const READ_OTHER_WARP: &str = "xor.b32 %r1, %r8, 128; ld.shared.u32 %r0, [%r1];";

#[test]
fn a_plain_increment_races_between_lanes_and_between_blocks() {
    let increment = ["ld.global.u32 %r0, [%data];", "add.u32 %r0, %r0, 1; st.global.u32 [%data], %r0;"];
    reports(FindingKind::Race, &[1, 2], (1, 2), &increment);
    reports(FindingKind::Race, &[1, 2], (2, 1), &increment);
    let finding = finding(&kernel(&increment), LaunchShape::new(1, 2), &sanitized());
    assert_eq!(
        finding.to_string(),
        "in kernel kernel: a data race on global memory: thread (0, 0, 0) of block (0, 0, 0) writes at line 2; \
         thread (1, 0, 0) of block (0, 0, 0) reads at line 1"
    );
}

#[test]
fn barriers_order_what_they_cover() {
    reports(FindingKind::Race, &[1, 2], (1, 64), &[FILL, READ_NEIGHBOUR]);
    passes((3, 64), &[FILL, "bar.sync 0;", READ_OTHER_WARP]);
    passes((1, 64), &[FILL, "bar.warp.sync -1;", READ_NEIGHBOUR]);
    reports(FindingKind::Race, &[1, 3], (1, 64), &[FILL, "bar.warp.sync -1;", READ_OTHER_WARP]);
    reports(FindingKind::Race, &[3, 4], (1, 64), &[FILL, "bar.sync 0;", READ_NEIGHBOUR, "st.shared.u32 [%r8], 99;"]);
}

#[test]
fn stores_race_only_if_their_values_differ() {
    passes((4, 64), &["st.global.u32 [%data], 1;", "ld.global.u32 %r0, [%data];"]);
    reports(FindingKind::Race, &[1, 1], (1, 64), &["st.global.u32 [%data], %t;"]);
    passes((4, 64), &["cvt.u64.u32 %d0, %i; add.u64 %d0, %d0, %data; st.global.u8 [%d0], %t;"]);
}

#[test]
fn atomics_race_only_with_plain_stores_and_reads_of_partial_sums() {
    let add = "red.global.add.u32 [%data], 1;";
    passes((4, 64), &[add]);
    passes((4, 64), &["ld.global.u32 %r0, [%data];", "atom.global.cas.b32 %r0, [%data], %r0, %i;"]);
    reports(FindingKind::Race, &[1, 2], (1, 64), &["setp.eq.u32 %p0, %t, 0; @%p0 st.global.u32 [%data], 5;", add]);
    reports(FindingKind::Race, &[1, 2], (1, 64), &[add, "ld.global.u32 %r0, [%data];"]);
}

#[test]
fn a_message_needs_a_fence() {
    let message = |fence| {
        [
            "setp.ne.u32 %p0, %i, 0; @%p0 bra wait; st.global.u32 [%data+8], 7;",
            fence,
            "atom.global.exch.b32 %r0, [%data], 1; ret;",
            "wait: atom.global.or.b32 %r0, [%data], 0; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;",
            "ld.global.u32 %r0, [%data+8];",
        ]
    };
    passes((2, 1), &message("membar.gl;"));
    reports(FindingKind::Race, &[1, 5], (1, 2), &message(""));
}

#[test]
fn threads_that_report_an_error_and_leave_disturb_nothing() {
    passes(
        (4, 64),
        &[
            "setp.lt.u32 %p0, %t, 40; @%p0 bra work;",
            "atom.global.cas.b32 %r0, [%data], 0, 1; setp.eq.u32 %p0, %r0, 0; @%p0 st.global.u32 [%data+4], %i; ret;",
            "work: bar.sync 0; shfl.sync.idx.b32 %r0, %t, 0, 31, -1;",
        ],
    );
}

#[test]
fn divergent_barriers_name_both_lines() {
    for threshold in [5, 32] {
        let branch = format!("setp.ge.u32 %p0, %t, {threshold}; @%p0 bra join;");
        let lines = [&branch, "bar.sync 0;", "join: bar.sync 0;"];
        reports(FindingKind::Barrier, &[2, 3], (1, 64), &lines);
        run(&emulator(), &kernel(&lines), LaunchShape::new(1, 64), &[0], &LaunchOptions::default()).unwrap();
    }
    let lines = ["setp.ge.u32 %p0, %t, 5; @%p0 bra join;", "bar.warp.sync -1;", "join: bar.sync 0;"];
    reports(FindingKind::Barrier, &[2, 3], (1, 32), &lines);
}

#[test]
fn shared_and_local_memory_start_undefined() {
    let half_fill = "setp.lt.u32 %p0, %i, 100; @%p0 st.shared.u32 [%r8], 1;";
    reports(FindingKind::Uninitialized, &[3], (2, 64), &[half_fill, "bar.sync 0;", READ_NEIGHBOUR]);
    reports(FindingKind::Uninitialized, &[1], (1, 1), &["red.shared.add.u32 [tile], 1;"]);
    reports(
        FindingKind::Uninitialized,
        &[2],
        (1, 1),
        &[".local .b32 x[2]; st.local.u32 [x], 1;", "ld.local.u32 %r0, [x+4];"],
    );
}

#[test]
fn copies_carry_definedness() {
    let device = emulator();
    let read = load(&device, &kernel(&["ld.global.u64 %d0, [%own];"])).unwrap();
    let half = device.allocate::<u64>(2).unwrap();
    let copy = device.upload(&[1u64, 2]).unwrap();
    half.copy_from_host(0, &[1]).unwrap();
    copy.copy_from_device(0, &half).unwrap();
    let mut stream = device.create_stream().unwrap();
    let mut launch = |threads| {
        stream
            .then_launch(&read, LaunchShape::new(1, threads), Arguments::new().push(&copy), &sanitized())
            .synchronize()
    };
    assert_eq!(launch(1), Ok(()));
    assert!(matches!(launch(2), Err(Error::Finding(finding)) if finding.kind == FindingKind::Uninitialized));
    copy.slice(1, 1).unwrap().memset(0).unwrap();
    assert_eq!(launch(2), Ok(()));
}
