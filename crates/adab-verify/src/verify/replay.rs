//! Replays one line's decision through the crawler's own policy code.

use std::time::Duration;

use adab_folder::{Kind, Line, Outcome, Settings};
use adab_policy::signals::next_document;
use adab_policy::{
    Admission, Candidate, Checks, Decision, Document, Known, Policy, Purpose, RobotsFile, Rule,
    Signal, Source, TdmFile, Verdicts, admit, host_of, judge, normalise, record_id,
};
use jiff::{SignedDuration, Timestamp};
use url::Url;

use super::documents::{Documents, Lack};
use super::older;
use super::report::{Promise, Spot};
use crate::line::has_verdict;

/// How long before its line a document may have been read: the line can wait for other requests and their hosts.
const LONGEST_LAG: SignedDuration = SignedDuration::from_hours(2);

/// A line with what it is replayed by.
#[derive(Clone, Copy)]
pub(super) struct Replay<'a> {
    pub(super) line: &'a Line,
    pub(super) url: &'a Url,
    pub(super) settings: &'a Settings,
    pub(super) documents: &'a Documents<'a>,
    /// Whether its signals were collected under an earlier revision of the policy.
    pub(super) is_older: bool,
    pub(super) spot: Spot<'a>,
}

/// What the origin's robots.txt asked of the pace. `None` where the line does not rest on one.
pub(super) type CrawlDelay = Option<Option<Duration>>;

type Fault = (Promise, String);

