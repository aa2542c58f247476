//! Puts a line's signals back into the form that the site gave them.

use std::fmt;

use adab_folder::{FolderError, Kind, Line, Output};
use adab_policy::signals::name;
use adab_policy::{Decision, Document, Policy, Purpose, Rule, Signal, Source, judge};
use adab_report::printable;
use adab_robots::{Field, Robots};
use serde::Serialize;
use url::Url;

use super::lines_where;

/// One thing that a site said about a URL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Quote {
    /// Whether the standing decision rests on it.
    pub decisive: bool,
    /// The kind of place that it was found in.
    pub source: Source,
    /// That place, in words or as a URL.
    pub place: String,
    /// Its line there.
    pub line: Option<u32>,
    /// The `User-agent` lines that a robots.txt line stands under.
    pub group: Vec<String>,
    /// A robots.txt line as it is archived. Anything else is rebuilt from its logged name and value.
    pub text: String,
}

impl fmt::Display for Quote {
    /// Its place, and under that its lines, safe for a terminal.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        writeln!(out, "  {}{line}", printable(&self.place))?;
        let mut lines = self.group.iter().chain([&self.text]);
        lines.try_for_each(|text| writeln!(out, "      {}", printable(text)))
    }
}

/// A verdict for one purpose, and what the site said.
#[derive(Clone, Debug, Serialize)]
pub struct Grounds {
    /// The purpose.
    pub purpose: Purpose,
    /// The decision for it.
    pub decision: Decision,
    /// The rule that names the decision.
    pub rule: Rule,
    /// What the site said, the decisive things first.
    pub evidence: Vec<Quote>,
}

/// The grounds of a logged line's verdict for any purpose. The line holds only the rule for the crawl's own.
pub fn grounds(
    output: &Output,
    line: &Line,
    policy: &Policy,
    purpose: Purpose,
) -> Result<Grounds, FolderError> {
    let (mut line, policy) = (line.clone(), Policy { purpose, ..policy.clone() });
    let (decision, mut evidence) = (line.uses.get(purpose), Vec::new());
    if let Ok(url) = Url::parse(&line.url) {
        if line.rule.is_usage_signal() || line.rule == Rule::Allowed {
            line.rule = judge(&line.signals, &url, &policy, line.time).get(purpose).rule;
        }
        evidence = all(output, &line, &url, &policy)?;
    }
    Ok(Grounds { purpose, decision, rule: line.rule, evidence })
}

pub(super) fn all(
    output: &Output,
    line: &Line,
    url: &Url,
    policy: &Policy,
) -> Result<Vec<Quote>, FolderError> {
    let archived = archived_robots(output, line)?;
    let robots = archived.as_ref().map(|(url, bytes)| (url, Robots::parse(bytes)));
    let quote = |signal: &Signal| {
        let in_robots = robots.as_ref().filter(|_| signal.source == Source::Robots);
        let original =
            in_robots.zip(signal.line).and_then(|((_, robots), line)| robots_line(robots, line));
        let (group, text) = original.unwrap_or_else(|| (Vec::new(), rebuilt(signal)));
        Quote {
            decisive: is_decisive(signal, line, url, policy),
            source: signal.source,
            place: in_robots.map_or_else(|| place_of(signal, url), |(url, _)| (*url).clone()),
            line: signal.line,
            group,
            text,
        }
    };
    let is_said = |signal: &&Signal| signal.name != name::IMAGE;
    let mut quotes: Vec<Quote> = line.signals.iter().filter(is_said).map(quote).collect();
    quotes.sort_by_key(|quote| !quote.decisive);
    Ok(quotes)
}

/// Whether the signal gives the line's rule by itself, or the rule would not stand without it.
fn is_decisive(signal: &Signal, line: &Line, url: &Url, policy: &Policy) -> bool {
    if !line.rule.is_usage_signal() {
        let is_access = signal.source == Source::Robots
            && [name::RULE, name::UNAVAILABLE].contains(&&*signal.name);
        return is_access
            && matches!(line.rule, Rule::RobotsDisallow | Rule::RobotsUnavailable | Rule::Allowed);
    }
    let gives_rule = |signals: &[Signal]| {
        judge(signals, url, policy, line.time).get(policy.purpose).rule == line.rule
    };
    let others: Vec<Signal> =
        line.signals.iter().filter(|other| *other != signal).cloned().collect();
    gives_rule(std::slice::from_ref(signal)) || !gives_rule(&others)
}

/// The URL and the kept text of the robots.txt that was in force. Without it, its lines are rebuilt.
fn archived_robots(output: &Output, line: &Line) -> Result<Option<(String, Vec<u8>)>, FolderError> {
    let has_lines = line.signals.iter().any(|it| it.source == Source::Robots && it.line.is_some());
    let Some(sha256) = line.robots_sha256.as_ref().filter(|_| has_lines) else { return Ok(None) };
    let mut copies = lines_where(output, &format!("\"sha256\":\"{sha256}\""), |_| true)?;
    copies.retain(|copy| copy.kind == Kind::Robots);
    // Many sites serve the same file, and one may redirect to another's.
    let own =
        Url::parse(&line.url).map(|url| Document::robots_url(&url).to_string()).unwrap_or_default();
    let copy = copies.iter().find(|copy| copy.url == own).or(copies.first());
    let content = copy.and_then(|copy| output.archive().content(copy.warc.as_ref()?).ok()?);
    Ok(content.map(|content| (own, content.body.into())))
}

/// A line's text, and the `User-agent` lines of its group.
fn robots_line(robots: &Robots<'_>, number: u32) -> Option<(Vec<String>, String)> {
    let (mut group, mut has_rules) = (Vec::new(), false);
    for line in robots.lines() {
        let text = || String::from_utf8_lossy(&robots.text()[line.span.clone()]).trim().to_owned();
        match line.field {
            _ if line.number == number => return Some((group, text())),
            Field::UserAgent => {
                if std::mem::take(&mut has_rules) {
                    group.clear();
                }
                group.push(text());
            }
            Field::Allow | Field::Disallow => has_rules = true,
            _ => {}
        }
    }
    None
}

fn place_of(signal: &Signal, url: &Url) -> String {
    match (signal.source, &signal.url) {
        (_, Some(document)) => document.clone(),
        (Source::Robots, _) => Document::robots_url(url).into(),
        (Source::Tdmrep, _) => Document::tdmrep_url(url).into(),
        (Source::Header, _) => "the response's headers".to_owned(),
        (Source::Meta | Source::Markup, _) => "the page".to_owned(),
        (Source::Embedded, _) => "the file's metadata".to_owned(),
        (Source::Referrer | Source::Policy | Source::Resource, _) => "what led to it".to_owned(),
    }
}

fn rebuilt(Signal { source, name, value, .. }: &Signal) -> String {
    match (source, &**name) {
        (_, name::UNAVAILABLE) => format!("could not be read: {value}"),
        (Source::Robots, name::RULE | name::USAGE_TOKEN | name::AI_CRAWLER)
        | (Source::Policy, _) => value.clone(),
        (Source::Meta, _) => format!("<meta name=\"{name}\" content=\"{value}\">"),
        (Source::Header, name::RSL) => format!("link: <{value}>; rel=\"license\""),
        _ => format!("{name}: {value}"),
    }
}
