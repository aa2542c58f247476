//! One line of the signals log.

use std::mem::take;
use std::net::IpAddr;
use std::sync::Arc;

use adab_policy::{
    Admission, Answer, AsUrl, AskedFor, Decision, Document, Limit, Purpose, Rule, Signal, Step,
    Uses, Verdicts, host_of,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use url::Url;

use crate::Place;

/// What a URL was wanted as.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// Anything that a crawl reached, whatever its media type.
    Page,
    /// A listed file.
    File,
    /// robots.txt, or a redirect on the way to it.
    Robots,
    /// The TDMRep file.
    Tdmrep,
    /// A TDM policy or an RSL licence.
    Policy,
    /// A sitemap or a feed.
    Sitemap,
    /// What a rendered page asked for.
    Resource,
    /// A page or file that a feed's item has a licence for (U14). Such a line stands for no request.
    Item,
}

impl Kind {
    /// Whether it is content, which usage signals are about.
    pub fn is_content(self) -> bool {
        matches!(self, Self::Page | Self::File)
    }

    /// The kind of document, if it is one that decisions rest on.
    pub fn document(self) -> Option<Document> {
        [Document::Robots, Document::Tdmrep, Document::Policy]
            .into_iter()
            .find(|&document| Self::from(document) == self)
    }
}

impl From<Kind> for AskedFor {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Resource => Self::Resource,
            Kind::Tdmrep => Self::Tdmrep,
            _ => Self::Page,
        }
    }
}

impl From<Document> for Kind {
    fn from(document: Document) -> Self {
        match document {
            Document::Robots => Self::Robots,
            Document::Tdmrep => Self::Tdmrep,
            Document::Policy => Self::Policy,
        }
    }
}

/// What came of a URL.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// The content is in the archive or under `files/`.
    Stored,
    /// Only the URL, title and hash were kept.
    Indexed,
    /// The answer was read and not kept.
    Discarded,
    /// The answer was a redirect.
    Redirect,
    /// The page is as it was, by a 304, by the same bytes or by being fresh.
    NotModified,
    /// The URL will be asked for again.
    Retry,
    /// The answer was an error.
    HttpError,
    /// No whole answer came.
    Failed,
    /// It was decided without a request.
    NotRequested,
}

/// The evidence that a file is listed (B1, B4).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The page that offers it for download.
    OfferedBy(Url),
    /// Who registered its feed with the operator.
    RegisteredBy(String),
}

/// Something that a rendered page asked for and did not get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Missing {
    /// The resource.
    pub url: String,
    /// The rule or failure that kept it out.
    pub reason: String,
}

/// One request, or one decision that needed none (U1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// When it was decided.
    #[serde(serialize_with = "microseconds")]
    pub time: Timestamp,
    /// The worker's name.
    pub worker: Arc<str>,
    /// The User-Agent.
    pub user_agent: Arc<str>,
    /// The URL's host.
    pub host: String,
    /// The normalised URL.
    pub url: String,
    /// What it was wanted as.
    pub kind: Kind,
    /// The decision for the crawl's purpose.
    pub decision: Decision,
    /// The rule that names the decision.
    pub rule: Rule,
    /// The decision for each purpose.
    pub uses: Uses,
    /// Every signal seen.
    pub signals: Vec<Signal>,
    /// What came of it.
    pub outcome: Outcome,
    /// How many link steps lie between a seed and a crawl's page or sitemap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// How many of its host's URLs the run had requested by then, seeds and sitemap entries apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub linked_pages: Option<u64>,
    /// When the request began, where there was one.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "some_microseconds"
    )]
    pub sent_at: Option<Timestamp>,
    /// When the response ended.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "some_microseconds"
    )]
    pub done_at: Option<Timestamp>,
    /// The HTTP status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The address that was connected to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    /// The bytes of body that were received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// The seconds that the whole host waits after this answer (P5, P6).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wait: Option<u64>,
    /// A redirect's target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Url>,
    /// The `Content-Type`, where something was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// The page's encoding, where it declared none and this is a guess.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guessed_encoding: Option<String>,
    /// The record's id, which is stable for a URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The SHA-256 of the body, with content coding undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The page's title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// When an unchanged page's content was fetched.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "some_microseconds"
    )]
    pub fetched_at: Option<Timestamp>,
    /// The record that holds the content, or a document's rule lines (U13). For an unchanged page, the earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warc: Option<Place>,
    /// The archive that `adab recheck` found the page in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_file: Option<String>,
    /// Whether that archive marks it as cut short.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The record that holds the rendered page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered: Option<Place>,
    /// The record that holds a rechecked capture's text, as `adab release` needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refined: Option<Place>,
    /// What recognises the text of a page that is refused and not kept (U17).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprints: Option<crate::Fingerprints>,
    /// What the rendered page had to do without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Missing>,
    /// A download's path in the folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The hash of the robots.txt in force, where there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robots_sha256: Option<String>,
    /// The page that offers a listed file (B1).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offered_by: Option<String>,
    /// Who registered a feed (B4).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registered_by: Option<String>,
    /// The limit's name, for `skip.limit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    /// A stop's evidence or a failure's cause, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The step at which the network failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<Step>,
    /// The id of the [`Settings`](crate::Settings) in force.
    pub settings: Arc<str>,
}

fn microseconds<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&format_args!("{time:.6}"))
}

fn some_microseconds<S: Serializer>(time: &Option<Timestamp>, out: S) -> Result<S::Ok, S::Error> {
    match time {
        Some(time) => microseconds(time, out),
        None => out.serialize_none(),
    }
}

