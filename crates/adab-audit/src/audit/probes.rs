//! Requests with another crawler's token added: whose names to try, and whether an answer turned the name away.

use adab_bots::{Crawler, registry};
use adab_crawl::{Fetched, Outcome};
use adab_i18n::{Text, text};
use adab_lint::{File, Intent, Via};
use adab_scan::Passage;
use foldhash::HashSet;
use url::Url;

use super::evidence::{is_refusal, told};

/// Where the owner has not said whom they want, these are tried first. Firewalls most often refuse AI crawlers.
const USUAL: [&str; 12] = [
    "Googlebot",
    "GPTBot",
    "OAI-SearchBot",
    "ClaudeBot",
    "PerplexityBot",
    "Bingbot",
    "CCBot",
    "Claude-User",
    "ChatGPT-User",
    "Claude-SearchBot",
    "Perplexity-User",
    "Applebot",
];

/// What block pages say, in lower case.
const REFUSING_WORDS: [&str; 8] = [
    "access denied",
    "blocked",
    "forbidden",
    "not allowed",
    "rejected",
    "محظور",
    "تم حظر",
    "غير مسموح",
];

/// A request with another crawler's token added.
pub(super) struct Probe {
    pub(super) token: &'static str,
    pub(super) url: Url,
    /// What it got, if that was not what adab's own name got.
    pub(super) refusal: Option<Text>,
    /// Whether that rests on the body alone, since the status was a success.
    pub(super) is_substituted: bool,
}

impl Probe {
    /// `usual` is the body that adab's own name got at this very URL, if it got one there.
    pub(super) fn new(
        token: &'static str,
        url: &Url,
        Fetched { line, body, .. }: Fetched,
        usual: Option<&[u8]>,
    ) -> Self {
        // adab's own name was served, so any error counts here, and so does a dropped connection.
        let is_error =
            line.outcome == Outcome::Failed || line.status >= Some(400) || is_refusal(&line);
        let refusal = match (usual, line.status) {
            _ if is_error => Some(told(&line)),
            (Some(_), Some(300..)) => Some(told(&line)),
            (Some(usual), Some(status)) => body
                .and_then(|body| substitute(&body, usual))
                .map(|what| text!("{what} with status {status}", "{what} بالرمز {status}", what)),
            _ => None,
        };
        let is_substituted = refusal.is_some() && !is_error && line.status < Some(300);
        Self { token, url: url.clone(), refusal, is_substituted }
    }

    pub(super) fn is_refused(&self) -> bool {
        self.refusal.is_some()
    }
}

/// What was sent in the usual body's place. A page may differ a little from one request to the next.
pub(super) fn substitute(body: &[u8], usual: &[u8]) -> Option<Text> {
    if body.trim_ascii().is_empty() && !usual.trim_ascii().is_empty() {
        return Some(Text::new("an empty page", "صفحة فارغة"));
    }
    let (got, usual) = (Content::of(body), Content::of(usual));
    let says_so = REFUSING_WORDS
        .iter()
        .any(|words| got.markup.contains(words) && !usual.markup.contains(words));
    let is_retitled = got.title != usual.title;
    let kept = usual.length_also_in(&got);
    // A page that is rendered for crawlers has more text than its shell, and may have another title.
    let is_rendered =
        usual.has_script && got.length() >= 2 * usual.length() && body.len() >= usual.markup.len();
    let is_other = if is_rendered {
        says_so && is_retitled
    } else {
        says_so || is_retitled || 2 * kept < usual.length() || body.len() < usual.markup.len() / 10
    };
    is_other.then(|| Text::new("another page", "صفحة أخرى"))
}

/// What two answers are compared by.
struct Content {
    /// The whole body, in lower case.
    markup: String,
    title: Option<String>,
    passages: Vec<Passage>,
    has_script: bool,
}

impl Content {
    fn of(body: &[u8]) -> Self {
        let markup = String::from_utf8_lossy(body).to_lowercase();
        match adab_scan::scan(body, None, adab_scan::MAX_LINKS) {
            Ok(page) => Self {
                markup,
                title: page.title,
                passages: page.passages,
                has_script: page.has_script,
            },
            Err(_) => Self { markup, title: None, passages: Vec::new(), has_script: false },
        }
    }

    /// The length of its text, apart from numbers.
    fn length(&self) -> u64 {
        self.passages.iter().map(|passage| u64::from(passage.word_bytes)).sum()
    }

    fn length_also_in(&self, other: &Self) -> u64 {
        let others: HashSet<u32> = other.passages.iter().map(|passage| passage.words).collect();
        let shared = self.passages.iter().filter(|passage| others.contains(&passage.words));
        shared.map(|passage| u64::from(passage.word_bytes)).sum()
    }
}

/// The major crawlers that may fetch the page and that the owner does not block: those that they asked for, and the rest.
pub(super) fn candidates(file: &File<'_>, intent: &Intent, page: &Url) -> [Vec<&'static str>; 2] {
    let is_welcome = |crawler: &&Crawler| {
        crawler.crawls == Some(true)
            && intent.admits(crawler) != Some(false)
            && file.followed_by(crawler).policy.check(page.as_str()).allowed
    };
    let mut crawlers: Vec<&Crawler> = registry().major().filter(is_welcome).collect();
    crawlers.sort_by_key(|crawler| {
        let is_named = file.followed_by(crawler).via == Via::Own;
        (!is_named, USUAL.iter().position(|token| *token == crawler.token).unwrap_or(USUAL.len()))
    });
    [Some(true), None].map(|wish| {
        crawlers.iter().filter(|it| intent.admits(it) == wish).map(|it| it.token.as_str()).collect()
    })
}
