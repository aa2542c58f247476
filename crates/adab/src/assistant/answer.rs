//! What an assistant is told of a URL: the page, or why not, or the verdict for each purpose.

use std::fmt::{self, Display};

use adab_crawl::Fetched;
use adab_extract::Extract;
use adab_folder::{FolderError, Line, Outcome, Output};
use adab_policy::{Decision, Policy, Purpose, Rule};
use adab_report::{printable, readable_url};
use adab_verify::{Grounds, grounds};
use jiff::Timestamp;
use serde::Serialize;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Page(Box<Page>),
    Refusal(Box<Refusal>),
}

/// A page or a document that may be used.
#[derive(Serialize)]
pub struct Page {
    /// The final URL, after any redirects.
    pub url: String,
    decision: Decision,
    rule: Rule,
    title: Option<String>,
    author: Option<String>,
    published: Option<String>,
    fetched_at: Timestamp,
    license: Option<String>,
    /// The site's limit on how many characters may be shown, which the text keeps to.
    snippet_limit: Option<usize>,
    /// Whether the page was too large to read to its end.
    truncated: bool,
    pub text: String,
}

impl Page {
    pub(super) fn new(fetched: &Fetched, extract: Extract) -> Self {
        let line = &fetched.line;
        Self {
            url: line.url.clone(),
            decision: line.decision,
            rule: line.rule,
            title: extract.title,
            author: extract.author,
            published: extract.published,
            fetched_at: line.time.round(jiff::Unit::Second).unwrap_or(line.time),
            license: extract.license.map(|license| license.as_str().to_owned()),
            snippet_limit: fetched.snippet_limit,
            truncated: extract.truncated,
            text: extract.text,
        }
    }

    /// What is known of the page, as YAML front matter. Each value is quoted, so a title cannot add a field.
    pub fn front_matter(&self) -> String {
        let limit = self
            .snippet_limit
            .map(|limit| format!("the site allows only {limit} characters to be shown"));
        let fields = [
            ("title", self.title.clone()),
            ("url", Some(readable_url(&self.url).into_owned())),
            ("author", self.author.clone()),
            ("published", self.published.clone()),
            ("fetched", Some(self.fetched_at.to_string())),
            ("license", Some(self.license.clone().unwrap_or_else(|| "none stated".to_owned()))),
            (
                "note",
                limit.or(self
                    .truncated
                    .then(|| "the page was too large to read to its end".to_owned())),
            ),
        ];
        let lines = fields
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}: {}\n", serde_json::json!(value?))));
        format!("---\n{}---\n", String::from_iter(lines))
    }
}

/// Why there is no text: the site refuses, or the page is not there or has none.
#[derive(Serialize)]
pub struct Refusal {
    url: String,
    #[serde(flatten)]
    grounds: Grounds,
    outcome: Outcome,
    status: Option<u16>,
    detail: Option<String>,
}

impl Refusal {
    pub(super) fn new(
        output: &Output,
        line: &Line,
        policy: &Policy,
        no_text: Option<&str>,
    ) -> Result<Self, FolderError> {
        let limit = line.limit.as_ref().map(|limit| format!("it is past the {limit} limit"));
        Ok(Self {
            url: line.url.clone(),
            grounds: grounds(output, line, policy, policy.purpose)?,
            outcome: line.outcome,
            status: line.status,
            detail: line.detail.clone().or(limit).or(no_text.map(str::to_owned)),
        })
    }

    /// Whether a rule keeps the page back, as opposed to an error.
    pub fn is_by_rule(&self) -> bool {
        self.grounds.decision != Decision::Fetch
    }

    /// Whether the site could not be reached.
    pub fn is_failure(&self) -> bool {
        !self.is_by_rule() && self.outcome == Outcome::Failed
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = readable_url(&self.url);
        match self.status.filter(|_| self.outcome == Outcome::HttpError) {
            _ if self.is_by_rule() => write!(out, "Refused: {url}\n{}", Described(&self.grounds))?,
            Some(status) => writeln!(out, "No page: {url} answered {status}.")?,
            None => writeln!(out, "No text: {url}")?,
        }
        self.detail.iter().try_for_each(|detail| writeln!(out, "  {}", printable(detail)))
    }
}

/// The verdict on a URL for each purpose.
#[derive(Serialize)]
pub struct Verdicts {
    url: String,
    /// Whether the page's own headers and tags are among the evidence.
    page_was_read: bool,
    verdicts: Vec<Grounds>,
}

impl Verdicts {
    pub(super) fn new(output: &Output, line: &Line, policy: &Policy) -> Result<Self, FolderError> {
        let verdicts = Purpose::ALL.iter().map(|&purpose| grounds(output, line, policy, purpose));
        Ok(Self {
            url: line.url.clone(),
            page_was_read: line.status.is_some_and(|status| (200..300).contains(&status))
                && line.outcome != Outcome::Failed,
            verdicts: verdicts.collect::<Result<_, _>>()?,
        })
    }
}

impl Display for Verdicts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", readable_url(&self.url))?;
        self.verdicts.iter().try_for_each(|grounds| Described(grounds).fmt(out))?;
        if !self.page_was_read && self.verdicts.iter().any(|it| it.decision == Decision::Fetch) {
            writeln!(
                out,
                "The page itself was not read, so its own headers and tags may refuse more."
            )?;
        }
        Ok(())
    }
}

/// A verdict with the lines that decided it.
struct Described<'a>(&'a Grounds);

impl Display for Described<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Grounds { purpose, decision, rule, evidence } = self.0;
        writeln!(out, "{decision} for {purpose}: {} ({rule})", rule.meaning())?;
        evidence.iter().filter(|quote| quote.decisive).try_for_each(|quote| quote.fmt(out))
    }
}
