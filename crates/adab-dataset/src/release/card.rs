//! The dataset card: Markdown under the YAML header that the Hugging Face Hub and `datasets` read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use adab_report::{byte_size, percent, printable, thousands};

use super::changes::CHANGES;
use super::columns::Column;
use super::filter::NONE;
use super::licenses::Declared;
use super::{Manifest, ReleaseOptions, Saved, TextFormat, omitted};
use crate::Error;
use crate::error::{At, if_present};

pub(super) const FILE: &str = "README.md";
const TOP_DOMAINS: usize = 20;

/// What holds for every row, also said in the Croissant file.
pub(super) const TERMS: &str = "Each page stays under its own licence. Where a row names none, its page \
    stated none, and all rights may be reserved. A licence is read from the page or declared by the publisher, and is not verified.";

/// A comment in Markdown, which ends what adab writes.
const END: &str = "[//]: # (Add your own sections below this line. Later releases keep them.)\n";

pub(super) fn write(manifest: &Manifest, options: &ReleaseOptions, columns: &[Column]) -> String {
    let sections = [
        header(manifest, columns),
        introduction(manifest),
        rights(manifest),
        section("Declared licences", &declared(options)),
        section("Processing", &processing(manifest, options)),
        section("Changes", &changes(manifest)),
        section("Languages", &shares("Language", &manifest.totals.languages)),
        section("Licences", &shares("Licence", &manifest.totals.licenses)),
        section("Top domains", &domains(manifest)),
        section("Left out", &left_out(manifest)),
        section("Columns", &described(columns)),
        END.to_owned(),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// What the publisher has added after the card that adab wrote. An edit to the card itself would be lost, so it is refused.
pub(super) fn own_section(release: &Path, manifest: &Manifest) -> Result<String, Error> {
    let path = release.join(FILE);
    let Some(found) = if_present(fs::read_to_string(&path)).at(&path)? else {
        return Ok(String::new());
    };
    // Editors and Git may add a byte order mark and change the line ends.
    let found = found.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let written =
        manifest.card.as_ref().or_else(|| manifest.files.iter().find(|file| file.path == FILE));
    let own = written.and_then(|written| {
        let (card, own) = found.split_at_checked(written.bytes as usize)?;
        (Saved::of(FILE, card) == *written).then_some(own)
    });
    own.map(str::to_owned).ok_or_else(|| {
        Error::Input(format!(
            "{} was edited, and a new release would replace it; keep your own sections at its end, or move it away",
            path.display()
        ))
    })
}

fn header(manifest: &Manifest, columns: &[Column]) -> String {
    let tags = manifest.totals.languages.keys().filter(|tag| *tag != NONE);
    let languages = tags.map(|tag| yaml(tag)).collect::<Vec<_>>().join(", ");
    let feature = |column: &Column| {
        format!("  - name: {}\n    dtype: {}\n", yaml(&column.name), column.kind.name())
    };
    format!(
        "---\npretty_name: {}\nlanguage: [{languages}]\nlicense: other\n\
         configs:\n- config_name: default\n  data_files:\n  - split: train\n    path: {}\n\
         dataset_info:\n  features:\n{}---\n",
        yaml(&manifest.name),
        yaml(&manifest.data_format.pattern()),
        columns.iter().map(feature).collect::<String>(),
    )
}

fn introduction(manifest: &Manifest) -> String {
    let totals = &manifest.totals;
    let agents = manifest.user_agents.iter().cloned().collect::<Vec<_>>().join("; ");
    let facts = [
        ("Published by", manifest.creator.clone()),
        ("Crawled until", manifest.date.strftime("%F").to_string()),
        ("Crawled as", agents),
        ("Rows", thousands(totals.rows)),
        ("Rows with text", thousands(totals.rows_with_text)),
        ("Words", thousands(totals.words)),
        ("Text", byte_size(totals.text_bytes)),
        ("Rows with a file", thousands(totals.rows_with_file)),
        ("Domains", thousands(totals.domains)),
    ];
    format!(
        "# {}\n\n{}\n\n{}\n`manifest.json` has the checksums, and `croissant.json` the Croissant metadata.\n",
        markdown(&manifest.name),
        markdown(&manifest.description),
        table(["Version", &manifest.version], facts.map(|(name, value)| [name.to_owned(), value])),
    )
}

fn rights(manifest: &Manifest) -> String {
    let withheld = manifest.totals.index_only.iter();
    let withheld = table(
        ["Why a row has no content", "Rule", "Rows"],
        withheld
            .map(|(rule, &rows)| [rule.meaning().to_owned(), rule.to_string(), thousands(rows)]),
    );
    let text = format!(
        "{TERMS}\n\nThe crawler obeyed robots.txt and each site's signals about AI training, as they stood at a \
         row's `checked_at`. Where a site refuses training, the row's `decision` is `index_only`, and it has \
         only a URL, a title, a hash, provenance and annotations.\n\n\
         To have a page removed, send its URL or `id` to {}.\n{}{withheld}",
        markdown(&manifest.contact),
        if withheld.is_empty() { "" } else { "\n" },
    );
    section("Rights", &text)
}

fn declared(options: &ReleaseOptions) -> String {
    let declared = Declared::all(&options.site_license).unwrap_or_default().into_iter();
    table(
        ["Site", "Licence", "Stated at"],
        declared.map(|it| [it.site, it.license.as_str().to_owned(), it.page.into()]),
    )
}

fn processing(manifest: &Manifest, options: &ReleaseOptions) -> String {
    let only = |what: &str, names: &[String]| {
        format!("Only these {what} are kept: {}.", markdown(&names.join(", ")))
    };
    let truncated = thousands(manifest.totals.rows_truncated);
    let steps = [
        (true, "The main text of each page is extracted, without menus and the like.".to_owned()),
        (options.text == TextFormat::Markdown, "It is written as Markdown.".to_owned()),
        (manifest.totals.rows_truncated > 0, format!("Rows marked `truncated`, whose text is cut short: {truncated}.")),
        (!options.license.is_empty(), only("licences", &options.license)),
        (!options.language.is_empty(), only("languages", &options.language)),
        (!options.keep_listings, "Listings, soft 404s and password notices are omitted.".to_owned()),
        (options.min_words > 0, format!("Rows of fewer than {} words are omitted.", options.min_words)),
        (options.filter_quality, "Text must pass the repetition and quality rules of FineWeb-2 (Penedo et al., 2025) for its language.".to_owned()),
        (!options.keep_duplicates, "Of exact and near duplicates one stays, by MinHash over word 5-grams in 14 bands of 8.".to_owned()),
        (!options.keep_personal_data, "Email addresses, phone numbers, IBANs and card numbers are masked where they were recognised, though not in copied files.".to_owned()),
    ];
    steps
        .into_iter()
        .filter(|(is_done, _)| *is_done)
        .map(|(_, step)| format!("- {step}\n"))
        .collect()
}

fn changes(manifest: &Manifest) -> String {
    let changes = &manifest.changes;
    let Some(since) = &changes.since else { return "This is the first release.\n".to_owned() };
    format!(
        "Since version {}: {} added, {} changed and {} removed. `{CHANGES}` lists their ids. A removed row may \
         have been taken down or opted out, so remove it from your copies too.\n",
        markdown(since),
        thousands(changes.added),
        thousands(changes.changed),
        thousands(changes.removed),
    )
}

fn shares(title: &str, counts: &BTreeMap<String, u64>) -> String {
    let (mut sorted, all): (Vec<_>, u64) = (counts.iter().collect(), counts.values().sum());
    sorted.sort_by_key(|&(_, rows)| Reverse(rows));
    let row = |(name, &rows): (&String, &u64)| [name.clone(), thousands(rows), percent(rows, all)];
    table([title, "Rows", "Share"], sorted.into_iter().map(row))
}

fn domains(manifest: &Manifest) -> String {
    let rows = manifest.totals.top_domains.iter().take(TOP_DOMAINS).map(|domain| {
        let share = percent(domain.text_bytes, manifest.totals.text_bytes);
        [domain.domain.clone(), thousands(domain.rows), byte_size(domain.text_bytes), share]
    });
    table(["Domain", "Rows", "Text", "Share of text"], rows)
}

fn left_out(manifest: &Manifest) -> String {
    let steps = manifest.totals.funnel();
    let steps =
        steps.map(|it| [it.reason.meaning().to_owned(), thousands(it.omitted), thousands(it.left)]);
    let steps = table(["Reason", "Pages", "Left"], steps);
    if steps.is_empty() { steps } else { format!("{steps}\n`{}` lists them.\n", omitted::FILE) }
}

fn described(columns: &[Column]) -> String {
    let row =
        |column: &Column| [&*column.name, column.kind.name(), column.meaning].map(str::to_owned);
    table(["Column", "Type", "Meaning"], columns.iter().map(row))
}

fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("## {title}\n\n{body}") }
}

/// A table whose cells are text. Without rows it is empty.
fn table<const N: usize>(titles: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [&str; N]| format!("| {} |\n", cells.map(markdown).join(" | "));
    let rows: String =
        rows.into_iter().map(|row| line(row.each_ref().map(String::as_str))).collect();
    if rows.is_empty() { rows } else { format!("{}|{}\n{rows}", line(titles), "---|".repeat(N)) }
}

/// One line of text that cannot become markup.
fn markdown(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut escaped = String::new();
    for (index, c) in printable(&line).char_indices() {
        match c {
            // Not every renderer takes a backslash before these.
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            _ if "\\`*_[]|~#$>".contains(c) || (index == 0 && "-+=".contains(c)) => {
                escaped.extend(['\\', c]);
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A quoted YAML string on one line.
fn yaml(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => c.to_string(),
        _ => format!("\\U{:08X}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
