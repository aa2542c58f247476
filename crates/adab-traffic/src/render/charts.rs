//! The charts of the HTML report.

use adab_report::{Chart, Tone};

use super::minute;
use crate::Report;

const MOST_SERIES: usize = 6;
const MOST_BARS: usize = 12;

pub fn all(report: &Report) -> Vec<Chart> {
    if report.crawlers.is_empty() {
        Vec::new()
    } else {
        vec![over_time(report), by_crawler(report)]
    }
}

fn over_time(report: &Report) -> Chart {
    let timeline = &report.timeline;
    let counts = report.crawlers.iter().filter_map(|it| timeline.requests.get_key_value(it.token));
    let mut series: Vec<_> = counts
        .clone()
        .take(MOST_SERIES)
        .map(|(name, counts)| (*name, counts.clone(), Tone::Plain))
        .collect();
    let others =
        |period: usize| counts.clone().skip(MOST_SERIES).map(|(_, counts)| counts[period]).sum();
    series.push(("Others", (0..timeline.periods.len()).map(others).collect(), Tone::Muted));
    series.push(("Impostors", timeline.spoofed.clone(), Tone::Bad));
    series.retain(|(_, counts, _)| counts.iter().any(|&count| count > 0));

    let periods = timeline.periods.iter().enumerate().map(|(index, &start)| {
        (minute(start), series.iter().map(|(_, counts, _)| counts[index]).collect::<Vec<_>>())
    });
    let title = format!("Requests per {}", length(timeline.period_seconds));
    Chart::over_time(&title, series.iter().map(|it| it.0), periods)
        .tones(series.iter().map(|it| it.2))
}

fn by_crawler(report: &Report) -> Chart {
    let (title, busiest) = ("Requests by crawler", report.crawlers.iter().take(MOST_BARS));
    if !report.has_identities() {
        return Chart::bars(title, busiest.map(|crawler| (crawler.token, crawler.requests)));
    }
    let bars = busiest
        .map(|it| (it.token, [it.identity.verified, it.identity.unknown, it.identity.spoofed]));
    Chart::stacked(title, ["verified", "unknown", "spoofed"], bars).tones([
        Tone::Good,
        Tone::Muted,
        Tone::Bad,
    ])
}

fn length(seconds: i64) -> String {
    let (size, unit) = match seconds {
        ..3600 => (60, "minute"),
        3600..86_400 => (3600, "hour"),
        _ => (86_400, "day"),
    };
    if seconds == size { unit.into() } else { format!("{} {unit}s", seconds / size) }
}
