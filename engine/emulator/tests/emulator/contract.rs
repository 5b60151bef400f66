//! What every platform must do.

use jitpad_device::{
    Arguments, ComputeCapability, CudaPlatform, DeviceMemory, Error, LaunchError, LaunchOptions, LaunchShape,
    LoaderSpec, Platform,
};

use crate::support::{emulator, every_device, load, module, run, sanitized};

const SAXPY: &str = "
    .version 7.0
    .target sm_75
    .address_size 64
    .visible .entry kernel(.param .f32 a, .param .u64 x, .param .u16 n, .param .u64 y) {
        .reg .pred %p;
        .reg .b32 %r<8>;
        .reg .b64 %d<4>;
        mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
        mad.lo.s32 %r0, %r0, %r1, %r2;
        ld.param.u16 %r1, [n];
        setp.ge.u32 %p, %r0, %r1;
        @%p bra done;
        ld.param.b64 %d0, [x]; mad.wide.u32 %d0, %r0, 4, %d0; ld.global.b32 %r3, [%d0];
        ld.param.b64 %d1, [y]; mad.wide.u32 %d1, %r0, 4, %d1; ld.global.b32 %r4, [%d1];
        ld.param.b32 %r5, [a];
        fma.rn.f32 %r4, %r5, %r3, %r4;
        st.global.b32 [%d1], %r4;
    done:
        ret;
    }";

#[test]
fn copies_and_fills_respect_offsets() {
    for device in every_device() {
        let memory = device.upload(&[1u16, 2, 3, 4, 5, 6]).unwrap();
        memory.copy_from_host(1, &[20, 30]).unwrap();
        memory.copy_from_device(4, &memory.slice(0, 2).unwrap()).unwrap();
        memory.slice(3, 1).unwrap().memset(1).unwrap();
        assert_eq!(memory.to_vec().unwrap(), [1, 20, 30, 0x101, 1, 20]);

        let mut tail = [0; 2];
        memory.copy_to_host(4, &mut tail).unwrap();
        assert_eq!(tail, [1, 20]);
        assert_eq!(memory.cast::<u32>().unwrap().to_vec().unwrap()[0], 20 << 16 | 1);
        assert_eq!(device.upload::<f64>(&[]).unwrap().to_vec().unwrap(), []);
    }
}

#[test]
fn a_bad_copy_says_what_is_wrong() {
    for device in every_device() {
        let memory = device.upload(&[0u32; 4]).unwrap();
        let message = |result: Result<(), Error>| result.unwrap_err().to_string();
        assert_eq!(
            message(memory.copy_from_host(3, &[1, 2])),
            "2 elements at offset 3 overflow the device destination, which has 4"
        );
        assert_eq!(
            message(memory.copy_to_host(0, &mut [0; 5])),
            "5 elements at offset 0 overflow the device source, which has 4"
        );
        assert!(matches!(memory.slice(usize::MAX, 2), Err(Error::Overflow { .. })));
        assert!(matches!(memory.slice(1, 2).unwrap().cast::<u64>(), Err(Error::BadCast { .. })));
        assert_eq!(memory.copy_from_device(1, &memory.slice(0, 2).unwrap()), Err(Error::OverlappingCopy));
        let foreign = emulator().upload(&[0u32]).unwrap();
        assert!(matches!(memory.copy_from_device(0, &foreign), Err(Error::WrongDevice { .. })));
    }
}

#[test]
fn exhausted_memory_is_an_error() {
    for device in every_device() {
        for len in [device.memory_usage().unwrap().total_bytes, usize::MAX] {
            assert!(matches!(device.allocate::<u64>(len), Err(Error::OutOfMemory { .. })));
        }
        assert_eq!(device.upload(&[7u8]).unwrap().to_vec().unwrap(), [7]);
    }
}

#[test]
fn streams_chain_and_wait_for_events() {
    for device in every_device() {
        let saxpy = load(&device, SAXPY).unwrap().typed::<(f32, DeviceMemory<f32>, u16, DeviceMemory<f32>)>();
        let x = device.allocate::<f32>(1000).unwrap();
        let y = device.allocate::<f32>(1000).unwrap();
        let mut input = device.allocate_host::<f32>(1000).unwrap();
        for (element, index) in input.wait().unwrap().iter_mut().zip(0u16..) {
            *element = index.into();
        }
        let mut buffer = vec![0f32; 1000];
        // SAFETY: The buffer outlives `output`, and is not used directly.
        let mut output = unsafe { device.register_host(buffer.as_mut_ptr(), buffer.len()) }.unwrap();

        let mut first = device.create_stream().unwrap();
        let mut second = device.create_stream().unwrap();
        let start = first.record_event().unwrap();
        let copied = first.then_copy_to_device(&mut input, &x).then_copy_on_device(&x, &y).record_event().unwrap();
        second
            .then_wait_for(&copied)
            .then_launch_typed(&saxpy, LaunchShape::new(8, 128), &(2.0, x.clone(), 1000, y.clone()), &sanitized())
            .then_memset(&y.slice(999, 1).unwrap(), 0)
            .then_copy_to_host(&y, &mut output);
        let expected: Vec<f32> = (0..999u16).map(|index| 3.0 * f32::from(index)).chain([0.0]).collect();
        assert_eq!(output.wait().unwrap(), expected);
        assert_eq!((first.synchronize(), second.synchronize()), (Ok(()), Ok(())));
        assert_eq!(copied.is_complete(), Ok(true));
        assert!(start.elapsed_since(&copied).unwrap().is_zero());
    }
}

