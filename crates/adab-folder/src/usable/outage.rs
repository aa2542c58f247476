//! Judges a page that could not be asked for under the newest rules that the crawl holds (U16).

use std::collections::BTreeMap;

use adab_policy::signals::next_document;
use adab_policy::{
    Answer, Decision, Document, Policy, RobotsFile, Signal, Source, TdmFile, Trail, follow, judge,
};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use super::items::ItemLicences;
use crate::history::{Finding, History, LineSet, is_outage, is_passing_error, standing};
use crate::{Entry, FolderError, Kind, Line, Outcome, Output, Place, Removal};

/// The lines that stand, and what has been learnt since about the pages among them that could not be asked for.
pub(super) struct Standing {
    pub(super) lines: LineSet,
    /// Those of them that an outage has followed.
    interrupted: LineSet,
    /// The last real answer for each robots.txt, tdmrep.json and policy, and where its body is.
    documents: HashMap<String, (Answer, Option<Place>)>,
    /// The signals that pages sent while a document that they depend on gave no answer.
    page_signals: HashMap<String, Vec<Signal>>,
    item_licences: ItemLicences,
}

/// What became of the pages that a crawl held at some earlier time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Turnover {
    /// Those that later releases and indexes leave out, by the reason.
    pub removed: BTreeMap<Removal, u64>,
    /// Those that could not be asked for, and stay as they were.
    pub unasked: u64,
}

impl Standing {
    pub(super) fn of(output: &Output, history: &History) -> Result<Self, FolderError> {
        let mut found = Self {
            lines: history.no_lines(),
            interrupted: history.no_lines(),
            documents: HashMap::default(),
            page_signals: HashMap::default(),
            item_licences: ItemLicences::of(output, history)?,
        };
        let mut evidence = None;
        for (event, outage) in history.by_url().filter_map(standing) {
            found.lines.add(event);
            if !outage.is_empty() {
                found.interrupted.add(event);
                let evidence = evidence.get_or_insert_with(|| history.documents.clone());
                for answered in outage.iter().filter(|it| it.finding == Finding::RightsUnknown) {
                    evidence.add(answered);
                }
            }
        }
        if let Some(evidence) = evidence {
            for entry in output.lines_in(evidence)? {
                found.learn(entry?.line);
            }
        }
        Ok(found)
    }

    fn learn(&mut self, line: Line) {
        if line.kind.is_content() {
            let known = self.page_signals.entry(line.url).or_default();
            known.extend(line.signals.into_iter().filter(Signal::is_from_response));
            return;
        }
        let is_wall = line.decision == Decision::Stopped && line.status.is_some();
        let is_closed_policy = line.decision == Decision::Skip && line.kind == Kind::Policy;
        let mut answer = line.answer(Vec::new());
        if (is_wall || is_closed_policy) && !is_outage(line.rule) {
            answer.status = Some(403);
        }
        if answer.status.is_some_and(|status| !is_passing_error(status))
            && line.outcome != Outcome::Retry
        {
            self.documents.insert(line.url, (answer, line.warc));
        }
    }

    /// Gives a page's line the signals that have been learnt since. Returns whether the site still lets us have the page.
    pub(super) fn update(
        &self,
        output: &Output,
        entry: &mut Entry,
        url: &Url,
    ) -> Result<bool, FolderError> {
        let is_interrupted = self.interrupted.contains(entry.folder, entry.number);
        let line = &mut entry.line;
        if !self.item_licences.add_to(&mut line.signals, url) && !is_interrupted {
            return Ok(true);
        }
        let policy = &output.settings_of(line)?.policy;
        let is_open = !is_interrupted || self.apply_documents(output, line, url, policy)?;
        // Whether a search hit may feed an answer is read from here.
        let for_answers = judge(&line.signals, url, policy, line.time).uses().ai_input;
        line.uses.ai_input = line.uses.ai_input.max(for_answers);
        Ok(is_open)
    }

    fn apply_documents(
        &self,
        output: &Output,
        line: &mut Line,
        url: &Url,
        policy: &Policy,
    ) -> Result<bool, FolderError> {
        line.signals.extend(self.page_signals.get(&line.url).into_iter().flatten().cloned());
        if !self.apply_robots(output, line, url, policy)? {
            return Ok(false);
        }
        if let Some(answer) = self.newest(output, &Document::tdmrep_url(url), line.time)?
            && !matches!(answer.status, Some(401..=403))
        {
            line.signals.retain(|signal| signal.source != Source::Tdmrep);
            line.signals.extend(TdmFile::from_answer(&answer).signals(url));
        }
        let checked_at = line.time;
        line.signals.retain(|signal| !self.has_newer_terms(signal, checked_at));
        while let Some(wanted) = next_document(&line.signals) {
            let answer = self.newest(output, &wanted.url, Timestamp::MIN)?;
            line.signals.push(wanted.read(answer.as_ref().and_then(Answer::body), url));
        }
        Ok(true)
    }

