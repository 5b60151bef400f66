//! PTX from NVIDIA's own compiler, with known answers. The source is in `tests/nvrtc`.

use jitpad_device::{ArgumentList, ComputeCapability, Device, LaunchShape, LoaderSpec};

use crate::support::{every_device, sanitized};

fn launch<A: ArgumentList>(device: &Device, name: &str, shape: LaunchShape, arguments: A) {
    let spec = LoaderSpec::new(name).with_ptx(ComputeCapability::new(7, 5), include_str!("../nvrtc/kernels.ptx"));
    let kernel = device.load(&spec).unwrap().typed();
    device.create_stream().unwrap().then_launch_typed(&kernel, shape, &arguments, &sanitized()).synchronize().unwrap();
}

#[test]
fn tiled_matrix_product() {
    let a: Vec<f32> = (0..24 * 24u16).map(|index| (index % 7).into()).collect();
    let element = |index: usize| (0..24).map(|k| a[index / 24 * 24 + k] * a[k * 24 + index % 24]).sum();
    for device in every_device() {
        let (input, product) = (device.upload(&a).unwrap(), device.allocate::<f32>(a.len()).unwrap());
        launch(&device, "square_matrix", LaunchShape::new((3, 3), (8, 8)), (input, product.clone(), 24));
        assert_eq!(product.to_vec().unwrap(), (0..a.len()).map(element).collect::<Vec<f32>>());
    }
}

#[test]
fn reduction_by_the_last_block() {
    let values: Vec<i64> = (0..500 * 64).map(|index| index * index - 1000).collect();
    for device in every_device() {
        let (input, sums) = (device.upload(&values).unwrap(), device.allocate::<i64>(500).unwrap());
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