impl Replay<'_> {
    pub(super) fn policy(&self) -> &Policy {
        &self.settings.policy
    }

    pub(super) fn run(&self) -> CrawlDelay {
        self.check_identity();
        self.check_form();
        if self.is_judged() {
            self.check_terms();
            if self.policy().revision < Policy::REVISION {
                self.check_older_verdicts();
            } else {
                self.check_verdicts();
            }
        } else if self.brought_no_page() && self.policy().revision == Policy::REVISION {
            self.check_uses(&judge(&self.line.signals, self.url, self.policy(), self.line.time));
        }
        if !self.rests_on_robots() {
            return None;
        }
        let replayed = self.check_site(self.line.sent_at.unwrap_or(self.line.time));
        // A decision without a request is logged a moment after it is made, when a newer copy may have come.
        let replayed = replayed.or_else(|fault| match self.line.sent_at {
            None => self.check_site(before(self.line.time)).or(Err(fault)),
            Some(_) => Err(fault),
        });
        replayed.unwrap_or_else(|(promise, message)| {
            self.spot.broken(promise, message);
            None
        })
    }

    fn check_identity(&self) {
        let Self { line, url, spot, .. } = *self;
        if *line.user_agent != *self.policy().identity.user_agent() {
            let message = format!("the User-Agent {:?} is not the operator's", line.user_agent);
            spot.broken(Promise::Identity, message);
        }
        if !url.username().is_empty() || url.password().is_some() {
            spot.broken(Promise::Identity, "the URL holds credentials");
        } else if url.as_str() != line.url
            || normalise(url.clone()).as_ref() != Some(url)
            || line.host != host_of(url)
        {
            spot.broken(Promise::Log, "the URL or its host is not in normal form");
        }
        if let Some(address) = line.address.filter(|&address| !self.policy().may_contact(address)) {
            spot.broken(Promise::Address, format!("{address} is neither public nor permitted"));
        }
    }

    /// Whether the line agrees with itself, so that no field can hide it from a check.
    fn check_form(&self) {
        let (line, purpose) = (self.line, self.policy().purpose);
        let is_timed = match (line.sent_at, line.done_at) {
            (Some(sent_at), Some(done_at)) => {
                sent_at <= done_at && line.outcome != Outcome::NotRequested
            }
            (None, None) => {
                let is_listed_capture =
                    line.outcome == Outcome::Indexed && line.source_file.is_some();
                (is_listed_capture
                    || matches!(line.outcome, Outcome::NotRequested | Outcome::NotModified))
                    && line.status.is_none()
            }
            _ => false,
        };
        if !is_timed || (line.status.is_some() && line.address.is_none()) {
            self.spot.broken(Promise::Log, "its times or its address do not fit its outcome");
        }
        if line.worker != self.settings.worker {
            self.spot.broken(Promise::Log, "its worker is not the one that its settings name");
        }
        if line.id.as_ref().is_some_and(|id| *id != record_id(&line.url)) {
            self.spot.broken(Promise::Log, "its id is not its URL's");
        }
        if line.rule.effect(purpose) != Some(line.decision)
            || (line.uses.get(purpose) != line.decision && !self.brought_no_page())
        {
            let message = format!("{} does not give {} for {purpose}", line.rule, line.decision);
            self.spot.broken(Promise::Decisions, message);
        }
    }

    /// Whether its decision is the verdict on its signals.
    fn is_judged(&self) -> bool {
        let line = self.line;
        line.rule.is_usage_signal()
            || (line.kind.is_content() && line.decision == Decision::Fetch && has_verdict(line))
    }

    /// Whether a permitted request for content ended in a redirect or an error.
    fn brought_no_page(&self) -> bool {
        let line = self.line;
        line.kind.is_content() && line.decision == Decision::Fetch && !has_verdict(line)
    }

    /// Whether the URL got as far as robots.txt. Refusals that come before it need no evidence.
    fn rests_on_robots(&self) -> bool {
        let line = self.line;
        !matches!(line.kind, Kind::Robots | Kind::Item)
            && (self.was_permitted() || line.rule == Rule::RobotsDisallow)
    }

    fn was_permitted(&self) -> bool {
        self.line.sent_at.is_some() || self.is_judged()
    }

    fn check_verdicts(&self) {
        let (line, purpose) = (self.line, self.policy().purpose);
        let verdicts = judge(&line.signals, self.url, self.policy(), line.time);
        let verdict = verdicts.get(purpose);
        let rule = if line.rule == Rule::ListedFile { Rule::Allowed } else { line.rule };
        if (verdict.decision, verdict.rule) != (line.decision, rule) {
            let message = format!(
                "it was decided as {} ({}), but its signals give {} ({})",
                line.decision, line.rule, verdict.decision, verdict.rule
            );
            self.spot.broken(Promise::Decisions, message);
        } else {
            self.check_uses(&verdicts);
        }
    }

    fn check_uses(&self, verdicts: &Verdicts) {
        if verdicts.uses() != self.line.uses {
            self.spot.broken(Promise::Decisions, "its `uses` do not follow from its signals");
        }
    }

    /// An older crawl must have been at least as strict as the signals that it understood.
    fn check_older_verdicts(&self) {
        let line = self.line;
        self.spot.note(older::NOTE);
        let known = older::as_then_read(&line.signals, self.policy().identity.token());
        let verdicts = judge(&known, self.url, self.policy(), line.time);
        for &purpose in Purpose::ALL {
            let (logged, verdict) = (line.uses.get(purpose), verdicts.get(purpose));
            if logged < verdict.decision && older::had_effect(verdict.rule, purpose) {
                let message = format!(
                    "it was decided as {logged} for {purpose}, but its signals give {} ({})",
                    verdict.decision, verdict.rule
                );
                self.spot.broken(Promise::Decisions, message);
            }
        }
    }

    /// Reads again each policy and licence that the signals name (U6).
    fn check_terms(&self) {
        let line = self.line;
        let is_terms = |signal: &&Signal| {
            signal.source == Source::Policy && is_comparable(signal, self.is_older)
        };
        let logged: Vec<&Signal> = line.signals.iter().filter(is_terms).collect();
        if logged.is_empty() {
            // A document that was not read lifts nothing, and `judge` takes it so.
            return;
        }
        let sent_at = line.sent_at.unwrap_or(line.time);
        for terms in logged {
            let others = line.signals.iter().filter(|signal| *signal != terms);
            let wanted = next_document(&others.cloned().collect::<Vec<_>>());
            let says_so = |at| {
                wanted.as_ref().is_some_and(|wanted| match self.documents.policy(&wanted.url, at) {
                    Ok(policy) => wanted.read(policy.value.body(), self.url) == *terms,
                    Err(Lack::NotAsked) => wanted.read(None, self.url) == *terms,
                    Err(Lack::Unreadable) => true,
                })
            };
            if ![line.time, sent_at, before(sent_at)].into_iter().any(says_so) {
                let message = format!("the archive does not bear out {}", describe(terms));
                self.spot.broken(Promise::Signals, message);
            }
        }
    }

    /// Applies the origin's own files, as they stood at a time.
    fn check_site(&self, at: Timestamp) -> Result<CrawlDelay, Fault> {
        let Self { line, url, settings, .. } = *self;
        let fault = |message: &str| Err((Promise::Robots, message.to_owned()));
        let robots = match self.documents.robots(url, at, settings) {
            Ok(robots) => robots,
            Err(Lack::NotAsked) => return fault("its origin's robots.txt had not been read"),
            Err(Lack::Unreadable) => return Ok(self.cannot_replay()),
        };
        if line.sent_at.is_some() && at >= robots.expires {
            return fault("it was requested under a robots.txt that was over 24 hours old");
        }
        let robots = &robots.value;
        let access = self.admit(Checks::Access, robots, &TdmFile::default(), at);
        if access.rule == Rule::Limit {
            // The first release's `recheck` did not know this limit.
            let is_fault = line.sent_at.is_some() || self.policy().revision >= 2;
            return if is_fault {
                fault("it is longer than the limit for a URL")
            } else {
                Ok(None)
            };
        }
        let evidence = || access.signals.first().map_or("it has no rule".into(), describe);
        if self.was_permitted() != access.has_access() {
            let says = if access.has_access() { "allows" } else { "does not allow" };
            return fault(&format!("robots.txt {says} it: {}", evidence()));
        }
        if line.decision == Decision::Fetch && line.rule != access.rule {
            return fault(&format!(
                "its rule is {}, but robots.txt gives {}",
                line.rule, access.rule
            ));
        }
        if line.robots_sha256.as_deref() != robots.sha256() {
            return fault("it names another robots.txt than the one that was in force");
        }
        if let Some(stop) = robots.stop(url).filter(|_| line.sent_at.is_some()) {
            return Err((Promise::Stops, format!("it was requested despite a {}", stop.evidence)));
        }
        if self.was_permitted() && (line.kind.is_content() || self.is_judged()) {
            self.check_site_signals(robots, at)?;
        }
        Ok(Some(robots.crawl_delay()))
    }

    fn check_site_signals(&self, robots: &RobotsFile, at: Timestamp) -> Result<(), Fault> {
        let Self { line, url, .. } = *self;
        let fault = |message: String| Err((Promise::Signals, message));
        let mut in_force = None;
        if robots.access(&Document::tdmrep_url(url), false).is_granted() {
            match self.documents.tdm(url, at) {
                Ok(tdm) if line.sent_at.is_some() && at >= tdm.expires => {
                    return fault("its origin's tdmrep.json was over 24 hours old".into());
                }
                Ok(tdm) => in_force = Some(tdm),
                Err(Lack::NotAsked) => {
                    return fault("its origin's tdmrep.json had not been read".into());
                }
                Err(Lack::Unreadable) => {
                    self.cannot_replay();
                    return Ok(());
                }
            }
        }
        let is_of_site = |signal: &&Signal| {
            matches!(signal.source, Source::Robots | Source::Tdmrep)
                && signal.name != adab_policy::signals::name::RULE
        };
        let no_tdm = TdmFile::default();
        let tdm = in_force.as_ref().map_or(&no_tdm, |tdm| &tdm.value);
        let mut found = self.admit(Checks::Usage, robots, tdm, at).signals;
        found.retain(|signal| is_of_site(&signal));
        if self.is_older {
            let answer = self.documents.tdm_answer(url, at);
            let file = answer.as_ref().map_or(&[][..], |answer| &answer.value.kept);
            self.keep_what_was_collected(&mut found, file);
        }
        if let Some(message) =
            difference(&found, line.signals.iter().filter(is_of_site), self.is_older)
        {
            return fault(message);
        }
        if self.is_older {
            found = older::as_then_read(&found, self.policy().identity.token());
        }
        if line.sent_at.is_some() && !found.is_empty() {
            found.extend(line.signals.iter().filter(|it| it.source == Source::Policy).cloned());
            let rest: Vec<Signal> =
                found.iter().filter(|it| is_named(it, &found)).cloned().collect();
            let verdict = judge(&rest, url, self.policy(), at).get(self.policy().purpose);
            if verdict.decision == Decision::Skip {
                let message = format!("it was requested although {} skips it", verdict.rule);
                return Err((Promise::Decisions, message));
            }
        }
        Ok(())
    }

    /// Drops those of a body's signals that the release which crawled it could not find there.
    pub(super) fn keep_what_was_collected(&self, found: &mut Vec<Signal>, body: &[u8]) {
        if self.is_older {
            found.retain(|signal| older::was_collected_from(signal, body));
        }
    }

    /// What the crawler's own checks make of the URL, by its origin's files alone.
    fn admit(
        &self,
        checks: Checks,
        robots: &RobotsFile,
        tdm: &TdmFile,
        at: Timestamp,
    ) -> Admission {
        let listed = self.line.is_listed() && matches!(self.line.kind, Kind::File | Kind::Sitemap);
        let candidate = Candidate { checks, listed, ..Candidate::page(self.url) };
        admit(&candidate, &Known::site(robots, tdm), self.policy(), at).expect("all is known")
    }

    fn cannot_replay(&self) -> CrawlDelay {
        self.spot.note("some lines rest on a document that is erased or damaged, and were not replayed in full");
        None
    }
}

