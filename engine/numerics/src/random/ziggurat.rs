//! Marsaglia and Tsang's ziggurats, which cover a density with 256 layers of equal area.

use super::Sampler;
use super::ziggurat_tables::{EXPONENTIAL, LAYERS, NORMAL, Ziggurat};

const NORMAL_TAIL: f64 = 3.654_152_885_361_009;

impl Ziggurat {
    /// Whether a point at a random height in this layer is under the curve.
    fn admits(&self, layer: usize, fraction: f64, density: f64) -> bool {
        (self.height[layer - 1] - self.height[layer]) * fraction + self.height[layer] < density
    }
}

impl Sampler {
    pub(super) fn ziggurat_normal(&mut self) -> f64 {
        let signed = |x: f64, bit: u64| if bit & 1 == 1 { -x } else { x };
        loop {
            let bits = self.next_u64();
            let layer = bits as usize % LAYERS;
            let steps = bits >> 9 & ((1 << 52) - 1);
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
            let x = -NORMAL_TAIL.recip() * (-self.uniform()).ln_1p();
            let y = -(-self.uniform()).ln_1p();
            if y + y > x * x {
                return NORMAL_TAIL + x;
            }
        }
    }

    pub(super) fn ziggurat_exponential(&mut self) -> f64 {
        loop {
            let bits = self.next_u64() >> 3;
            let layer = bits as usize % LAYERS;
            let steps = bits >> 8;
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
