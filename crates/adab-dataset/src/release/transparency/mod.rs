//! The summary that the EU's form for training data asks of crawled content, in that form's order.
//!
//! Every fact comes from the log, the settings or the rows, apart from the operator's [`Declarations`].

mod page;
mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use adab_folder::{Output, Target};
use adab_i18n::Language;
use adab_policy::{Decision, Purpose, Rule};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

pub(super) use self::tally::Contents;
use super::{LeftOut, Manifest, Saved, checksummed};
use crate::Error;

pub(super) const JSON: &str = "transparency.json";
pub(super) const ENGLISH: &str = "transparency.html";
pub(super) const ARABIC: &str = "transparency.ar.html";
/// The version of the JSON's form.
const FORMAT: u32 = 1;

/// What only the operator knows. Each that is left out is a marked blank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Declarations {
    /// Who ran the crawler.
    pub operator: Option<String>,
    /// Their authorised representative in the EU.
    pub representative: Option<String>,
    /// What kinds of site were crawled, and how they were chosen.
    pub site_kinds: Option<String>,
    /// What was done to keep illegal content out.
    pub illegal_content_measures: Option<String>,
}

#[derive(Serialize)]
struct Summary {
    format: u32,
    dataset: String,
    version: String,
    contact: String,
    declarations: Declarations,
    crawlers: Vec<Crawler>,
    period: Option<Period>,
    size: Size,
    /// Rows with content, by language.
    languages: BTreeMap<String, u64>,
    /// Rows with content, by the type of page, or by the first word of a file's media type.
    kinds: BTreeMap<String, u64>,
    /// How many registered domains have content in the release.
    domains: u64,
    /// The tenth of them with the most content.
    top_domains: Vec<DomainSize>,
    /// Each opt-out that is honoured for training.
    opt_outs: Vec<KeptOut>,
    /// Pages that were left out since their content is refused elsewhere, or was refused after it was fetched.
    otherwise_refused: u64,
    /// The hosts that were stopped, by rule.
    stops: BTreeMap<Rule, u64>,
    block_lists: BlockLists,
    /// Requests for removal, by day.
    removals: Vec<Removals>,
}

#[derive(PartialEq, Serialize)]
struct Crawler {
    token: String,
    user_agent: String,
    purpose: Purpose,
    /// The least gap between requests to a public host, apart from bulk hosts and the operator's own.
    delay_seconds: f64,
}

#[derive(Serialize)]
struct Period {
    from: Date,
    to: Date,
}

#[derive(Default, Serialize)]
struct Size {
    rows_with_content: u64,
    text_bytes: u64,
    file_bytes: u64,
}

#[derive(Serialize)]
struct DomainSize {
    domain: String,
    rows: u64,
    bytes: u64,
}

#[derive(Serialize)]
struct KeptOut {
    rule: Rule,
    meaning: &'static str,
    urls: u64,
}

#[derive(Serialize)]
struct BlockLists {
    /// The names of the lists' files.
    names: BTreeSet<String>,
    /// The queued URLs that they and `--exclude` kept out. Links to blocked sites are never queued.
    urls: u64,
}

#[derive(Default, Serialize)]
struct Removals {
    date: Date,
    pages: u64,
    domains_and_folders: u64,
}

/// What the log says of the URLs that have no row.
#[derive(Default)]
pub(super) struct Logged {
    skipped: BTreeMap<Rule, u64>,
    stopped_hosts: BTreeMap<Rule, BTreeSet<String>>,
    last_answer: Option<Timestamp>,
}

impl Logged {
    /// Adds a crawl, or one of its parts.
    pub(super) fn add(&mut self, output: &Output) -> Result<(), Error> {
        for entry in output.latest()? {
            let line = entry?.line;
            self.last_answer = self.last_answer.max(line.done_at);
            match line.decision {
                Decision::Stopped => {
                    self.stopped_hosts.entry(line.rule).or_default().insert(line.host);
                }
                Decision::Skip => *self.skipped.entry(line.rule).or_default() += 1,
                Decision::Fetch | Decision::IndexOnly => {}
            }
        }
        Ok(())
    }
}

/// Writes the summary into a release.
pub(super) fn save(
    release: &Path,
    declarations: &Declarations,
    output: &Output,
    manifest: &Manifest,
    contents: Contents,
    logged: &Logged,
) -> Result<Vec<Saved>, Error> {
    let summary = Summary::new(output, manifest, contents, logged, declarations.clone())?;
    let json = serde_json::to_string_pretty(&summary).expect("a summary has only string keys");
    let texts = [
        (JSON, json + "\n"),
        (ENGLISH, page::write(&summary, Language::English)),
        (ARABIC, page::write(&summary, Language::Arabic)),
    ];
    texts.iter().map(|(name, text)| checksummed::save(release, name, text)).collect()
}

