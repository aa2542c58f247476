//! Charts of counts, drawn as inline SVG.
//!
//! Lengths along the page are percentages, so a chart fits any width while its text keeps its size.

use crate::{Tone, printable, thousands};

/// A chart for a [`Page`](crate::Page).
#[derive(Clone, Debug)]
pub struct Chart {
    pub(crate) title: String,
    pub(crate) over_time: bool,
    pub(crate) series: Vec<Series>,
    rows: Vec<(String, Vec<u64>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub name: String,
    pub class: &'static str,
}

/// A bar or a column. Its measures, and its segments', are percentages of the plot.
pub(crate) struct Stack<'a> {
    pub label: &'a str,
    pub total: String,
    pub position: f64,
    pub thickness: f64,
    pub segments: Vec<Segment>,
}

pub(crate) struct Segment {
    pub class: &'static str,
    pub start: f64,
    pub length: f64,
    pub tooltip: String,
}

const COLOURS: [&str; 8] = ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"];

impl Chart {
    /// A bar for each label, in the order given.
    pub fn bars(title: &str, bars: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> Self {
        Self::stacked(title, [""], bars.into_iter().map(|(label, count)| (label, [count])))
    }

    /// A bar for each label, made of a count for each series. Colours repeat after eight series.
    pub fn stacked(
        title: &str,
        series: impl IntoIterator<Item = impl AsRef<str>>,
        bars: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u64>>)>,
    ) -> Self {
        let text = |text: &str| printable(text).into_owned();
        Self {
            title: text(title),
            over_time: false,
            series: (series.into_iter().zip(COLOURS.into_iter().cycle()))
                .map(|(name, class)| Series { name: text(name.as_ref()), class })
                .collect(),
            rows: (bars.into_iter())
                .map(|(label, counts)| (text(label.as_ref()), counts.into()))
                .collect(),
        }
    }

    /// A stacked column for each period, from left to right. Give the empty periods too.
    pub fn over_time(
        title: &str,
        series: impl IntoIterator<Item = impl AsRef<str>>,
        periods: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u64>>)>,
    ) -> Self {
        Self { over_time: true, ..Self::stacked(title, series, periods) }
    }

    /// Colours the series, in order, by what they mean. [`Tone::Plain`] keeps a series' colour.
    pub fn tones(mut self, tones: impl IntoIterator<Item = Tone>) -> Self {
        for (series, tone) in self.series.iter_mut().zip(tones) {
            if tone != Tone::Plain {
                series.class = tone.class();
            }
        }
        self
    }

    pub(crate) fn has_legend(&self) -> bool {
        self.series.iter().any(|series| !series.name.is_empty())
    }

    /// The count at the end of the axis. Columns get a round one that halves evenly.
    fn scale(&self) -> u64 {
        let most = self.rows.iter().map(|(_, counts)| total(counts)).max().unwrap_or(0).max(1);
        if !self.over_time {
            return most;
        }
        let unit = 10u64.pow(most.ilog10());
        let steps = [2, 4, 6, 8, 10].map(|step| unit.saturating_mul(step));
        steps.into_iter().find(|&step| step >= most).unwrap_or(most)
    }

    /// The labels of the top and middle grid lines.
    pub(crate) fn grid(&self) -> [String; 2] {
        [thousands(self.scale()), thousands(self.scale() / 2)]
    }

    /// The labels of the first and last periods.
    pub(crate) fn ends(&self) -> Vec<&str> {
        let mut labels = self.rows.iter().map(|(label, _)| label.as_str());
        [labels.next(), labels.next_back()].into_iter().flatten().collect()
    }

    pub(crate) fn stacks(&self) -> Vec<Stack<'_>> {
        let scale = self.scale() as f64;
        let slot = 100.0 / self.rows.len() as f64;
        let stacks = self.rows.iter().enumerate().map(|(index, (label, counts))| {
            let mut end = 0.0;
            let present = self.series.iter().zip(counts).filter(|(_, count)| **count > 0);
            let segments = present.map(|(series, &count)| {
                let (start, length) = (end, 100.0 * count as f64 / scale);
                end += length;
                let tooltip =
                    format!("{label}: {} {}", thousands(count), series.name).replace('`', "");
                // SVG measures heights from the top.
                let start = if self.over_time { 100.0 - end } else { start };
                Segment { class: series.class, start, length, tooltip }
            });
            Stack {
                label,
                total: thousands(total(counts)),
                position: slot * (index as f64 + 0.1),
                thickness: slot * 0.8,
                segments: segments.collect(),
            }
        });
        stacks.collect()
    }
}

fn total(counts: &[u64]) -> u64 {
    counts.iter().fold(0, |sum, &count| sum.saturating_add(count))
}
