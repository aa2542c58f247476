//! The charts of the HTML report.

use adab_bots::Identity;
use adab_report::{Chart, Language, Tone};

use super::tables::identity_name;
use super::{first_of, minute};
use crate::Report;

const MOST_SERIES: usize = 6;
const MOST_BARS: usize = 12;

pub fn all(report: &Report, language: Language) -> Vec<Chart> {
    if report.crawlers.is_empty() {
        Vec::new()
    } else {
        vec![over_time(report, language), by_crawler(report, language)]
    }
}

fn over_time(report: &Report, language: Language) -> Chart {
    let timeline = &report.timeline;
    let counts = report.crawlers.iter().filter_map(|it| timeline.requests.get_key_value(it.token));
    let mut series: Vec<_> = counts
        .clone()
        .take(MOST_SERIES)
        .map(|(name, counts)| (*name, counts.clone(), Tone::Plain))
        .collect();
    let others =
        |period: usize| counts.clone().skip(MOST_SERIES).map(|(_, counts)| counts[period]).sum();
    series.push((
        language.pick("Others", "زواحف أخرى"),
        (0..timeline.periods.len()).map(others).collect(),
        Tone::Muted,
    ));
    series.push((language.pick("Impostors", "المنتحلون"), timeline.spoofed.clone(), Tone::Bad));
    series.retain(|(_, counts, _)| counts.iter().any(|&count| count > 0));

    let periods = timeline.periods.iter().enumerate().map(|(index, &start)| {
        (minute(start), series.iter().map(|(_, counts, _)| counts[index]).collect::<Vec<_>>())
    });
    let title = title(timeline.period_seconds, language);
    Chart::over_time(&title, series.iter().map(|it| it.0), periods)
        .tones(series.iter().map(|it| it.2))
}

fn by_crawler(report: &Report, language: Language) -> Chart {
    let title = language.pick("Requests by crawler", "الطلبات حسب الزاحف");
    let title = &first_of(title, MOST_BARS, report.crawlers.len() as u64, language);
    let busiest = report.crawlers.iter().take(MOST_BARS);
    if !report.has_identities() {
        return Chart::bars(title, busiest.map(|crawler| (crawler.token, crawler.requests)));
    }
    let bars = busiest
        .map(|it| (it.token, [it.identity.verified, it.identity.unknown, it.identity.spoofed]));
    let series = [Identity::Verified, Identity::Unknown, Identity::Spoofed];
    Chart::stacked(title, series.map(|it| identity_name(it, language)), bars).tones([
        Tone::Good,
        Tone::Muted,
        Tone::Bad,
    ])
}

fn title(seconds: i64, language: Language) -> String {
    // Arabic takes the plural for three to ten of a thing.
    let (size, english, one, few, many) = match seconds {
        ..3600 => (60, "minute", "دقيقة", "دقائق", "دقيقة"),
        3600..86_400 => (3600, "hour", "ساعة", "ساعات", "ساعة"),
        _ => (86_400, "day", "يوم", "أيام", "يومًا"),
    };
    match (language, seconds / size) {
        (Language::English, 1) => format!("Requests per {english}"),
        (Language::English, count) => format!("Requests per {count} {english}s"),
        (Language::Arabic, 1) => format!("الطلبات في كل {one}"),
        (Language::Arabic, count @ ..=10) => format!("الطلبات في كل {count} {few}"),
        (Language::Arabic, count) => format!("الطلبات في كل {count} {many}"),
    }
}