impl Line {
    /// How the files under `warc/` begin that hold what a recheck kept of others' archives.
    pub const CAPTURES_PREFIX: &str = "captures-";

    /// A line for a URL that nothing restricts and that has not been requested.
    pub fn new(url: &Url, kind: Kind, time: Timestamp, settings: &crate::Settings) -> Self {
        let mut line = Self::blank(time, settings);
        line.renew(url, kind);
        line
    }

    /// The same without a URL, for [`Line::renew`]. It shares no counter, over which threads would slow each other.
    pub fn blank(time: Timestamp, settings: &crate::Settings) -> Self {
        let user_agent = settings.policy.identity.user_agent();
        Self::bare(time, [&*settings.worker, user_agent, &settings.id].map(Arc::from))
    }

    /// Makes it a new line of the same time, in the memory that it has.
    pub fn renew(&mut self, url: &dyn AsUrl, kind: Kind) {
        let names = [&self.worker, &self.user_agent, &self.settings].map(Arc::clone);
        let (host, text) = (take(&mut self.host), take(&mut self.url));
        *self = Self { host, url: text, kind, ..Self::bare(self.time, names) };
        host_of(url.sibling()).clone_into(&mut self.host);
        url.as_str().clone_into(&mut self.url);
    }

    #[inline]
    fn bare(time: Timestamp, [worker, user_agent, settings]: [Arc<str>; 3]) -> Self {
        Self {
            time,
            worker,
            user_agent,
            host: String::new(),
            url: String::new(),
            kind: Kind::Page,
            decision: Decision::Fetch,
            rule: Rule::Allowed,
            uses: Verdicts::ALLOWED.uses(),
            signals: Vec::new(),
            outcome: Outcome::NotRequested,
            depth: None,
            linked_pages: None,
            sent_at: None,
            done_at: None,
            status: None,
            address: None,
            bytes: None,
            wait: None,
            location: None,
            content_type: None,
            guessed_encoding: None,
            id: None,
            sha256: None,
            title: None,
            fetched_at: None,
            warc: None,
            source_file: None,
            truncated: false,
            rendered: None,
            refined: None,
            fingerprints: None,
            missing: Vec::new(),
            file: None,
            robots_sha256: None,
            offered_by: None,
            registered_by: None,
            limit: None,
            detail: None,
            failed_at: None,
            settings,
        }
    }

    /// Sets the decision, rule and uses. `listed_file` stays the rule where nothing restricts the file.
    pub fn decide(&mut self, verdicts: &Verdicts, purpose: Purpose) {
        let verdict = verdicts.get(purpose);
        self.decision = verdict.decision;
        self.uses = verdicts.uses();
        if (self.rule, verdict.rule) != (Rule::ListedFile, Rule::Allowed) {
            self.rule = verdict.rule;
        }
    }

    /// Takes an admission's rule, verdicts and evidence.
    pub fn admit(&mut self, admission: Admission, purpose: Purpose) {
        self.refuse(admission.rule);
        self.limit = admission.limit;
        self.robots_sha256 = admission.robots_sha256;
        self.signals = admission.signals;
        if let Some(verdicts) = admission.verdicts {
            self.decide(&verdicts, purpose);
        }
    }

    /// Records that no usable answer came, and why.
    pub fn fail(&mut self, cause: impl std::fmt::Display) {
        self.outcome = Outcome::Failed;
        self.detail = Some(cause.to_string());
    }

    /// Sets a rule that skips or stops for every purpose.
    pub fn refuse(&mut self, rule: Rule) {
        self.decide(&Verdicts::of(rule), Purpose::default());
    }

    /// Skips the URL for being past a limit.
    pub fn skip_at(&mut self, limit: Limit) {
        self.refuse(Rule::Limit);
        self.limit = Some(limit.name().to_owned());
    }

    /// Records the evidence that the URL is a listed file or a registered feed.
    pub fn list(&mut self, listing: &Listing) {
        match listing {
            Listing::OfferedBy(page) => self.offered_by = Some(page.to_string()),
            Listing::RegisteredBy(who) => self.registered_by = Some(who.clone()),
        }
    }

    /// Whether the line describes a page or file that releases and indexes may list.
    pub fn is_record(&self) -> bool {
        self.kind.is_content()
            && self.decision <= Decision::IndexOnly
            && matches!(self.outcome, Outcome::Stored | Outcome::Indexed | Outcome::NotModified)
    }

    /// Whether it is a record whose content the folder holds, or held until a takedown.
    pub fn is_kept(&self) -> bool {
        self.is_record() && (self.warc.is_some() || self.file.is_some())
    }

    /// Whether the URL was fetched as a listed file, or as a registered feed.
    pub fn is_listed(&self) -> bool {
        self.offered_by.is_some() || self.registered_by.is_some()
    }

    /// What a request for a document came to, given what the archive kept of its body.
    pub fn answer(&self, kept: Vec<u8>) -> Answer {
        let at = self.done_at.unwrap_or(self.time);
        if self.decision != Decision::Fetch {
            return Answer::none(at, self.rule.meaning());
        }
        if matches!(self.outcome, Outcome::Failed | Outcome::Retry | Outcome::NotRequested) {
            let cause = self.detail.as_deref().unwrap_or("no answer");
            return Answer { failed_at: self.failed_at, ..Answer::none(at, cause) };
        }
        Answer {
            at,
            status: self.status,
            location: self.location.clone(),
            sha256: self.sha256.clone(),
            failure: None,
            failed_at: None,
            kept,
        }
    }
}
