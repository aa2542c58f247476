//! What an audit found.

use adab_i18n::Text;
use adab_lint::{File, Finding, Row, Severity, Wish};
use adab_policy::Purpose;
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use super::evidence::{Evidence, Request, told};
use super::meaning::{Meaning, meanings};
use super::proposal::{Proposal, propose};
use super::uses::{UseVerdict, site_matrix, statements_on, verdict};
use super::{Audit, rules};

/// The result of an audit.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The audited page, where the site's own redirects end.
    pub url: Url,
    /// When the audit began.
    pub time: Timestamp,
    /// The robots.txt that governs the page. A finding's line is a line of this file.
    pub robots_url: Url,
    /// What the request for it came to, in a few words.
    pub robots_answer: Text,
    /// What that answer means to each crawler.
    pub robots_meanings: Vec<Meaning>,
    /// The mistakes of the site and of its robots.txt, the gravest first.
    pub findings: Vec<Finding>,
    /// What the report cannot speak for, and why.
    pub unchecked: Vec<Text>,
    /// One verdict for each use of the page.
    pub uses: Vec<UseVerdict>,
    /// Each major crawler by each use of the page. A refusal that cites no line is the status's or the page's.
    pub matrix: Vec<Row>,
    /// A unified diff that applies the intent and the repairs. It is empty where there is nothing to change.
    pub diff: String,
    /// The same diff in the file's own encoding.
    #[serde(skip)]
    pub patch: Vec<u8>,
    /// What to know about the diff: why there is none, or what it leaves out.
    pub diff_note: Option<Text>,
    /// How each wish of the intent stands once the diff is applied.
    pub wishes: Vec<Wish>,
    /// Every request, in order.
    pub requests: Vec<Request>,
}

impl Report {
    pub(super) fn new(evidence: Evidence, audit: &Audit) -> Self {
        let file = File::read(&evidence.robots.bytes);
        let findings = rules::run(&evidence, &file, audit);
        let said = statements_on(&evidence.entry, &file, &evidence);
        let matrix = site_matrix(&file, &evidence, &said);
        let Proposal { patch, note: diff_note, wishes } =
            propose(&evidence, &file, audit, &findings);
        Self {
            url: evidence.entry.url.clone(),
            time: evidence.time,
            robots_url: evidence.robots.url.clone(),
            robots_answer: told(evidence.robots.last()),
            robots_meanings: meanings(&evidence.robots),
            findings,
            unchecked: evidence.unchecked,
            uses: Purpose::FOR_OWNERS
                .map(|about| verdict(about, &matrix, &said, evidence.robots.is_known()))
                .into(),
            matrix,
            diff: String::from_utf8_lossy(&patch).into_owned(),
            patch,
            diff_note,
            wishes,
            requests: evidence.requests,
        }
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
