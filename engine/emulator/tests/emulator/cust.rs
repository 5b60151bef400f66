//! What the cust platform adds to the contract. `scripts/test-cust` runs it.

use cust::memory::DeviceBuffer;
use jitpad_device::{Arguments, CustPlatform, LaunchOptions, LaunchShape, Platform};

use crate::support::{load, module};

#[test]
fn a_kernel_takes_a_buffer_of_custs_own() {
    let device = CustPlatform.device(0).unwrap();
    assert_eq!(device.name(), "cust:0");
    let kernel = load(&device, &module("", "cvt.u64.u32 %d0, %i; st.global.u64 [%own], %d0;")).unwrap();
    let buffer = DeviceBuffer::from_slice(&[9u64; 4]).unwrap();
    let mut stream = device.create_stream().unwrap();
    let mut arguments = Arguments::new();
    stream.then_launch(
        &kernel,
        LaunchShape::new(1, 3),
        arguments.push(&buffer.as_device_ptr()),
        &LaunchOptions::default(),
    );
    stream.synchronize().unwrap();
    assert_eq!(buffer.as_host_vec().unwrap(), [0, 1, 2, 9]);
}
