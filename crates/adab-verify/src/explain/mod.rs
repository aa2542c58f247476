//! Says why one URL got its decision.

mod quote;

use std::borrow::Cow;
use std::str::FromStr;

use adab_folder::{FolderError, Line, Outcome, Output};
use adab_policy::{
    Decision, MAX_REDIRECTS, Purpose, Rule, UrlError, Uses, duplicate_key, host_of, parse_url,
    record_id,
};
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::quote::{Grounds, Quote, grounds};

/// What someone asks about: a URL as people type it, or a record's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The URLs that it may mean, the likeliest first.
    Urls(Vec<Url>),
    /// A record's id.
    Id(String),
}

impl FromStr for Subject {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let text =
            text.trim_matches(|c: char| c.is_whitespace() || adab_robots::is_direction_mark(c));
        if const_hex::decode_to_array::<_, 16>(text).is_ok() {
            return Ok(Self::Id(text.to_ascii_lowercase()));
        }
        let url = parse_url(text)?;
        // `parse_url` takes a bare domain as https, but the crawl may have known it as http.
        let is_bare = url.scheme() == "https" && !text.to_ascii_lowercase().starts_with("https:");
        let plain = is_bare.then(|| parse_url(&format!("http://{}", text.trim_start_matches('/'))));
        Ok(Self::Urls([url].into_iter().chain(plain.and_then(Result::ok)).collect()))
    }
}

/// A URL's standing decision, the evidence behind it, and how it came about.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The URL, as it is logged.
    pub url: String,
    /// Its record id.
    pub id: String,
    /// The purpose that the decision is for.
    pub purpose: Purpose,
    /// The standing decision.
    pub decision: Decision,
    /// The rule that names it.
    pub rule: Rule,
    /// What the rule means.
    pub meaning: &'static str,
    /// The decision for each purpose.
    pub uses: Uses,
    /// What came of it.
    pub outcome: Outcome,
    /// What the site said, the decisive things first.
    pub evidence: Vec<Quote>,
    /// Whether a takedown covers it.
    pub taken_down: bool,
    /// Its log lines, oldest first.
    pub history: Vec<Line>,
    /// The URL that it redirects to, where the log has that too.
    pub redirect: Option<Box<Explanation>>,
}

impl Explanation {
    /// The line of the standing decision.
    pub fn latest(&self) -> &Line {
        latest(&self.history).expect("an explanation has a history")
    }
}

/// A URL can also be loaded as another page's resource, which decides nothing about it as a page.
fn latest(history: &[Line]) -> Option<&Line> {
    history.iter().rfind(|line| line.kind.is_content()).or(history.last())
}

/// Explains a URL, or returns `None` where no log has it.
pub fn explain(output: &Output, subject: &Subject) -> Result<Option<Explanation>, FolderError> {
    explain_after(output, subject, &mut Vec::new())
}

fn explain_after(
    output: &Output,
    subject: &Subject,
    redirected: &mut Vec<String>,
) -> Result<Option<Explanation>, FolderError> {
    let history = history_of(output, subject)?;
    let Some(line) = latest(&history).filter(|line| !redirected.contains(&line.url)) else {
        return Ok(None);
    };
    redirected.push(line.url.clone());
    let (policy, url) = (&output.settings_of(line)?.policy, Url::parse(&line.url).ok());
    let target = line
        .location
        .clone()
        .filter(|_| line.outcome == Outcome::Redirect && redirected.len() <= MAX_REDIRECTS);
    let redirect =
        target.map(|target| explain_after(output, &Subject::Urls(vec![target]), redirected));
    // A takedown holds from when it is recorded, although a crash may have kept its line out of the log.
    let taken_down = url.as_ref().is_some_and(|url| output.takedowns().covers(url));
    let mut line = line.clone();
    if taken_down && line.kind.is_content() {
        line.refuse(Rule::Takedown);
    }
    Ok(Some(Explanation {
        url: line.url.clone(),
        id: record_id(&line.url),
        purpose: policy.purpose,
        decision: line.decision,
        rule: line.rule,
        meaning: line.rule.meaning(),
        uses: line.uses,
        outcome: line.outcome,
        evidence: url
            .as_ref()
            .map(|url| quote::all(output, &line, url, policy))
            .transpose()?
            .unwrap_or_default(),
        taken_down,
        redirect: redirect.transpose()?.flatten().map(Box::new),
        history,
    }))
}

/// The lines of the logged URL that best fits the subject.
fn history_of(output: &Output, subject: &Subject) -> Result<Vec<Line>, FolderError> {
    let (mut lines, best) = match subject {
        Subject::Id(id) => (lines_where(output, "", |url| record_id(url) == *id)?, None),
        Subject::Urls(urls) => {
            let keys: Vec<_> = urls.iter().map(duplicate_key).collect();
            let rank = |url: &str| {
                let url = Url::parse(url).ok()?;
                let index = keys.iter().position(|key| *key == duplicate_key(&url))?;
                Some((index, url != urls[index]))
            };
            let host = urls.first().map_or("", host_of);
            let lines = lines_where(output, host, |url| rank(url).is_some())?;
            let best = lines.iter().min_by_key(|line| rank(&line.url)).map(|line| line.url.clone());
            (lines, best)
        }
    };
    lines.retain(|line| best.as_ref().is_none_or(|best| line.url == *best));
    // One log's own order holds even where its clock was set back.
    if lines.iter().any(|line| line.worker != lines[0].worker) {
        lines.sort_by_key(|line| line.time);
    }
    Ok(lines)
}

/// The lines that hold some text and whose URL is wanted. The text spares parsing the others.
fn lines_where(
    output: &Output,
    text: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Line>, FolderError> {
    #[derive(Deserialize)]
    struct Named<'a> {
        #[serde(borrow)]
        url: Cow<'a, str>,
    }
    let (text, mut lines) = (Finder::new(text), Vec::new());
    for folder in 0..output.folders().len() {
        let mut log = output.log(folder)?;
        while let Some(raw) = log.next_raw()? {
            if text.find(raw.bytes).is_some() && wanted(&raw.parse::<Named<'_>>()?.url) {
                lines.push(raw.parse()?);
            }
        }
    }
    Ok(lines)
}
