//! What an audit found.

use adab_lint::{File, Finding, Row, Severity, fix, unified_diff};
use adab_policy::Purpose;
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use super::evidence::{Evidence, Request, told};
use super::meaning::{Meaning, meanings};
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
    pub robots_answer: String,
    /// What that answer means to each crawler.
    pub robots_meanings: Vec<Meaning>,
    /// The mistakes of the site and of its robots.txt, the gravest first.
    pub findings: Vec<Finding>,
    /// What the report cannot speak for, and why.
    pub unchecked: Vec<String>,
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
    pub diff_note: Option<String>,
    /// Every request, in order.
    pub requests: Vec<Request>,
}

impl Report {
    pub(super) fn new(evidence: Evidence, audit: &Audit) -> Self {
        let file = File::read(&evidence.robots.bytes);
        let findings = rules::run(&evidence, &file, audit);
        let said = statements_on(&evidence.entry, &file, &evidence);
        let matrix = site_matrix(&file, &evidence, &said);
        let (patch, diff_note) = propose(&evidence, &file, audit);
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
            requests: evidence.requests,
        }
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

fn propose(evidence: &Evidence, live: &File<'_>, audit: &Audit) -> (Vec<u8>, Option<String>) {
    let none = |why: String| (Vec::new(), Some(format!("No diff: {why}.")));
    let is_page = live.markup_line().is_some() && live.star().rules.iter().next().is_none();
    let old: &[u8] = match &audit.source {
        Some(source) => source,
        None if !evidence.robots.is_known() => {
            return none("the file was not read; give your copy with --source".into());
        }
        // A page in place of the file means that there is no file yet.
        None if is_page => b"",
        None => live.bytes(),
    };
    let fixed = match fix(&File::read(old), &audit.intent, audit.fix) {
        Ok(fixed) => fixed,
        Err(refusal) => return none(refusal.to_string()),
    };
    let note = match (fixed.withheld, fixed.bytes == old) {
        (0, false) => None,
        (0, true) if audit.intent.is_empty() => {
            Some("Nothing to change. To state a policy, add --allow or --block.".into())
        }
        (0, true) => Some("Nothing to change.".into()),
        (left, _) => Some(format!(
            "Corrections left out because they would change what crawlers do: {left}. See --unsafe-fixes."
        )),
    };
    (unified_diff("robots.txt", old, &fixed.bytes), note)
}
