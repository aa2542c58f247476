//! `adab explain`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_crawl::Absence;
use adab_folder::{Line, Outcome};
use adab_policy::{Decision, Purpose};
use adab_report::{Table, readable_url};
use adab_verify::{Explanation, Subject, explain, similar_urls};
use anyhow::Context;
use serde_json::json;

use crate::exit::folder_failure;
use crate::exit::{BadInput, Done, Ending};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line, write_urls};

#[derive(clap::Args)]
pub struct Args {
    /// The crawl's folder, or a folder of workers' folders
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// A URL, with or without its scheme, or a record's id
    #[arg(value_name = "URL_OR_ID")]
    subject: String,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Ending {
        let crawl = Locations::reach(&[self.crawl], Part::AllButArchive)?;
        let subject: Subject =
            self.subject.parse().context("expected a URL or a record's id").bad_input()?;
        let output = crawl.open()?;
        let explanation = explain(&output, &subject).map_err(folder_failure)?;
        let mut out = io::stdout().lock();
        match (&explanation, self.format) {
            (Some(explanation), Format::Text) => write_explanation(&mut out, explanation)?,
            (Some(explanation), Format::Json) => json_line(&mut out, explanation)?,
            (None, format) => {
                let (key, name, urls) = match &subject {
                    Subject::Id(id) => ("id", id.as_str(), &[][..]),
                    Subject::Urls(urls) => ("url", urls[0].as_str(), &urls[..]),
                };
                let taken_down = urls.iter().any(|url| output.takedowns().covers(url));
                let similar = similar_urls(&output, urls, |_| true).map_err(folder_failure)?;
                // A bare domain stands for both schemes, and only one of them can be queued.
                let absences = urls.iter().map(|url| Absence::of(&output, url));
                let absence = absences.min_by_key(|absence| *absence != Absence::Queued);
                let why = match &absence {
                    _ if taken_down => "It is taken down, and will not be fetched.".to_owned(),
                    absence => describe(absence.as_ref().unwrap_or(&Absence::Unknown)),
                };
                match format {
                    Format::Text => {
                        writeln!(out, "{} is not in this crawl's log. {why}", readable_url(name))?;
                        write_urls(
                            &mut out,
                            "The log has these, which may be the same page:",
                            &similar,
                        )?;
                    }
                    Format::Json => json_line(
                        &mut out,
                        &json!({key: name, "decision": null, "taken_down": taken_down, "absence": absence, "similar": similar}),
                    )?,
                }
            }
        }
        Ok(Done::found_if(explanation.is_none()))
    }
}

fn describe(absence: &Absence) -> String {
    match absence {
        Absence::Queued => "It is still in the queue.".into(),
        Absence::Excluded => "It matches --exclude.".into(),
        Absence::NotIncluded => "It matches no --include.".into(),
        Absence::Blocked => "A block list covers it.".into(),
        Absence::OutOfScope { scope } => {
            format!(
                "It is out of scope under --scope {scope}. Give it as a seed, or widen --scope and add --refresh."
            )
        }
        Absence::Tidied { instead } => {
            format!("Links to it are followed as {}.", readable_url(instead.as_str()))
        }
        Absence::NotFound => {
            "It is in scope, but no link that was followed led to it within --depth.".into()
        }
        Absence::Unknown => "It was not found, is out of scope, or is still in the queue.".into(),
    }
}

fn write_explanation(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let Explanation { url, decision, rule, meaning, purpose, .. } = explanation;
    let line = explanation.latest();
    writeln!(out, "{}", readable_url(url))?;
    writeln!(out, "{decision} for {purpose}: {meaning} ({rule})\n")?;

    let uses =
        Purpose::ALL.iter().map(|&purpose| format!("{purpose}: {}", explanation.uses.get(purpose)));
    let facts = [
        ("Outcome", Some(outcome_of(explanation))),
        ("Cause", line.detail.clone().or(line.limit.as_ref().map(|it| format!("the {it} limit")))),
        ("Uses", Some(uses.collect::<Vec<_>>().join(", "))),
        ("Offered by", line.offered_by.clone()),
        ("Registered by", line.registered_by.clone()),
        ("Title", line.title.clone().filter(|_| !explanation.taken_down)),
        ("Id", Some(explanation.id.clone())),
        ("SHA-256", line.sha256.clone()),
    ];
    let mut table = Table::new(["", ""]);
    for (label, value) in facts {
        if let Some(value) = value {
            table.row([label, &value]);
        }
    }
    for missing in &line.missing {
        table.row(["Rendered without", &format!("{} ({})", missing.url, missing.reason)]);
    }
    write!(out, "{table}")?;

    for quotes in explanation.evidence.chunk_by(|a, b| a.decisive == b.decisive) {
        writeln!(out, "\n{}:", if quotes[0].decisive { "Because of" } else { "Also seen" })?;
        quotes.iter().try_for_each(|quote| write!(out, "{quote}"))?;
    }
    write!(out, "\n{}", history(&explanation.history))?;
    if let Some(target) = &explanation.redirect {
        writeln!(out, "\nThe redirect leads to:\n")?;
        write_explanation(out, target)?;
    }
    Ok(())
}

fn outcome_of(explanation: &Explanation) -> String {
    let line = explanation.latest();
    let record =
        line.warc.as_ref().map(|place| format!("warc/{}, at byte {}", place.file, place.offset));
    let status = line.status.unwrap_or_default();
    match (line.outcome, line.file.clone().or(record)) {
        _ if explanation.taken_down => {
            "taken down: in no later release, and not fetched again".to_owned()
        }
        (Outcome::NotModified, Some(place)) => format!("unchanged, and kept in {place}"),
        (_, Some(place)) => format!("kept in {place}"),
        (Outcome::Redirect, _) => {
            format!(
                "redirected ({status}) to {}",
                readable_url(line.location.as_ref().map_or("", |url| url.as_str()))
            )
        }
        (Outcome::Indexed | Outcome::NotModified, _) if line.decision <= Decision::IndexOnly => {
            "only the URL, the title and the hash were kept".to_owned()
        }
        (Outcome::HttpError, _) => format!("the server answered {status}, and nothing was kept"),
        (Outcome::Failed, _) => "no whole answer came, and nothing was kept".to_owned(),
        (Outcome::Retry, _) => "it will be asked for again".to_owned(),
        _ if line.sent_at.is_some() => "the answer was read, and nothing of it was kept".to_owned(),
        _ => "not requested".to_owned(),
    }
}

fn history(lines: &[Line]) -> Table {
    let mut table =
        Table::new(["Time (UTC)", "Kind", "Status", "Outcome", "Decision", "Rule", "Worker"]);
    for line in lines {
        table.row([
            line.time.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            line.kind.to_string(),
            line.status.map_or("-".to_owned(), |status| status.to_string()),
            line.outcome.to_string(),
            line.decision.to_string(),
            line.rule.to_string(),
            line.worker.to_string(),
        ]);
    }
    table
}
