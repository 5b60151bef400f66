//! The counts of a profile.

use jitpad_device::{Arguments, LaunchOptions, LaunchShape};

use crate::support::{emulator, load, module};

#[test]
fn counts_are_kept_for_each_source_line() {
    let body = ".shared .align 8 .b8 tile[8192]; mov.u32 %r8, tile;
        .loc 1 1 1
        ld.global.u64 %d0, [%own];
        .loc 1 2 1
        mad.wide.u32 %d1, %t, 64, %data; ld.global.u32 %r0, [%d1];
        .loc 1 3 1
        mad.lo.u32 %r1, %t, 128, %r8; st.shared.u32 [%r1], 0;
        .loc 1 4 1
        mad.lo.u32 %r1, %t, 8, %r8; st.shared.u64 [%r1], 0; ld.shared.u32 %r0, [tile];
        .loc 1 5 1
        setp.lt.u32 %p0, %t, 40; @%p0 bra join; add.u32 %r0, %r0, 1;
        .loc 1 6 1
        join:";
    let device = emulator();
    let kernel = load(&device, &module("", body)).unwrap();
    let data = device.upload(&[0u64; 512]).unwrap();
    let options = LaunchOptions { profile: true, ..LaunchOptions::default() };
    let mut stream = device.create_stream().unwrap();
    stream.then_launch(&kernel, LaunchShape::new(1, 64), Arguments::new().push(&data), &options).synchronize().unwrap();
    let [profile] = &stream.take_profiles()[..] else { panic!("one launch gives one profile") };
    let line = |line| profile.lines[&(1, line)];

    assert_eq!((line(1).global_requests, line(1).global_transactions, line(1).ideal_global_transactions), (2, 16, 16));
    assert_eq!((line(2).global_requests, line(2).global_transactions, line(2).ideal_global_transactions), (2, 64, 8));
    assert_eq!((line(3).shared_requests, line(3).bank_conflicts), (2, 62));
    assert_eq!((line(4).shared_requests, line(4).bank_conflicts), (4, 0));
    assert_eq!((line(5).instructions, line(5).branches, line(5).divergent_branches), (5, 2, 1));
    assert_eq!(line(6).instructions, 2);
    assert_eq!(profile.total().global_requests, 4);
}