    /// Whether the signal gives the terms of a policy or licence that has answered again since a time.
    fn has_newer_terms(&self, signal: &Signal, since: Timestamp) -> bool {
        let document = signal.url.as_deref().and_then(|url| self.trail(&Url::parse(url).ok()?));
        signal.source == Source::Policy && document.is_some_and(|(answer, _)| answer.at > since)
    }

    fn apply_robots(
        &self,
        output: &Output,
        line: &mut Line,
        url: &Url,
        policy: &Policy,
    ) -> Result<bool, FolderError> {
        let robots_url = Document::robots_url(url);
        let is_same =
            |answer: &Answer| answer.body().is_some() && answer.sha256 == line.robots_sha256;
        if self.trail(&robots_url).is_some_and(|(answer, _)| is_same(&answer)) {
            return Ok(true);
        }
        let Some(answer) = self.newest(output, &robots_url, line.time)? else { return Ok(true) };
        let robots = RobotsFile::from_answer(&answer, policy);
        line.signals.retain(|signal| signal.source != Source::Robots);
        let access = robots.access(url, line.is_listed());
        line.signals.extend(access.evidence.clone().into_iter().chain(robots.signals(url)));
        Ok(access.is_granted())
    }

    /// The end of a document's redirects, and where its body is.
    fn trail(&self, url: &Url) -> Option<(Answer, Option<&Place>)> {
        let mut last = None;
        let trail = follow(url, |url| {
            last = self.documents.get(url.as_str());
            last.map(|(answer, _)| answer)
        });
        let Trail::Ends(end) = trail else { return None };
        let (answer, place) = last?;
        end.status.is_some().then(|| (answer.clone(), place.as_ref()))
    }

    /// A document's last real answer with its body, if that came after a time.
    fn newest(
        &self,
        output: &Output,
        url: &Url,
        after: Timestamp,
    ) -> Result<Option<Answer>, FolderError> {
        let Some((mut answer, place)) = self.trail(url).filter(|(answer, _)| answer.at > after)
        else {
            return Ok(None);
        };
        if let Some(place) = place {
            let content = output.archive().content(place)?;
            answer.kept = content.map(|content| content.body.into()).unwrap_or_default();
        }
        Ok(Some(answer))
    }
}

impl Output {
    /// What the latest refresh has done to the pages that the crawl held before it, if there has been one.
    pub fn turnover(&self) -> Result<Option<Turnover>, FolderError> {
        let run = self.settings().last().map_or(1, |last| last.run);
        let first = self.settings().iter().find(|settings| settings.run == run && run > 1);
        first.map(|first| self.turnover_since(first.started_at)).transpose()
    }

    /// What has become of the pages that the crawl held at a time, such as the start of a refresh.
    pub fn turnover_since(&self, time: Timestamp) -> Result<Turnover, FolderError> {
        let purpose = self.settings().last().map(|last| last.policy.purpose).unwrap_or_default();
        let history = History::of(self, purpose)?;
        let mut turnover = Turnover::default();
        let mut interrupted = history.no_lines();
        for events in history.by_url() {
            let earlier = &events[..events.partition_point(|it| it.time < time.as_microsecond())];
            let was_kept = standing(earlier).is_some_and(|(it, _)| it.finding == Finding::Allowed);
            let Some((event, outage)) = standing(events) else { continue };
            if !was_kept || earlier.len() == events.len() {
                continue;
            }
            match event.finding.removal() {
                Some(removal) => *turnover.removed.entry(removal).or_default() += 1,
                None if !outage.is_empty() => interrupted.add(event),
                None => {}
            }
        }
        let standing = Standing::of(self, &history)?;
        for entry in self.lines_in(interrupted)? {
            let mut entry = entry?;
            let url = self.url_of(&entry)?;
            let policy = &self.settings_of(&entry.line)?.policy;
            // Of a crawl in S3 only the logs are read, so the newest rules may not be at hand.
            let is_open = standing.update(self, &mut entry, &url).unwrap_or(true);
            let verdict = judge(&entry.line.signals, &url, policy, time).get(policy.purpose);
            if is_open && verdict.decision == Decision::Fetch {
                turnover.unasked += 1;
            } else {
                *turnover.removed.entry(Removal::Refused).or_default() += 1;
            }
        }
        Ok(turnover)
    }
}