impl Summary {
    fn new(
        output: &Output,
        manifest: &Manifest,
        contents: Contents,
        logged: &Logged,
        declarations: Declarations,
    ) -> Result<Self, Error> {
        let count = |counts: &BTreeMap<Rule, u64>, rule| counts.get(&rule).copied().unwrap_or(0);
        let kept_out = |&rule: &Rule| KeptOut {
            rule,
            meaning: rule.meaning(),
            urls: count(&logged.skipped, rule) + count(&manifest.totals.index_only, rule),
        };
        let is_opt_out = |rule: &&Rule| {
            matches!(rule, Rule::RobotsDisallow | Rule::RobotsUnavailable) || rule.is_usage_signal()
        };
        let mut opt_outs: Vec<KeptOut> =
            Rule::ALL.iter().filter(is_opt_out).map(kept_out).collect();
        // A refusal of another purpose matters only where the crawl was for that one.
        opt_outs.retain(|it| it.urls > 0 || it.rule.effect(Purpose::Train).is_some());
        let left_out = |why| manifest.totals.left_out.get(&why).copied().unwrap_or(0);
        let started_at = output.settings().first().map(|settings| settings.started_at);
        let stops = logged.stopped_hosts.iter().map(|(&rule, hosts)| (rule, hosts.len() as u64));
        Ok(Self {
            format: FORMAT,
            dataset: manifest.name.clone(),
            version: manifest.version.clone(),
            contact: manifest.contact.trim_start_matches("mailto:").to_owned(),
            declarations,
            crawlers: crawlers(output),
            period: started_at
                .zip(logged.last_answer)
                .map(|(from, to)| Period { from: day(from), to: day(to) }),
            languages: manifest.totals.languages.clone(),
            domains: contents.domain_count(),
            top_domains: contents.top_tenth(),
            size: contents.size,
            kinds: contents.kinds,
            opt_outs,
            otherwise_refused: left_out(LeftOut::Refused) + left_out(LeftOut::CopyOfRefused),
            stops: stops.collect(),
            block_lists: BlockLists {
                names: block_list_names(output),
                urls: count(&logged.skipped, Rule::Excluded),
            },
            removals: removals(output)?,
        })
    }
}

fn crawlers(output: &Output) -> Vec<Crawler> {
    let mut crawlers = Vec::new();
    for policy in output.settings().iter().map(|settings| &settings.policy) {
        let crawler = Crawler {
            token: policy.identity.token().to_owned(),
            user_agent: policy.identity.user_agent().to_owned(),
            purpose: policy.purpose,
            // No host has an empty name, so this is the delay of one that the operator has said nothing about.
            delay_seconds: policy.pace.delay_for("", false).as_secs_f64(),
        };
        if !crawlers.contains(&crawler) {
            crawlers.push(crawler);
        }
    }
    crawlers
}

/// The folders above a list say something of the operator's machine, and are left out.
fn block_list_names(output: &Output) -> BTreeSet<String> {
    let lists = output.settings().iter().flat_map(|it| &it.bounds).flat_map(|it| &it.blocklists);
    lists
        .filter_map(|list| Some(Path::new(&list.name).file_name()?.to_string_lossy().into_owned()))
        .collect()
}

/// Only counts are given, since a list of what was removed would point to it.
fn removals(output: &Output) -> Result<Vec<Removals>, Error> {
    // Each worker of a fleet has its own copy of every takedown.
    let mut first_asked = foldhash::HashMap::<Target, Timestamp>::default();
    for folder in output.folders() {
        for takedown in folder.takedowns()? {
            let time = first_asked.entry(takedown.target).or_insert(takedown.time);
            *time = takedown.time.min(*time);
        }
    }
    let mut days = BTreeMap::<Date, Removals>::new();
    for (target, time) in first_asked {
        let date = day(time);
        let is_section = match target {
            Target::Url(_) | Target::Page(_) | Target::Id(_) => false,
            Target::Domain(_) | Target::Prefix(_) => true,
            // These follow from the removal of a page, which is counted.
            Target::Record(_) | Target::Text(_) => continue,
        };
        let removals = days.entry(date).or_insert(Removals { date, ..Removals::default() });
        if is_section {
            removals.domains_and_folders += 1;
        } else {
            removals.pages += 1;
        }
    }
    Ok(days.into_values().collect())
}

fn day(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}