#[test]
fn the_default_stream_is_in_order_with_the_others() {
    for device in every_device() {
        let memory = device.allocate::<u8>(4).unwrap();
        let mut host = device.allocate_host::<u8>(8).unwrap();
        let mut own = device.create_stream().unwrap();
        let mut default = device.default_stream().unwrap();
        own.then_memset(&memory, 1);
        default.then_memset(&memory.slice(2, 2).unwrap(), 2);
        // SAFETY: The second half has room for the four bytes, and is left alone until the wait.
        unsafe { own.then_copy_to_pointer(&memory, host.as_ptr().add(4)) }.synchronize().unwrap();
        assert_eq!(host.wait().unwrap(), [0, 0, 0, 0, 1, 1, 2, 2]);
    }
}

#[test]
fn a_stream_keeps_its_first_error_and_recovers() {
    for device in every_device() {
        let small = device.upload(&[1u8]).unwrap();
        let large = device.upload(&[2u8; 2]).unwrap();
        let mut stream = device.create_stream().unwrap();
        let failed = stream.then_copy_on_device(&large, &small).then_memset(&small, 9).synchronize();
        assert_eq!(failed, Err(Error::Overflow { what: "device destination", offset: 0, count: 2, len: 1 }));
        assert_eq!(stream.then_copy_on_device(&small, &large).synchronize(), Ok(()));
        assert_eq!(large.to_vec().unwrap(), [1, 2]);
    }
}

#[test]
fn bad_launch_shapes_are_refused() {
    for device in every_device() {
        let kernel = load(&device, &module("", "")).unwrap();
        let refusal = |shape| {
            let mut stream = device.create_stream().unwrap();
            stream.then_launch(&kernel, shape, Arguments::new().push(&0u64), &LaunchOptions::default());
            stream.take_error().unwrap_err()
        };
        assert_eq!(refusal(LaunchShape::new(0, 32)).to_string(), "cannot launch kernel: the grid (0, 1, 1) is empty");
        assert_eq!(
            refusal(LaunchShape::new(1, (64, 32))).to_string(),
            "cannot launch kernel: the block (64, 32, 1) has 2048 threads, and the limit is 1024"
        );
        assert!(matches!(
            refusal(LaunchShape::new((1, 70000), 1)),
            Error::Launch { reason: LaunchError::TooLarge { .. }, .. }
        ));
        let greedy = refusal(LaunchShape::new(1, 1).with_shared_bytes(1 << 20));
        assert!(matches!(greedy, Error::Launch { reason: LaunchError::TooMuchSharedMemory { .. }, .. }));
    }
}

#[test]
fn a_block_may_use_all_the_shared_memory_there_is() {
    let body = "mov.u32 %r0, %dynamic_smem_size; mov.u32 %r1, buffer; add.u32 %r1, %r1, %r0;
        st.volatile.shared.u32 [%r1+-4], %r0; ld.volatile.shared.u32 %d0, [%r1+-4]; st.global.u64 [%own], %d0;";
    for device in every_device() {
        let bytes = device.info().limits.shared_bytes_per_block;
        let ptx = module(".extern .shared .align 4 .b8 buffer[];", body);
        let shape = LaunchShape::new(1, 1);
        assert_eq!(run(&device, &ptx, shape.with_shared_bytes(bytes), &[0], &sanitized()), Ok(vec![bytes as u64]));
    }
}

#[test]
fn code_that_does_not_fit_is_refused() {
    for device in every_device() {
        let Err(Error::Load { reason, .. }) = load(&device, &module("", "frobnicate.b32 %r0, %r1;")) else { panic!() };
        assert!(reason.contains("frobnicate"), "{reason}");
        let spec = LoaderSpec::new("other").with_readable_name("other(float)");
        let missing = device.load(&spec.clone().with_ptx(ComputeCapability::new(7, 5), SAXPY)).unwrap_err();
        assert_eq!(missing.to_string(), "cannot load kernel other(float): there is no kernel named other");
        assert!(matches!(
            device.load(&spec.with_ptx(ComputeCapability::new(99, 0), SAXPY)),
            Err(Error::NoImage { .. })
        ));
    }
}

#[test]
fn any_thread_may_use_a_device() {
    for device in every_device() {
        let memory = device.upload(&[1, 2, 3]).unwrap();
        assert_eq!(std::thread::spawn(move || memory.to_vec()).join().unwrap(), Ok(vec![1, 2, 3]));
    }
}

#[test]
fn a_missing_gpu_is_an_error() {
    assert!(matches!(CudaPlatform.device(CudaPlatform.device_count()), Err(Error::NoSuchDevice { .. })));
}
