//! Requests over time, in periods that widen as the crawl grows.

use std::collections::BTreeMap;

use adab_folder::Line;
use serde::Serialize;

/// Each is a multiple of the one before, so that periods merge exactly.
const WIDTHS: [i64; 11] = [1, 5, 10, 30, 60, 300, 600, 1800, 3600, 6 * 3600, 24 * 3600];
const MOST_PERIODS: i64 = 100;

/// Requests over time.
#[derive(Clone, Debug, Serialize)]
pub struct Activity {
    /// A period's length.
    pub period_seconds: i64,
    /// For each period that had requests, by its start in Unix seconds, a count for each of [`Activity::SERIES`].
    pub periods: BTreeMap<i64, [u64; Activity::SERIES.len()]>,
}

impl Default for Activity {
    fn default() -> Self {
        Self { period_seconds: WIDTHS[0], periods: BTreeMap::new() }
    }
}

impl Activity {
    /// The kinds of answer that are told apart.
    pub const SERIES: [&str; 4] = ["answered", "not found", "told to wait", "refused or failed"];

    pub(super) fn add(&mut self, line: &Line) {
        let Some(sent_at) = line.sent_at else { return };
        let series = match line.status {
            Some(429 | 503) => 2,
            _ if line.decision == adab_policy::Decision::Stopped => 3,
            Some(..400) if line.outcome != adab_folder::Outcome::Failed => 0,
            Some(404 | 410) => 1,
            _ => 3,
        };
        self.periods.entry(self.start_of(sent_at.as_second())).or_default()[series] += 1;
        while self
            .span()
            .is_some_and(|(first, last)| last - first >= MOST_PERIODS * self.period_seconds)
        {
            self.widen();
        }
    }

    /// Every period from the first to the last, the empty ones too.
    pub(super) fn all_periods(&self) -> impl Iterator<Item = (i64, [u64; 4])> {
        let starts = self
            .span()
            .into_iter()
            .flat_map(|(first, last)| (first..=last).step_by(self.period_seconds as usize));
        starts.map(|start| (start, self.periods.get(&start).copied().unwrap_or_default()))
    }

    fn span(&self) -> Option<(i64, i64)> {
        Some((*self.periods.first_key_value()?.0, *self.periods.last_key_value()?.0))
    }

    fn start_of(&self, second: i64) -> i64 {
        second - second.rem_euclid(self.period_seconds)
    }

    fn widen(&mut self) {
        let wider = WIDTHS.into_iter().find(|&width| width > self.period_seconds);
        self.period_seconds = wider.unwrap_or(self.period_seconds * 7);
        for (start, counts) in std::mem::take(&mut self.periods) {
            let merged = self.periods.entry(self.start_of(start)).or_default();
            *merged = std::array::from_fn(|series| merged[series] + counts[series]);
        }
    }
}