/// Whether a signal is one of these, and not the terms of a document that only the response named.
fn is_named(signal: &Signal, signals: &[Signal]) -> bool {
    signal.url.as_ref().is_none_or(|url| signals.iter().any(|link| link.value == *url))
}

fn before(time: Timestamp) -> Timestamp {
    time.checked_sub(LONGEST_LAG).unwrap_or(time)
}

/// The first signal that only the archive has, or only the log, in words.
pub(super) fn difference<'a>(
    found: &[Signal],
    logged: impl Iterator<Item = &'a Signal> + Clone,
    is_older: bool,
) -> Option<String> {
    omission(found, logged.clone()).or_else(|| {
        let mut logged = logged.filter(|signal| is_comparable(signal, is_older));
        let invented = logged.find(|signal| !found.iter().any(|it| says_the_same(it, signal)))?;
        Some(format!("the archive does not bear out {}", describe(invented)))
    })
}

/// The first signal that only the archive has, in words.
pub(super) fn omission<'a>(
    found: &[Signal],
    logged: impl Iterator<Item = &'a Signal> + Clone,
) -> Option<String> {
    let omitted =
        found.iter().find(|signal| !logged.clone().any(|it| says_the_same(it, signal)))?;
    Some(format!("the log leaves out {}", describe(omitted)))
}

fn is_comparable(signal: &Signal, is_older: bool) -> bool {
    !is_older || older::was_collected_alike(signal)
}

fn says_the_same(a: &Signal, b: &Signal) -> bool {
    (a.source, &a.name, &a.value) == (b.source, &b.name, &b.value)
}

fn describe(signal: &Signal) -> String {
    let line = signal.line.map(|line| format!(", line {line}")).unwrap_or_default();
    format!("{} {:?} ({}{line})", signal.name, signal.value, signal.source)
}
