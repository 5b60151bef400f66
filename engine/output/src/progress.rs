//! Progress bars, formatted as tqdm formats them.

use std::time::Duration;

/// A snapshot of a progress bar. A later snapshot with the same `id` replaces it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub id: u64,
    /// The text before the bar. This and `postfix` may be empty.
    pub label: String,
    pub done: u64,
    pub total: Option<u64>,
    /// What is counted, such as `it`.
    pub unit: String,
    pub postfix: String,
    pub elapsed: Duration,
    pub state: BarState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BarState {
    #[default]
    Running,
    /// The bar has finished and stays visible, as with tqdm's `leave=True`.
    Finished,
    /// The bar has finished and should be removed.
    Erased,
}

impl Progress {
    /// The fraction done, or `None` if there is no usable total and only a count is shown.
    pub(crate) fn fraction(&self) -> Option<f64> {
        self.known_total().map(|total| self.done as f64 / total as f64)
    }

    fn known_total(&self) -> Option<u64> {
        self.total.filter(|&total| total > 0 && self.done <= total)
    }

    /// The text before the bar.
    pub(crate) fn prefix(&self) -> String {
        let separator = if self.label.is_empty() || self.label.ends_with(": ") { "" } else { ": " };
        let percent = self.fraction().map(|fraction| format!("{:3.0}%", (fraction * 100.0).floor()));
        format!("{}{separator}{}", self.label, percent.unwrap_or_default())
    }

    /// The text after the bar.
    pub(crate) fn statistics(&self) -> String {
        let Progress { done, unit, postfix, .. } = self;
        let seconds = self.elapsed.as_secs_f64();
        let rate = Some(*done as f64 / seconds).filter(|rate| rate.is_normal());
        let speed = match rate {
            None => format!("?{unit}/s"),
            Some(rate @ 1.0..) => format!("{rate:.2}{unit}/s"),
            Some(rate) => format!("{:.2}s/{unit}", 1.0 / rate),
        };
        let spent = format_interval(seconds);
        let comma = if postfix.is_empty() { "" } else { ", " };
        match self.known_total() {
            Some(total) => {
                let left = rate.map_or("?".into(), |rate| format_interval((total - done) as f64 / rate));
                format!("{done}/{total} [{spent}<{left}, {speed}{comma}{postfix}]")
            }
            None => format!("{done}{unit} [{spent}, {speed}{comma}{postfix}]"),
        }
    }
}

fn format_interval(seconds: f64) -> String {
    let whole = seconds as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes:02}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
