//! PTX from NVIDIA's own compiler, with known answers. The source is in `tests/nvrtc`.

use std::sync::Arc;

use jitpad_device::{ArgumentList, ComputeCapability, Device, Kernel, LaunchOptions, LaunchShape, LoaderSpec};

use crate::support::{emulator, every_device, sanitized};

fn load(device: &Device, name: &str) -> Kernel {
    let spec = LoaderSpec::new(name).with_ptx(ComputeCapability::new(7, 5), include_str!("../nvrtc/kernels.ptx"));
    device.load(&spec).unwrap()
}

fn launch<A: ArgumentList>(device: &Device, name: &str, shape: LaunchShape, arguments: A) {
    let kernel = load(device, name).typed();
    device.create_stream().unwrap().then_launch_typed(&kernel, shape, &arguments, &sanitized()).synchronize().unwrap();
}

#[test]
fn tiled_matrix_product() {
    let a: Vec<f32> = (0..24 * 24u16).map(|index| (index % 7).into()).collect();
    let element = |index: usize| (0..24).map(|k| a[index / 24 * 24 + k] * a[k * 24 + index % 24]).sum();
    for device in every_device() {
        let input = device.upload(&a).unwrap();
        let product = device.allocate::<f32>(a.len()).unwrap();
        launch(&device, "square_matrix", LaunchShape::new((3, 3), (8, 8)), (input, product.clone(), 24));
        assert_eq!(product.to_vec().unwrap(), (0..a.len()).map(element).collect::<Vec<f32>>());
    }
}

#[test]
fn reduction_by_the_last_block() {
    let values: Vec<i64> = (0..500 * 64).map(|index| index * index - 1000).collect();
    for device in every_device() {
        let input = device.upload(&values).unwrap();
        let sums = device.allocate::<i64>(500).unwrap();
        launch(&device, "sum", LaunchShape::new(500, 64).with_shared_bytes(16), (input, sums.clone()));
        assert_eq!(sums.to_vec().unwrap()[0], values.iter().sum());
    }
}

#[test]
fn recursion_that_returns_a_struct() {
    for device in every_device() {
        let ratios = device.allocate::<f64>(6).unwrap();
        launch(&device, "golden_ratio", LaunchShape::new(1, 6), (ratios.clone(),));
        assert_eq!(ratios.to_vec().unwrap(), [1.0, 2.0, 1.5, 5.0 / 3.0, 1.6, 1.625]);
    }
}

#[test]
fn integer_intrinsics() {
    let inputs: Vec<i64> =
        (1..=33).map(|n: i64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15_u64 as i64) >> (n % 3 * 20)).collect();
    let answers = |&[a, b]: &[i64; 2]| -> [i64; 16] {
        let x = a as i32;
        let y = b as i32;
        let low = x.to_le_bytes();
        let high = y.to_le_bytes();
        let wide = |n: i64| u128::from(n as u64);
        [
            a / b,
            (x % 7).into(),
            ((i128::from(a) * i128::from(b)) >> 64) as i64,
            ((u64::from(x as u32) * u64::from(y as u32)) >> 32) as i64,
            (a.count_ones() + 100 * x.leading_zeros() + 10000 * (y.trailing_zeros() + 1)).into(),
            (x as u32).reverse_bits().into(),
            u32::from_le_bytes([low[0], high[0], low[1], high[3]]).into(),
            ((y as u32) << 5 | x as u32 >> 27).into(),
            i64::from(x as i8) * i64::from(y as i16),
            (a as u64 >> (y & 63)) as i64,
            (x >> 3 & 0x3ff).into(),
            i64::from(x.max(y)) - i64::from((x as u32).min(y as u32)),
            ((wide(a) * 3 + wide(b)) >> 64) as i64,
            1 + low.iter().zip(high).map(|(&p, q)| i64::from(p as i8) * i64::from(q as i8)).sum::<i64>(),
            (i64::from(x) + i64::from(y)) >> 1,
            [b, -1, a ^ b, 33, 0, !a, y.into(), 0][x as usize & 7],
        ]
    };
    for device in every_device() {
        let results = device.allocate::<i64>(32 * 16).unwrap();
        launch(&device, "integers", LaunchShape::new(1, 32), (device.upload(&inputs).unwrap(), results.clone()));
        assert_eq!(results.to_vec().unwrap(), inputs.array_windows().flat_map(answers).collect::<Vec<_>>());
    }
}

#[test]
fn floats_and_nvidias_math() {
    let inputs = [[-1.5f32, 0.5, 3.0, 16.0], [0.25, -2.5, 1e10, -6.25]];
    let exact = [[-0.75, -2.0, 3f32.next_up(), 16.0, -4.0], [-0.625, -2000.0, 1e10f32.next_up(), -2.25, 2.5]];
    let close = [[(-1.5f64).exp(), 3f64.ln(), 0.520499877813], [0.25f64.exp(), 1e10f64.ln(), -0.999593047983]];
    for device in every_device() {
        let input = device.upload(inputs.as_flattened()).unwrap();
        let results = device.allocate::<f64>(16).unwrap();
        launch(&device, "floats", LaunchShape::new(1, 2), (input, results.clone()));
        for (thread, row) in results.to_vec().unwrap().chunks(8).enumerate() {
            assert_eq!(row[..5], exact[thread].map(f64::from));
            assert!(
                row[5..].iter().zip(close[thread]).all(|(got, wanted)| (got / wanted - 1.0).abs() < 3e-7),
                "{row:?}"
            );
        }
    }
}

#[test]
fn votes_and_a_lock() {
    let values: Vec<i32> = (0..256).map(|index| index * index / 3).collect();
    let mut odd: Vec<i32> = values.iter().copied().filter(|value| value % 2 == 1).collect();
    let count = |digit| values.iter().filter(|&value| value % 10 == digit).count() as i32;
    odd.sort_unstable();
    for device in every_device() {
        let kept = device.allocate::<i32>(odd.len()).unwrap();
        let state = device.upload(&[0; 7]).unwrap();
        let arguments = (device.upload(&values).unwrap(), kept.clone(), state.clone());
        launch(&device, "partition", LaunchShape::new(4, 64), arguments);
        let mut kept = kept.to_vec().unwrap();
        kept.sort_unstable();
        assert_eq!(kept, odd);
        assert_eq!(state.to_vec().unwrap(), [odd.len() as i32, 0, count(0), count(2), count(4), count(6), count(8)]);
    }
}

#[test]
fn printf() {
    let device = emulator();
    let (sender, printed) = std::sync::mpsc::channel();
    let options =
        LaunchOptions { print: Some(Arc::new(move |text| sender.send(text.to_owned()).unwrap())), ..sanitized() };
    let kernel = load(&device, "greet").typed();
    let mut stream = device.create_stream().unwrap();
    stream.then_launch_typed(&kernel, LaunchShape::new(1, 40), &(4.25f64,), &options).synchronize().unwrap();
    assert_eq!(printed.try_iter().collect::<String>(), "thread 014: 4.25 -1099511627776\n");
}
