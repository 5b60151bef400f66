//! Marsaglia and Tsang's ziggurats, which cover a density with 256 layers of equal area.
//!
//! A deviate is a multiple of its layer's width, so each table is computed with the roundings that NumPy's has.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::Stream;

const LAYERS: usize = 256;
const NORMAL_TAIL: f64 = 3.654_152_885_361_009;

/// Layer 0 is the base with its tail, layer 1 the narrowest, and the last lies on the base.
struct Ziggurat {
    /// The width of each layer, divided by the number of steps along it.
    step: [f64; LAYERS],
    /// The steps that are under the layer above too, and so under the curve.
    covered: [u64; LAYERS],
    /// The density at the layer's outer edge.
    height: [f64; LAYERS],
}

static NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    const AREA: f64 = 0.004_928_673_233_974_652;
    const STEPS: f64 = (1u64 << 52) as f64;
    /// NumPy's density at this layer's edge is rounded the other way, and the layers above it build on that.
    const MISROUNDED: usize = 38;
    let (mut edge, mut height) = ([NORMAL_TAIL; LAYERS], [1.0; LAYERS]);
    for layer in (1..LAYERS).rev() {
        let density = (-0.5 * edge[layer] * edge[layer]).exp();
        height[layer] = if layer == MISROUNDED { density.next_up() } else { density };
        edge[layer - 1] = (-2.0 * (AREA / edge[layer] + height[layer]).ln()).sqrt();
    }
    edge[0] = AREA / height[LAYERS - 1];
    let covered = std::array::from_fn(|layer| match layer {
        0 => (NORMAL_TAIL * height[LAYERS - 1] / AREA * STEPS) as u64,
        1 => 0,
        _ => (edge[layer - 1] / edge[layer] * STEPS).round() as u64,
    });
    Ziggurat { step: edge.map(|edge| edge / STEPS), covered, height }
});

/// The fractional bits of the fixed-point numbers below. This table is exact before it is rounded.
const POINT: usize = 128;

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let tail = (BigInt::from(769_711_747_013_104_971_404_462_804_811_u128) << POINT) / 10_u128.pow(29);
    let one = BigInt::from(1) << POINT;
    let (mut edge, mut height) = (vec![tail.clone(); LAYERS], vec![one.clone(); LAYERS]);
    height[LAYERS - 1] = decay(&tail);
    edge[0] += one;
    let area = &edge[0] * &height[LAYERS - 1];
    for layer in (1..LAYERS - 1).rev() {
        height[layer] = &area / &edge[layer + 1] + &height[layer + 1];
        edge[layer] = inverse_decay(&height[layer]);
    }
    let covered = std::array::from_fn(|layer| {
        let inner = &edge[(layer + LAYERS - 1) % LAYERS];
        if layer == 1 { 0 } else { 2 * ((inner << 52_u32) / &edge[layer]).to_u64().expect("the ratio is below 1") }
    });
    let step = std::array::from_fn(|layer| rounded(&edge[layer]) / (1u64 << 53) as f64);
    Ziggurat { step, covered, height: std::array::from_fn(|layer| rounded(&height[layer])) }
});

fn rounded(x: &BigInt) -> f64 {
    x.to_f64().expect("a float holds any magnitude") / 2f64.powi(POINT as i32)
}

/// `exp(-x)`, by its series.
fn decay(x: &BigInt) -> BigInt {
    let terms = (1..).scan(BigInt::from(1) << POINT, |term, n: u32| {
        let next = -((&*term * x) >> POINT) / n;
        Some(std::mem::replace(term, next))
    });
    terms.take_while(|term| *term != BigInt::ZERO).sum()
}

/// `-log(y)`, by a step of Newton's method from the nearest float.
fn inverse_decay(y: &BigInt) -> BigInt {
    let guess = BigInt::from_f64(-rounded(y).ln() * 2f64.powi(POINT as i32)).expect("the height is positive");
    let reached = decay(&guess);
    guess + ((&reached - y) << POINT) / reached
}

impl Ziggurat {
    /// Whether a point at a random height in this layer is under the curve.
    fn admits(&self, layer: usize, fraction: f64, density: f64) -> bool {
        (self.height[layer - 1] - self.height[layer]) * fraction + self.height[layer] < density
    }
}

impl Stream {
    pub(super) fn ziggurat_normal(&mut self) -> f64 {
        let signed = |x: f64, bit: u64| if bit & 1 == 1 { -x } else { x };
        loop {
            let bits = self.next_u64();
            let (layer, steps) = (bits as usize % LAYERS, bits >> 9 & ((1 << 52) - 1));
            let x = signed(steps as f64 * NORMAL.step[layer], bits >> 8);
            if steps < NORMAL.covered[layer] {
                return x;
            } else if layer == 0 {
                return signed(self.normal_tail(), steps >> 8);
            } else if NORMAL.admits(layer, self.uniform(), (-0.5 * x * x).exp()) {
                return x;
            }
        }
    }

    fn normal_tail(&mut self) -> f64 {
        loop {
            let (x, y) = (-NORMAL_TAIL.recip() * (-self.uniform()).ln_1p(), -(-self.uniform()).ln_1p());
            if y + y > x * x {
                return NORMAL_TAIL + x;
            }
        }
    }

    pub(super) fn ziggurat_exponential(&mut self) -> f64 {
        loop {
            let bits = self.next_u64() >> 3;
            let (layer, steps) = (bits as usize % LAYERS, bits >> 8);
            let x = steps as f64 * EXPONENTIAL.step[layer];
            if steps < EXPONENTIAL.covered[layer] {
                return x;
            } else if layer == 0 {
                return EXPONENTIAL.step[LAYERS - 1] * (1u64 << 53) as f64 - (-self.uniform()).ln_1p();
            } else if EXPONENTIAL.admits(layer, self.uniform(), (-x).exp()) {
                return x;
            }
        }
    }
}
