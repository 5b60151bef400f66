//! The continuous distributions on which the dialects differ. The prelude derives the others from these.

use std::f64::consts::E;

use super::sampler::{Dialect, Sampler};

impl Sampler {
    #[inline]
    pub fn normal(&mut self) -> f64 {
        if self.dialect == Dialect::Generator {
            return self.ziggurat_normal();
        }
        self.spare_normal.take().unwrap_or_else(|| self.polar_normal())
    }

    fn polar_normal(&mut self) -> f64 {
        loop {
            let x = 2.0 * self.uniform() - 1.0;
            let y = 2.0 * self.uniform() - 1.0;
            let square = x * x + y * y;
            if square < 1.0 && square != 0.0 {
                let factor = (-2.0 * square.ln() / square).sqrt();
                self.spare_normal = Some(factor * x);
                return factor * y;
            }
        }
    }

    #[inline]
    pub fn exponential(&mut self) -> f64 {
        if self.dialect == Dialect::Generator { self.ziggurat_exponential() } else { -(1.0 - self.uniform()).ln() }
    }

    pub fn pareto(&mut self, a: f64) -> f64 {
        match self.dialect {
            Dialect::Legacy => (self.exponential() / a).exp() - 1.0,
            Dialect::Numba => 1.0 / (1.0 - self.uniform()).powf(1.0 / a) - 1.0,
            Dialect::Generator => (self.exponential() / a).exp_m1(),
        }
    }

    pub fn rayleigh(&mut self) -> f64 {
        let half = if self.dialect == Dialect::Legacy { -(-self.uniform()).ln_1p() } else { self.exponential() };
        (2.0 * half).sqrt()
    }

    pub fn gamma(&mut self, shape: f64) -> f64 {
        if shape == 0.0 || shape.is_nan() || (2.0 * shape).is_infinite() && self.dialect == Dialect::Numba {
            return shape;
        } else if shape == 1.0 {
            return self.exponential();
        }
        let attempt = match (self.dialect, shape < 1.0) {
            (Dialect::Numba, true) => Sampler::ahrens_dieter_gamma,
            (Dialect::Numba, false) => Sampler::cheng_gamma,
            (_, true) => Sampler::small_gamma,
            (_, false) => Sampler::marsaglia_tsang_gamma,
        };
        loop {
            if let Some(x) = attempt(self, shape) {
                return x;
            }
        }
    }

    fn small_gamma(&mut self, shape: f64) -> Option<f64> {
        let u = self.uniform();
        let limit = self.exponential();
        if u <= 1.0 - shape {
            return Some(u.powf(1.0 / shape)).filter(|&x| x <= limit);
        }
        let y = -((1.0 - u) / shape).ln();
        Some((1.0 - shape + shape * y).powf(1.0 / shape)).filter(|&x| x <= limit + y)
    }

    fn marsaglia_tsang_gamma(&mut self, shape: f64) -> Option<f64> {
        let d = shape - 1.0 / 3.0;
        let x = self.normal();
        let root = Some(1.0 + 1.0 / (9.0 * d).sqrt() * x).filter(|&root| root > 0.0)?;
        let v = root * root * root;
        let u = self.uniform();
        (u < 1.0 - 0.0331 * (x * x) * (x * x) || u.ln() < 0.5 * x * x + d * (1.0 - v + v.ln())).then_some(d * v)
    }

    fn ahrens_dieter_gamma(&mut self, shape: f64) -> Option<f64> {
        let b = (E + shape) / E;
        let p = b * self.uniform();
        let u = self.uniform();
        if p <= 1.0 {
            Some(p.powf(1.0 / shape)).filter(|x| u <= (-x).exp())
        } else {
            Some(-((b - p) / shape).ln()).filter(|x| u <= x.powf(shape - 1.0))
        }
    }

    fn cheng_gamma(&mut self, shape: f64) -> Option<f64> {
        let u = Some(self.uniform()).filter(|&u| 1e-7 < u && u < 0.999_999_9)?;
        let z = u * u * (1.0 - self.uniform());
        let spread = (2.0 * shape - 1.0).sqrt();
        let v = (u / (1.0 - u)).ln() / spread;
        let x = shape * v.exp();
        let r = shape - 4f64.ln() + (shape + spread) * v - x;
        (r + (1.0 + 4.5f64.ln()) - 4.5 * z >= 0.0 || r >= z.ln()).then_some(x)
    }

    pub fn beta(&mut self, a: f64, b: f64) -> f64 {
        // If both parameters are below this, the draw is 0 or 1 to within rounding.
        const TINY: f64 = 3e-103;
        if self.dialect == Dialect::Generator && a < TINY && b < TINY {
            return f64::from((a + b) * self.uniform() < a);
        }
        if self.dialect != Dialect::Numba && a <= 1.0 && b <= 1.0 {
            return self.johnk_beta(a, b);
        }
        let x = self.gamma(a);
        if x == 0.0 && self.dialect == Dialect::Numba { 0.0 } else { x / (x + self.gamma(b)) }
    }

    fn johnk_beta(&mut self, a: f64, b: f64) -> f64 {
        loop {
            let u = self.uniform();
            let v = self.uniform();
            let x = u.powf(1.0 / a);
            let y = v.powf(1.0 / b);
            if x + y > 1.0 {
                continue;
            }
            // If the powers underflow, their ratio is computed from their logarithms.
            let excess = u.ln() / a - v.ln() / b;
            let softened = (-excess.abs()).exp();
            let generator = self.dialect == Dialect::Generator;
            return match () {
                () if generator && x.min(y) == 0.0 => (excess.min(0.0) - softened.ln_1p()).exp(),
                () if x + y == 0.0 => (excess.min(0.0) - (1.0 + softened).ln()).exp(),
                () => x / (x + y),
            };
        }
    }
}
