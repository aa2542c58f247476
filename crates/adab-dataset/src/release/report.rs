//! `report.html`: the way from pages to rows, with charts, and samples of what was kept and omitted.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use adab_report::{Cell, Chart, Page, Table, byte_size, thousands};

use super::omitted::{Omission, excerpt};
use super::row::Row;
use super::{LeftOut, Manifest};

pub(super) const FILE: &str = "report.html";

const KEPT_SAMPLES: usize = 12;
const SAMPLES_A_REASON: usize = 5;
const MOST_BARS: usize = 12;

/// The bands of the chart of lengths, each with the words at which it ends.
const LENGTHS: [(u64, &str); 6] = [
    (50, "under 50"),
    (200, "50 to 199"),
    (500, "200 to 499"),
    (2000, "500 to 1,999"),
    (10_000, "2,000 to 9,999"),
    (u64::MAX, "10,000 or more"),
];

/// The records with the least ids. Ids are hashes, so these are a random sample that is the same each time.
#[derive(Default)]
pub(super) struct Samples {
    kept: BTreeMap<String, Kept>,
    omitted: BTreeMap<LeftOut, BTreeMap<String, Omission>>,
    lengths: [u64; LENGTHS.len()],
}

struct Kept {
    url: String,
    title: Option<String>,
    words: u64,
    excerpt: String,
}

impl Samples {
    pub(super) fn add_row(&mut self, row: &Row) {
        let (Some(text), Some(words)) = (&row.content.text, row.content.words) else { return };
        self.lengths[LENGTHS.partition_point(|&(end, _)| end <= words)] += 1;
        offer(&mut self.kept, KEPT_SAMPLES, &row.id, || Kept {
            url: row.url.to_string(),
            title: row.content.title.clone(),
            words,
            excerpt: excerpt(text),
        });
    }

    pub(super) fn add_omission(&mut self, omission: Omission) {
        if !omission.url.is_empty() {
            let samples = self.omitted.entry(omission.reason).or_default();
            offer(samples, SAMPLES_A_REASON, &omission.id.clone(), || omission);
        }
    }
}

fn offer<T>(samples: &mut BTreeMap<String, T>, most: usize, id: &str, sample: impl FnOnce() -> T) {
    if samples.len() < most || samples.last_key_value().is_some_and(|(last, _)| id < last.as_str())
    {
        samples.insert(id.to_owned(), sample());
    }
    if samples.len() > most {
        samples.pop_last();
    }
}

pub(super) fn write(manifest: &Manifest, samples: &Samples) -> String {
    let totals = &manifest.totals;
    let mut page = Page::new(&manifest.name);
    page.subtitle(format!(
        "Version {}, crawled until {}",
        manifest.version,
        manifest.date.strftime("%F")
    ))
    .figure("Pages and files", thousands(totals.records()))
    .figure("Rows", thousands(totals.rows))
    .figure("Words", thousands(totals.words))
    .figure("Text", byte_size(totals.text_bytes))
    .figure("Domains", thousands(totals.domains));

    let steps = totals.funnel().map(|step| {
        (format!("omitting {}: {}", thousands(step.omitted), step.reason.meaning()), step.left)
    });
    let funnel = [("recorded by the crawl".to_owned(), totals.records())].into_iter().chain(steps);
    page.section("From pages to rows")
        .chart(Chart::bars("Pages that are left after each step", funnel));
    if totals.rows_truncated > 0 {
        let rows = thousands(totals.rows_truncated);
        page.paragraph(format!("Rows whose text is cut short: {rows}."));
    }

    page.section("What the rows hold");
    let lengths = LENGTHS.iter().map(|(_, label)| label).zip(samples.lengths);
    page.chart(Chart::bars("Rows by their words", lengths));
    let domains = totals.top_domains.iter().map(|it| (it.domain.clone(), it.rows)).collect();
    let masked =
        totals.masked.iter().map(|(kind, &count)| (kind.mask().to_owned(), count)).collect();
    for (title, counts) in [
        ("Rows by language", &totals.languages),
        ("Rows by licence", &totals.licenses),
        ("Rows by type of page", &totals.page_types),
        ("Rows of the largest domains", &domains),
        ("Personal data that was masked", &masked),
    ] {
        let mut bars: Vec<(&String, u64)> =
            counts.iter().map(|(name, &count)| (name, count)).collect();
        bars.sort_by_key(|&(_, count)| Reverse(count));
        if !bars.is_empty() {
            page.chart(Chart::bars(title, bars.into_iter().take(MOST_BARS)));
        }
    }
    add_samples(&mut page, samples);
    page.to_html()
}

fn add_samples(page: &mut Page, samples: &Samples) {
    if !samples.kept.is_empty() {
        let mut table = Table::new(["Page", "Words", "Its text begins"]);
        for row in samples.kept.values() {
            table.row([
                row.title
                    .as_deref()
                    .map_or_else(|| Cell::url(&row.url), Cell::quotation)
                    .link(&row.url),
                row.words.into(),
                Cell::quotation(&row.excerpt),
            ]);
        }
        page.section("A sample of the rows").table(table);
    }
    if !samples.omitted.is_empty() {
        page.section("A sample of what was omitted").paragraph("omitted.tsv lists all of it.");
    }
    for (reason, omissions) in &samples.omitted {
        let is_duplicate = matches!(reason, LeftOut::Duplicate | LeftOut::NearDuplicate);
        let mut table = Table::new([
            "Page",
            if is_duplicate { "Kept instead" } else { "Found" },
            "Its text begins",
        ]);
        let link = |url: &str| Cell::url(url).link(url);
        for Omission { url, detail, excerpt, .. } in omissions.values() {
            table.row([
                link(url),
                if is_duplicate { link(detail) } else { detail.into() },
                Cell::quotation(excerpt),
            ]);
        }
        page.subsection(format!("Omitted: {}", reason.meaning())).table(table);
    }
}
