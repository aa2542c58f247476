//! Counts by clock minute, which come out the same in whatever order the lines are read.

use jiff::Timestamp;

use crate::{Pace, Timeline};

const MOST_PERIODS: u32 = 120;
const DAY: u32 = 24 * 60;
/// In minutes.
const PERIODS: [u32; 7] = [1, 5, 15, 60, 6 * 60, DAY, 7 * DAY];

/// A time that a log's line held.
pub fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

/// Minutes and their requests. Logs are nearly in order, so appending beats a map by far.
#[derive(Default)]
pub struct Minutes(Vec<(u32, u32)>);

impl Minutes {
    pub fn count(&mut self, seconds: i64) {
        let minute = (seconds / 60) as u32;
        if let Some((last, count)) = self.0.last_mut()
            && *last == minute
        {
            *count = count.saturating_add(1);
            return;
        }
        if self.0.len() == self.0.capacity() {
            self.merge();
            self.0.reserve(self.0.len());
        }
        self.0.push((minute, 1));
    }

    /// Moves another's counts into these.
    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    /// Leaves one entry for each minute, as the methods below need.
    pub fn merge(&mut self) {
        self.0.sort_by_key(|&(minute, _)| minute);
        self.0.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                kept.1 = kept.1.saturating_add(later.1);
            }
            same
        });
    }

    /// The first second of each minute, and its requests.
    pub fn iter(&self) -> impl Iterator<Item = (i64, u32)> {
        self.0.iter().map(|&(minute, count)| (i64::from(minute) * 60, count))
    }

    pub fn pace(&self) -> Pace {
        let Some((start, peak)) = self.iter().max_by_key(|&(start, count)| (count, -start)) else {
            return Pace::default();
        };
        let requests: f64 = self.iter().map(|(_, count)| f64::from(count)).sum();
        Pace {
            active_minutes: self.0.len(),
            mean_per_minute: requests / self.0.len() as f64,
            peak_per_minute: peak,
            peak_at: Some(timestamp(start)),
        }
    }
}

pub fn timeline(crawlers: &[(&'static str, &Minutes)], spoofed: &[&Minutes]) -> Timeline {
    let all = || {
        crawlers
            .iter()
            .map(|(_, it)| *it)
            .chain(spoofed.iter().copied())
            .flat_map(|it| it.0.iter().map(|it| it.0))
    };
    let (Some(first), Some(last)) = (all().min(), all().max()) else { return Timeline::default() };
    let fitting = PERIODS.into_iter().find(|period| last / period - first / period < MOST_PERIODS);
    let period = fitting.unwrap_or_else(|| (last - first).div_ceil(MOST_PERIODS * DAY) * DAY);
    let indices = first / period..=last / period;
    let counts = |all: &[&Minutes]| {
        let mut counts = vec![0; indices.clone().count()];
        for &(minute, count) in all.iter().flat_map(|minutes| &minutes.0) {
            counts[(minute / period - indices.start()) as usize] += u64::from(count);
        }
        counts
    };
    let period_seconds = i64::from(period) * 60;
    Timeline {
        period_seconds,
        periods: indices
            .clone()
            .map(|index| timestamp(i64::from(index) * period_seconds))
            .collect(),
        requests: crawlers.iter().map(|&(token, minutes)| (token, counts(&[minutes]))).collect(),
        spoofed: counts(spoofed),
    }
}
