//! `adab robots diff`

use std::io::{self, Write};
use std::path::PathBuf;

use adab_crawl::NetworkOptions;
use adab_i18n::listed;
use adab_lint::{Citation, Difference, Effect, File, diff};

use super::source;
use crate::exit::{Done, Ending};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
#[command(after_help = "Exits 1 if the files differ in effect, or if that cannot be ruled out.")]
pub struct Args {
    /// The old robots.txt: a file, or any URL of a site
    old: PathBuf,
    /// The new one
    new: PathBuf,
    /// How to print the result; JSON lists every crawler
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkOptions,
}

impl Args {
    pub fn run(self) -> Ending {
        let (old, new) =
            (source::load(&self.old, &self.network)?, source::load(&self.new, &self.network)?);
        let difference = diff(&File::read(&old.bytes), &File::read(&new.bytes));
        let mut out = io::stdout().lock();
        match self.format {
            Format::Text => out.write_all(as_text(&difference, usize::MAX).as_bytes())?,
            Format::Json => json_line(&mut out, &difference)?,
        }
        Ok(Done::found_if(!difference.is_empty()))
    }
}

/// Lists up to `most` effects for each set of crawlers.
pub fn as_text(difference: &Difference, most: usize) -> String {
    if difference.is_empty() {
        return "No crawler is affected.\n".into();
    }
    let mut lines = Vec::new();
    for change in &difference.changes {
        lines.push(match change.crawlers.split_last() {
            Some((last, [])) if last == "*" => "For every crawler that is not named:".into(),
            Some((last, others)) if last == "*" => {
                format!("For every crawler that follows *, such as {}:", listed(others).en)
            }
            _ => format!("For {}:", listed(&change.crawlers).en),
        });
        lines.extend(change.effects.iter().take(most).map(effect_as_text));
        lines.extend(
            (change.effects.len() > most)
                .then(|| format!("  and {} more", change.effects.len() - most)),
        );
    }
    lines.extend(difference.sitemaps_added.iter().map(|url| format!("Sitemap added: {url}")));
    lines.extend(difference.sitemaps_removed.iter().map(|url| format!("Sitemap removed: {url}")));
    lines.extend(
        difference
            .incomplete
            .then(|| "Not every overlap of wildcard rules could be tried, so other changes are not ruled out.".into()),
    );
    lines.join("\n") + "\n"
}

fn effect_as_text(effect: &Effect) -> String {
    let cite = |by: &Option<Citation>| {
        by.as_ref().map_or("no rule".into(), |by| format!("line {}, {}", by.line, by.rule))
    };
    let values =
        |values: &[String]| if values.is_empty() { "none".into() } else { values.join("; ") };
    match effect {
        Effect::Verdict { path, allowed, before, after } => {
            format!(
                "  {path} is now {} ({}; before: {})",
                if *allowed { "allowed" } else { "disallowed" },
                cite(after),
                cite(before)
            )
        }
        Effect::MorePaths { removed, added } => {
            let old = removed.iter().map(|by| format!("old line {}", by.line));
            let lines: Vec<String> =
                old.chain(added.iter().map(|by| format!("line {}", by.line))).collect();
            format!("  More paths change than are listed, by {}", listed(&lines).en)
        }
        Effect::Setting { field, before, after } => {
            format!("  {field} is now {} (before: {})", values(after), values(before))
        }
    }
}
