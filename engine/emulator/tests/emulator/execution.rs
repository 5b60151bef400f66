//! Control flow, calls, data, and threads that work together.

use std::iter;
use std::sync::{Arc, Mutex};

use jitpad_device::{LaunchOptions, LaunchShape};

use crate::support::{check, emulator, module, run};

#[test]
fn every_thread_of_a_three_dimensional_grid_runs_once() {
    let axes = ["ctaid.z", "ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"];
    let index = axes.map(|axis| format!("mov.u32 %r1, %n{axis}; mov.u32 %r2, %{axis}; mad.lo.u32 %r0, %r0, %r1, %r2;"));
    let body = format!("mov.u32 %r0, 0; {} mad.wide.u32 %d0, %r0, 8, %data; red.add.u64 [%d0], 1;", index.concat());
    check(&module("", &body), LaunchShape::new((4, 3, 2), (3, 5, 7)), iter::repeat_n(1, 24 * 105));
}

#[test]
fn lanes_meet_again_after_a_loop_whose_body_is_placed_last() {
    let body = "mov.u32 %r0, 0;
        head: setp.lt.u32 %p0, %r0, %t; @%p0 bra body;
        activemask.b32 %r1; mov.b64 %d0, {%r0, %r1}; st.global.u64 [%own], %d0; ret;
        body: add.u32 %r0, %r0, 1; and.b32 %r2, %t, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra head; bra head;";
    check(&module("", body), LaunchShape::new(1, 32), (0..32).map(|lane| 0xffff_ffff << 32 | lane));
}

#[test]
fn a_jump_table_sends_each_lane_its_own_way() {
    let body = "rem.u32 %r0, %t, 3; table: .branchtargets a, b, c; brx.idx %r0, table;
        a: st.global.u64 [%own], 10; ret; b: st.global.u64 [%own], 11; ret; c: st.global.u64 [%own], 12;";
    check(&module("", body), LaunchShape::new(1, 40), (0..40).map(|thread| 10 + thread % 3));
}

#[test]
fn recursion_keeps_registers_and_local_memory_apart() {
    let fibonacci = ".func (.param .b32 result) fibonacci(.param .b32 n) {
        .reg .pred %p; .reg .b32 %r<4>; .local .b32 saved;
        ld.param.b32 %r0, [n]; setp.lt.u32 %p, %r0, 2; @%p bra done;
        { .param .b32 a; .param .b32 r; sub.u32 %r1, %r0, 1; st.param.b32 [a], %r1;
          call (r), fibonacci, (a); ld.param.b32 %r2, [r]; st.local.b32 [saved], %r2; }
        { .param .b32 a; .param .b32 r; sub.u32 %r1, %r0, 2; st.param.b32 [a], %r1;
          call (r), fibonacci, (a); ld.param.b32 %r2, [r]; }
        ld.local.b32 %r3, [saved]; add.u32 %r0, %r2, %r3;
        done: st.param.b32 [result], %r0; ret; }";
    let body =
        "{ .param .b32 a; .param .b32 r; st.param.b32 [a], %t; call (r), fibonacci, (a); ld.param.b32 %r0, [r]; }
        st.global.u32 [%own], %r0;";
    check(&module(fibonacci, body), LaunchShape::new(1, 11), [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55]);
}

#[test]
fn initializers_may_hold_addresses() {
    let declarations = ".func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }
        .const .align 2 .b8 bytes[4] = {1, 2, 3};
        .global .align 16 .u64 table[2] = {generic(bytes)+2, seven};";
    let body = "ld.global.v2.u64 {%d0, %d1}, [table]; ld.u16 %d2, [%d0]; st.global.u64 [%data], %d2;
        { .param .b32 r; prototype: .callprototype (.param .b32 _) _ (); call (r), %d1, (), prototype;
          ld.param.b32 %r0, [r]; st.global.u32 [%data+8], %r0; }";
    check(&module(declarations, body), LaunchShape::new(1, 1), [3, 7]);
}

#[test]
fn a_barrier_publishes_shared_memory_and_counts_votes() {
    let body = ".shared .align 4 .b8 tile[400]; mov.u32 %r0, tile;
        mad.lo.u32 %r1, %t, 4, %r0; st.shared.u32 [%r1], %i;
        setp.lt.u32 %p0, %t, 40; bar.red.popc.u32 %r2, 0, %p0;
        mad.lo.s32 %r1, %t, -4, %r0; ld.shared.u32 %r3, [%r1+396]; mov.b64 %d0, {%r3, %r2}; st.global.u64 [%own], %d0;";
    check(&module("", body), LaunchShape::new(50, 100), (0..5000).map(|i| 40 << 32 | (i / 100 * 100 + 99 - i % 100)));
}

