//! The discrete distributions.

use super::sampler::{Dialect, Sampler};

unsafe extern "C" {
    safe fn lgamma(x: f64) -> f64;
}

impl Sampler {
    pub fn geometric(&mut self, chance: f64) -> i64 {
        if chance < 1.0 / 3.0 {
            let rate = if self.dialect == Dialect::Generator { (-chance).ln_1p() } else { (1.0 - chance).ln() };
            return (-self.exponential() / rate).ceil() as i64;
        }
        let wanted = self.uniform();
        let mut count = 1;
        let mut term = chance;
        let mut sum = chance;
        while wanted > sum && term > 0.0 {
            term *= 1.0 - chance;
            (count, sum) = (count + 1, sum + term);
        }
        count
    }

    pub fn poisson(&mut self, mean: f64) -> i64 {
        if mean >= 10.0 {
            return self.large_poisson(mean);
        } else if mean == 0.0 {
            return 0;
        }
        let limit = (-mean).exp();
        let mut count = 0;
        let mut product = self.uniform();
        while product > limit {
            (count, product) = (count + 1, product * self.uniform());
        }
        count
    }

    /// Hörmann's transformed rejection, PTRS.
    fn large_poisson(&mut self, mean: f64) -> i64 {
        let b = 0.931 + 2.53 * mean.sqrt();
        let a = -0.059 + 0.02483 * b;
        let hat = 1.1239 + 1.1328 / (b - 3.4);
        let squeeze = 0.9277 - 3.6224 / (b - 2.0);
        loop {
            let u = self.uniform() - 0.5;
            let v = self.uniform();
            let margin = 0.5 - u.abs();
            let k = ((2.0 * a / margin + b) * u + mean + 0.43).floor();
            let is_under_curve =
                || v.ln() + hat.ln() - (a / (margin * margin) + b).ln() <= -mean + k * mean.ln() - lgamma(k + 1.0);
            if margin >= 0.07 && v <= squeeze || k >= 0.0 && (margin >= 0.013 || v <= margin) && is_under_curve() {
                return k as i64;
            }
        }
    }

    pub fn binomial(&mut self, trials: i64, chance: f64) -> i64 {
        let rare = chance.min(1.0 - chance);
        let count = match self.dialect {
            Dialect::Numba if rare == 0.0 => 0,
            Dialect::Generator if trials == 0 || chance == 0.0 => 0,
            _ if trials as f64 * rare <= 30.0 => self.inverted_binomial(trials, rare),
            _ => self.large_binomial(trials as f64, rare),
        };
        if chance > 0.5 { trials - count } else { count }
    }

    fn inverted_binomial(&mut self, trials: i64, p: f64) -> i64 {
        let n = trials as f64;
        let q = 1.0 - p;
        let bound = n.min(n * p + 10.0 * (n * p * q + 1.0).sqrt()) as i64;
        let logarithm = if self.dialect == Dialect::Generator { (-p).ln_1p() } else { q.ln() };
        loop {
            let mut left = self.uniform();
            let mut mass = (n * logarithm).exp();
            for count in 0..=bound {
                if left <= mass {
                    return count;
                }
                left -= mass;
                mass = (trials - count) as f64 * p * mass / ((count + 1) as f64 * q);
            }
        }
    }

    /// Kachitvichyanukul and Schmeiser's BTPE, whose hat is a triangle, two parallelograms and two exponential tails.
    fn large_binomial(&mut self, n: f64, p: f64) -> i64 {
        let q = 1.0 - p;
        let peak = n * p + p;
        let mode = peak.floor();
        let triangle = (2.195 * (n * p * q).sqrt() - 4.6 * q).floor() + 0.5;
        let middle = mode + 0.5;
        let height = 0.134 + 20.5 / (15.3 + mode);
        let left = middle - triangle;
        let right = middle + triangle;
        let [left_rate, right_rate] =
            [(peak - left) / (peak - left * p), (right - peak) / (right * q)].map(|a| a * (1.0 + a / 2.0));
        let body = triangle * (1.0 + 2.0 * height);
        let left_tail = body + height / left_rate;
        loop {
            let u = self.uniform() * (left_tail + height / right_rate);
            let v = self.uniform();
            let (count, level) = if u <= triangle {
                return (middle - triangle * v + u).floor() as i64;
            } else if u <= body {
                let x = left + (u - triangle) / height;
                (x.floor(), v * height + 1.0 - (mode - x + 0.5).abs() / triangle)
            } else if u <= left_tail {
                ((left + v.ln() / left_rate).floor(), v * (u - body) * left_rate)
            } else {
                ((right - v.ln() / right_rate).floor(), v * (u - left_tail) * right_rate)
            };
            if level <= 1.0 && (0.0..=n).contains(&count) && is_under_binomial(n, p, mode, count, level) {
                return count as i64;
            }
        }
    }
}

/// Whether `level` is at most the probability of `count`, relative to the mode's.
fn is_under_binomial(n: f64, p: f64, mode: f64, count: f64, level: f64) -> bool {
    let q = 1.0 - p;
    let distance = (count - mode).abs();
    let variance = n * p * q;
    if distance <= 20.0 || distance >= variance / 2.0 - 1.0 {
        let ratios =
            (count.min(mode) as i64 + 1..=count.max(mode) as i64).map(|k| p / q * (n + 1.0) / k as f64 - p / q);
        return level <= ratios.fold(1.0, |mass, ratio| if count > mode { mass * ratio } else { mass / ratio });
    }
    let estimate = -distance * distance / (2.0 * variance);
    let error = distance / variance * ((distance * (distance / 3.0 + 0.625) + 1.0 / 6.0) / variance + 0.5);
    if (level.ln() - estimate).abs() > error {
        return level.ln() < estimate;
    }
    let stirling =
        |x: f64| [99.0, 132.0, 462.0, 13680.0].iter().fold(140.0, |sum, c| c - sum / (x * x)) / x / 166_320.0;
    let x = count + 1.0;
    let f = mode + 1.0;
    let z = n + 1.0 - mode;
    let w = n - count + 1.0;
    let logarithm =
        (mode + 0.5) * (f / x).ln() + (n - mode + 0.5) * (z / w).ln() + (count - mode) * (w * p / (x * q)).ln();
    level.ln() <= logarithm + stirling(f) + stirling(z) + stirling(x) + stirling(w)
}
