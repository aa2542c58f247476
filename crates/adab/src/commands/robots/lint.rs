//! `adab robots lint`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use adab_crawl::NetworkOptions;
use adab_lint::{Check, File, Finding, Severity, findings_as_sarif, findings_as_text, lint};
use adab_report::{Language, counted};
use serde::Serialize;

use super::intent::IntentArgs;
use super::source;
use crate::exit::{Done, Ending};
use crate::output::{in_colour, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if there is an error. With --allow or --block, the file is also checked against what you want."
)]
pub struct Args {
    /// A robots.txt, `-` for standard input, or any URL of a site; repeatable
    #[arg(value_name = "FILE_OR_URL", required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    intent: IntentArgs,
    /// Leave out a check, such as secret-listed; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = check_with_id)]
    ignore: Vec<Check>,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    network: NetworkOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(Serialize)]
struct Linted {
    file: String,
    findings: Vec<Finding>,
}

fn check_with_id(id: &str) -> Result<Check, &'static str> {
    Check::ALL
        .iter()
        .copied()
        .find(|check| check.id() == id)
        .ok_or("no check has this id; a finding shows its id in brackets")
}

impl Args {
    pub fn run(self) -> Ending {
        let intent = self.intent.intent()?;
        let colour = in_colour();
        let mut out = BufWriter::new(io::stdout().lock());
        let (mut for_sarif, mut counts) = (Vec::new(), [0; 3]);
        for source in &self.sources {
            let source = source::load(source, &self.network)?;
            let mut findings = lint(&File::read(&source.bytes), &intent);
            findings.retain(|finding| !self.ignore.contains(&finding.check));
            findings.iter().for_each(|finding| counts[finding.severity as usize] += 1);
            let linted = Linted { file: source.name, findings };
            match self.format {
                Format::Text => out.write_all(
                    findings_as_text(&linted.file, &linted.findings, colour, Language::English)
                        .as_bytes(),
                )?,
                Format::Json => json_line(&mut out, &linted)?,
                Format::Sarif => for_sarif.push(linted),
            }
        }
        let [_, warnings, errors] = counts;
        match self.format {
            Format::Text => writeln!(out, "{}", summary(|it| counts[it as usize]))?,
            Format::Json => {}
            Format::Sarif => json_line(
                &mut out,
                &findings_as_sarif(for_sarif.iter().map(|it| (&it.file[..], &it.findings[..]))),
            )?,
        }
        out.flush()?;
        Ok(Done::found_if(errors > 0 || (self.strict && warnings > 0)))
    }
}

/// The line under the findings, from the count of each severity.
pub fn summary(count: impl Fn(Severity) -> usize) -> String {
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    if severities.into_iter().all(|it| count(it) == 0) {
        return "No findings.".into();
    }
    severities.map(|it| counted(count(it) as u64, &it.to_string())).join(", ") + "."
}
