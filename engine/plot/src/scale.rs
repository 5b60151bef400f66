//! The range that an axis shows, and its ticks.

use crate::figure::{Axis, Figure};

/// The margin around the data, as a fraction of its range.
const MARGIN: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Scale {
    /// The values at the start and end of the axis. They are never equal.
    pub ends: [f64; 2],
    pub is_log: bool,
}

#[derive(Default)]
pub struct Ticks {
    pub major: Vec<(f64, String)>,
    pub minor: Vec<f64>,
}

impl Scale {
    pub fn of(figure: &Figure, index: usize, dimension: usize) -> Scale {
        let axis = &figure.axes[index].axis[dimension];
        let mut scale = Scale { ends: [0.0; 2], is_log: axis.is_log };
        let series = figure.axes[figure.sharing(index, dimension)].iter().flat_map(|axes| &axes.series);
        let ticks = axis.ticks.iter().flatten().map(|&tick| (tick, true));
        // Each bound comes with whether it is a sticky edge. The low bound is negated, so that both are maxima.
        let mut bounds = [(f64::NEG_INFINITY, false); 2];
        for (value, is_sticky) in series.flat_map(|series| series.marks.extent(dimension)).chain(ticks) {
            let place = scale.transform(value);
            for (bound, end) in bounds.iter_mut().zip([(-place, is_sticky), (place, is_sticky)]) {
                if place.is_finite() && end > *bound {
                    *bound = end;
                }
            }
        }
        let [(low, is_low_sticky), (high, is_high_sticky)] = bounds;
        let margin = |is_sticky| if is_sticky { 0.0 } else { MARGIN * high + MARGIN * low };
        let mut ends =
            if high.is_finite() { [-low - margin(is_low_sticky), high + margin(is_high_sticky)] } else { [0.0, 1.0] };
        ends = nonsingular(ends);
        if axis.is_inverted {
            ends.reverse();
        }
        // As in matplotlib, a logarithmic axis disregards a limit that is not positive.
        let limits = axis.limits.map(|limit| limit.filter(|&limit| scale.transform(limit).is_finite()));
        scale.ends =
            [0, 1].map(|end| limits[end].unwrap_or(if axis.is_log { 10f64.powf(ends[end]) } else { ends[end] }));
        scale.ends = nonsingular(scale.ends);
        scale
    }

    pub fn linear(ends: [f64; 2]) -> Scale {
        Scale { ends: nonsingular(ends), is_log: false }
    }

    fn transform(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }

    /// The length of the axis in data units, or in decades if it is logarithmic.
    pub fn length(&self) -> f64 {
        (self.transform(self.ends[1]) - self.transform(self.ends[0])).abs()
    }

    /// How far along the axis a value is, from 0 to 1. Not finite if the axis cannot show the value.
    pub fn fraction(&self, value: f64) -> f64 {
        let [start, end] = self.ends.map(|end| self.transform(end));
        (self.transform(value) - start) / (end - start)
    }

    pub fn value(&self, fraction: f64) -> f64 {
        let [start, end] = self.ends.map(|end| self.transform(end));
        let transformed = start + fraction * (end - start);
        if self.is_log { 10f64.powf(transformed) } else { transformed }
    }

    /// Returns the visible ticks. Automatic ticks divide the axis into at most `max_steps` steps.
    pub fn ticks(&self, axis: &Axis, max_steps: usize) -> Ticks {
        let mut ticks = match &axis.ticks {
            Some(values) => {
                Ticks { major: values.iter().map(|&it| (it, format_number(it))).collect(), minor: Vec::new() }
            }
            None if !axis.categories.is_empty() => {
                Ticks { major: (0..).map(f64::from).zip(axis.categories.clone()).collect(), minor: Vec::new() }
            }
            None if self.is_log => self.powers(max_steps),
            None => self.steps(max_steps),
        };
        if let Some(labels) = &axis.tick_labels {
            let labels = labels.iter().cloned().chain(std::iter::repeat(String::new()));
            for (tick, label) in ticks.major.iter_mut().zip(labels) {
                tick.1 = label;
            }
        }
        ticks.major.retain(|&(value, _)| self.shows(value));
        ticks
    }

