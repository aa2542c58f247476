//! An origin's robots.txt, as it bears on one crawler (parts R and B, U2, U7).

use std::time::Duration;

use adab_robots::{Group, Robots, Rules};
use adab_signals::{UsageGroups, usage_lines_for};
use url::Url;

use crate::signals::{self, Signal, Source, name};
use crate::{Answer, AsUrl, Document, LONGEST_WAIT, Policy, Rule, Stop};

/// The most characters of a rule that are logged as evidence.
const LONGEST_RULE: usize = 500;

/// What robots.txt says to one crawler.
#[derive(Clone)]
pub struct RobotsFile {
    /// Why the whole origin is disallowed, if it is (R7).
    unavailable: Option<String>,
    sha256: Option<String>,
    rules: Rules,
    usage_groups: UsageGroups,
    sitemaps: Vec<String>,
}

/// Whether a URL may be requested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// `allowed`, `listed_file`, `robots.disallow` or `robots.unavailable`.
    pub rule: Rule,
    /// The line that decided, or the reason that the file is unavailable.
    pub evidence: Option<Signal>,
}

impl Access {
    /// Whether the request may be sent.
    pub fn is_granted(&self) -> bool {
        matches!(self.rule, Rule::Allowed | Rule::ListedFile)
    }
}

impl RobotsFile {
    /// Reads the text of a robots.txt file.
    pub fn read(bytes: &[u8], policy: &Policy) -> Self {
        let robots = Robots::parse(bytes);
        let token = policy.identity.token();
        let tokens: Vec<&str> =
            [token].into_iter().chain(policy.fallback_tokens.iter().map(String::as_str)).collect();
        Self {
            unavailable: None,
            sha256: None,
            rules: robots.rules_for(&tokens),
            usage_groups: UsageGroups::for_crawler(&robots, token, &policy.ai_crawlers),
            sitemaps: robots.sitemaps().into_iter().map(|entry| entry.value).collect(),
        }
    }

    /// Reads the end of robots.txt's trail (R6, R7).
    pub fn from_answer(answer: &Answer, policy: &Policy) -> Self {
        match answer.status {
            Some(200..=299) => {
                Self { sha256: answer.sha256.clone(), ..Self::read(&answer.kept, policy) }
            }
            // 401 to 403 stop the host that gives them. They get here from an audit, or from a redirect's host.
            Some(401..=403) if policy.audit => Self::read(b"", policy),
            Some(400 | 404..=428 | 430..=499) => Self::read(b"", policy),
            _ => Self { unavailable: Some(answer.summary()), ..Self::read(b"", policy) },
        }
    }

    /// Why the whole origin is disallowed, if it is.
    pub fn unavailable(&self) -> Option<&str> {
        self.unavailable.as_deref()
    }

    /// The hash of the file as it was served, where there is one.
    pub fn sha256(&self) -> Option<&str> {
        self.sha256.as_deref()
    }

    /// The values of the `Sitemap` lines, which may be relative.
    pub fn sitemaps(&self) -> &[String] {
        &self.sitemaps
    }

    /// The Crawl-delay of the group that applies (P3).
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.rules.crawl_delay().map(|(delay, _)| delay)
    }

    /// The stop that too long a Crawl-delay causes (S5), for the file at `url`.
    pub fn stop(&self, url: &Url) -> Option<Stop> {
        let (delay, line) = self.rules.crawl_delay().filter(|(delay, _)| *delay > LONGEST_WAIT)?;
        let evidence = format!("Crawl-delay of {} s on line {line}", delay.as_secs_f64());
        Some(Stop { rule: Rule::WaitTooLong, url: url.to_string(), evidence })
    }

    /// Whether the URL may be requested. For a `listed` file, the `*` group's Disallow is lifted (B1, B3).
    pub fn access(&self, url: &dyn AsUrl, listed: bool) -> Access {
        if let Some(reason) = &self.unavailable {
            let evidence = Signal::new(Source::Robots, name::UNAVAILABLE, reason);
            return Access { rule: Rule::RobotsUnavailable, evidence: Some(evidence) };
        }
        let verdict = self.rules.check(url.as_str());
        let rule = match verdict.allowed {
            true => Rule::Allowed,
            false if listed && matches!(self.rules.group(), Group::Star) => Rule::ListedFile,
            false => Rule::RobotsDisallow,
        };
        let evidence = verdict.rule.map(|rule| {
            Signal::new(Source::Robots, name::RULE, format!("{:.LONGEST_RULE$}", rule.to_string()))
                .on_line(rule.line())
        });
        Access { rule, evidence }
    }

    /// The file's signals about the use of this URL's content.
    pub fn signals(&self, url: &dyn AsUrl) -> Vec<Signal> {
        let mut found = usage_lines_for(&self.rules, url.as_str());
        for entry in self.rules.licenses() {
            let base = Document::robots_url(url.sibling());
            let licence = signals::link(Source::Robots, name::RSL, &entry.value, &base);
            found.push(licence.on_line(entry.line));
        }
        found.extend(self.usage_groups.signals(url.as_str()));
        found
    }
}
