//! Helpers for writing and running test kernels.

use jitpad_device::{
    Arguments, ComputeCapability, CudaPlatform, Device, Error, Finding, Kernel, LaunchOptions, LaunchShape, LoaderSpec,
    Platform, Result,
};
use jitpad_emulator::EmulatorPlatform;

pub fn emulator() -> Device {
    EmulatorPlatform::new().device(0).unwrap()
}

pub fn every_device() -> Vec<Device> {
    [
        vec![emulator()],
        CudaPlatform.devices().unwrap(),
        #[cfg(feature = "cust")]
        jitpad_device::CustPlatform.devices().unwrap(),
    ]
    .concat()
}

/// A module whose kernel takes one pointer. `body` starts with that pointer in `%data`, the thread's position in the
/// block in `%t` and in the grid in `%i`, and the address of the `%i`th 64-bit word of the data in `%own`.
pub fn module(declarations: &str, body: &str) -> String {
    format!(
        r#".version 7.6
        .target sm_75
        .address_size 64
        .file 1 "cell"
        {declarations}
        .visible .entry kernel(.param .u64 .ptr .align 8 data) {{
            .reg .pred %p<8>;
            .reg .b16 %h<8>;
            .reg .b32 %r<16>, %t, %i;
            .reg .b64 %d<16>, %data, %own;
            ld.param.u64 %data, [data];
            mov.u32 %t, %tid.x;
            mov.u32 %r0, %ctaid.x;
            mov.u32 %r1, %ntid.x;
            mad.lo.u32 %i, %r0, %r1, %t;
            mad.wide.u32 %own, %i, 8, %data;
            {body}
            ret;
        }}"#
    )
}

pub fn load(device: &Device, ptx: &str) -> Result<Kernel> {
    device.load(&LoaderSpec::new("kernel").with_ptx(ComputeCapability::new(7, 5), ptx))
}

pub fn sanitized() -> LaunchOptions {
    LaunchOptions { sanitize: true, ..LaunchOptions::default() }
}

/// Runs a [`module`] on a copy of `data`, and returns the copy's final contents.
pub fn run(device: &Device, ptx: &str, shape: LaunchShape, data: &[u64], options: &LaunchOptions) -> Result<Vec<u64>> {
    let kernel = load(device, ptx)?;
    let data = device.upload(data)?;
    device.create_stream()?.then_launch(&kernel, shape, Arguments::new().push(&data), options).synchronize()?;
    data.to_vec()
}

/// Runs a [`module`] on zeroed data, with the sanitizer on and off on every device, and compares the data.
#[track_caller]
pub fn check(ptx: &str, shape: LaunchShape, expected: impl IntoIterator<Item = u64>) {
    let expected: Vec<_> = expected.into_iter().collect();
    for device in every_device() {
        for options in [sanitized(), LaunchOptions::default()] {
            assert_eq!(run(&device, ptx, shape, &vec![0; expected.len()], &options), Ok(expected.clone()), "{ptx}");
        }
    }
}

/// Runs a [`module`] on the emulator with 256 zeroed words of data, and returns the fault that stops it.
#[track_caller]
pub fn finding(ptx: &str, shape: LaunchShape, options: &LaunchOptions) -> Finding {
    match run(&emulator(), ptx, shape, &[0; 256], options) {
        Err(Error::Finding(finding)) => *finding,
        other => panic!("expected a finding, got {other:?} from {ptx}"),
    }
}