    fn shows(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.fraction(value))
    }

    fn range(&self) -> (f64, f64) {
        (self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1]))
    }

    fn steps(&self, max_steps: usize) -> Ticks {
        let (low, high) = self.range();
        let min_step = high / max_steps as f64 - low / max_steps as f64;
        let power = min_step.log10().floor();
        // Each step factor comes with the number of decimals that it needs beyond those of its power of ten.
        let steps = [(1.0, 0.0), (2.0, 0.0), (2.5, 1.0), (5.0, 0.0), (10.0, -1.0)];
        let steps = steps.map(|(factor, decimals)| (factor * 10f64.powf(power), decimals - power));
        let Some((step, decimals)) = steps.into_iter().find(|&(step, _)| step >= min_step * (1.0 - 1e-9)) else {
            return Ticks::default();
        };
        let magnitude = low.abs().max(high.abs()).log10().floor();
        let label = |value: f64| match magnitude {
            -4.0..=5.0 => format!("{value:.0$}", decimals.max(0.0) as usize),
            _ if value == 0.0 => "0".into(),
            _ => format!("{:.1$}e{magnitude}", value / 10f64.powf(magnitude), (decimals + magnitude).max(0.0) as usize),
        };
        // Adding zero turns -0 into 0.
        let values = (0..=max_steps + 1).map(|index| ((low / step).floor() + index as f64) * step + 0.0);
        let major = values.filter(|&value| self.shows(value)).map(|value| (value, label(value).replace('-', "−")));
        Ticks { major: major.collect(), minor: Vec::new() }
    }

    fn powers(&self, max_steps: usize) -> Ticks {
        let (low, high) = self.range();
        let exponents = low.log10().floor().max(-324.0) as i32..=high.log10().ceil().min(308.0) as i32;
        let multiples = |factors: &[f64]| -> Vec<f64> {
            let all = exponents.clone().flat_map(|exponent| factors.iter().map(move |it| it * 10f64.powi(exponent)));
            all.filter(|&value| self.shows(value)).collect()
        };
        let stride = (self.length() / max_steps as f64).ceil().max(1.0) as i32;
        let minor = if stride == 1 { multiples(&[2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]) } else { Vec::new() };
        let powers = exponents.clone().filter(|exponent| exponent % stride == 0);
        let mut major: Vec<_> = powers.map(|exponent| (10f64.powi(exponent), power_of_ten(exponent))).collect();
        major.retain(|&(value, _)| self.shows(value));
        if major.len() < 2 && stride == 1 {
            major = multiples(&[1.0, 2.0, 5.0]).into_iter().map(|value| (value, format_number(value))).collect();
        }
        if major.len() < 2 && stride == 1 { self.steps(max_steps) } else { Ticks { major, minor } }
    }
}

/// Widens a range that is too narrow to tell its ends apart.
fn nonsingular([start, end]: [f64; 2]) -> [f64; 2] {
    let size = start.abs().max(end.abs());
    match size {
        _ if (end - start).abs() > size * 1e-13 => [start, end],
        0.0 => [-MARGIN, MARGIN],
        _ => [start - size * MARGIN, start + size * MARGIN],
    }
}

/// Formats a number with up to seven significant digits.
fn format_number(value: f64) -> String {
    let rounded: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if is_plain { format!("{}", rounded + 0.0) } else { format!("{rounded:e}") }.replace('-', "−")
}

fn power_of_ten(exponent: i32) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    "10".chars().chain(exponent.to_string().chars().map(raised)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ends: [f64; 2], is_log: bool) -> String {
        let ticks = Scale { ends, is_log }.ticks(&Axis::default(), 5);
        ticks.major.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_tell_their_values_apart() {
        assert_eq!(labels([0.0, 1.0], false), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels([-0.55, 0.55], false), "−0.50 −0.25 0.00 0.25 0.50");
        assert_eq!(labels([99.5, -0.5], false), "0 20 40 60 80");
        assert_eq!(labels([0.0, 2.1e6], false), "0 0.5e6 1.0e6 1.5e6 2.0e6");
        assert_eq!(labels([1000.0, 1000.003], false), "1000.000 1000.001 1000.002 1000.003");
    }

    #[test]
    fn a_logarithmic_axis_has_at_least_two_ticks() {
        assert_eq!(labels([0.05, 200.0], true), "10⁻¹ 10⁰ 10¹ 10²");
        assert_eq!(labels([1e-12, 1.0], true), "10⁻¹² 10⁻⁹ 10⁻⁶ 10⁻³ 10⁰");
        assert_eq!(labels([1.5, 30.0], true), "2 5 10 20");
        assert_eq!(labels([11.0, 15.0], true), "11 12 13 14 15");
    }
}