#[test]
fn shuffles_and_votes() {
    let each_lane = |code: &str, expected: fn(u64) -> u64| {
        let body = format!("setp.lt.u32 %p0, %t, 5; {code}; st.global.u32 [%own], %r0;");
        check(&module("", &body), LaunchShape::new(1, 32), (0..32).map(expected));
    };
    each_lane("shfl.sync.down.b32 %r0, %t, 3, 31, -1", |lane| if lane < 29 { lane + 3 } else { lane });
    each_lane("shfl.sync.up.b32 %r0, %t, 1, 0x1800, -1", |lane| if lane % 8 == 0 { lane } else { lane - 1 });
    each_lane("shfl.sync.bfly.b32 %r0, %t, 5, 31, -1", |lane| lane ^ 5);
    each_lane("shfl.sync.idx.b32 %r0, %t, 2, 0x101f, -1", |lane| lane / 16 * 16 + 2);
    each_lane("shfl.sync.up.b32 %r1|%p1, %t, 4, 0, -1; selp.b32 %r0, 1, 0, %p1", |lane| (lane >= 4).into());
    each_lane("vote.sync.ballot.b32 %r0, !%p0, -1", |_| 0xffff_ffe0);
    each_lane("vote.sync.all.pred %p1, %p0, -1; selp.b32 %r0, 1, 0, %p1", |_| 0);
    each_lane("shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1", |lane| 0xf << (lane / 4 * 4));
    let on_two_paths = "@%p0 bra low; shfl.sync.idx.b32 %r0, %t, 1, 31, -1; bra join;
        low: shfl.sync.idx.b32 %r0, %t, 9, 31, -1; join: bar.warp.sync -1";
    each_lane(on_two_paths, |lane| if lane < 5 { 9 } else { 1 });
}

#[test]
fn a_spin_lock_is_fair_to_lanes_warps_and_blocks() {
    let body = "retry: atom.global.cas.b32 %r0, [%data], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra retry;
        membar.gl; ld.volatile.global.u64 %d0, [%data+8]; add.u64 %d0, %d0, 1; st.volatile.global.u64 [%data+8], %d0;
        membar.gl; atom.global.exch.b32 %r0, [%data], 0;";
    check(&module("", body), LaunchShape::new(6, 100), [0, 600]);
}

#[test]
fn a_block_may_wait_for_later_blocks() {
    let body = "st.global.u64 [%own+8], 5; membar.gl; red.global.add.u32 [%data], 1;
        wait: atom.global.add.u32 %r0, [%data], 0; setp.lt.u32 %p0, %r0, 3; @%p0 bra wait;
        ld.volatile.global.u64 %d0, [%data+24]; red.global.add.u64 [%data+32], %d0;";
    check(&module("", body), LaunchShape::new(3, 1), [3, 5, 5, 5, 15]);
}

#[test]
fn printf_follows_c_and_keeps_blocks_in_order() {
    let array = |name: &str, text: &str| {
        let bytes: Vec<_> = text.bytes().map(|byte| byte.to_string()).collect();
        format!(".global .b8 {name}[{}] = {{{}}};", text.len() + 1, bytes.join(", "))
    };
    let declarations = array("format", "%d %lld %8.3f|%-4s|%#x %g%% %c\n") + &array("word", "hi");
    let body = ".local .align 8 .b8 values[56];
        st.local.u32 [values], %i; st.local.u64 [values+8], -5000000000; st.local.f64 [values+16], 3.14159;
        cvta.global.u64 %d0, word; st.local.u64 [values+24], %d0; st.local.u32 [values+32], 255;
        st.local.f64 [values+40], 1e-7; st.local.u32 [values+48], 65;
        cvta.global.u64 %d0, format; cvta.local.u64 %d1, values;
        { .param .b64 a; .param .b64 b; .param .b32 r; st.param.b64 [a], %d0; st.param.b64 [b], %d1;
          call.uni (r), vprintf, (a, b); }";
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = printed.clone();
    let print = Arc::new(move |text: &str| sink.lock().unwrap().push_str(text));
    let options = LaunchOptions { print: Some(print), ..LaunchOptions::default() };
    run(&emulator(), &module(&declarations, body), LaunchShape::new(100, 3), &[0], &options).unwrap();
    let expected: String = (0..300).map(|i| format!("{i} -5000000000    3.142|hi  |0xff 1e-07% A\n")).collect();
    assert_eq!(*printed.lock().unwrap(), expected);
}
