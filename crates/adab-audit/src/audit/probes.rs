//! Requests with another crawler's token added: whose names to try, and whether an answer turned the name away.

use adab_bots::{Crawler, registry};
use adab_crawl::{Fetched, Outcome};
use adab_i18n::{Text, text};
use adab_lint::{File, Intent, Via};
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
        Self { token, url: url.clone(), refusal }
    }

    pub(super) fn is_refused(&self) -> bool {
        self.refusal.is_some()
    }
}

/// What was sent in the usual body's place. A page may differ a little from one request to the next.
fn substitute(body: &[u8], usual: &[u8]) -> Option<Text> {
    if body.trim_ascii().is_empty() && !usual.trim_ascii().is_empty() {
        return Some(Text::new("an empty page", "صفحة فارغة"));
    }
    let [title, usual_title] = [body, usual]
        .map(|it| adab_scan::scan(it, None, adab_scan::MAX_LINKS).ok().and_then(|page| page.title));
    let [text, usual_text] = [body, usual].map(|it| String::from_utf8_lossy(it).to_lowercase());
    let says_so =
        REFUSING_WORDS.iter().any(|words| text.contains(words) && !usual_text.contains(words));
    let is_same_page = title.is_some() && title == usual_title;
    let is_other = match is_same_page {
        true => says_so && body.len() < usual.len() / 2,
        // A page that is rendered for crawlers is larger than its shell, and may have another title.
        false => {
            says_so
                || body.len() < usual.len() / 10
                || (title != usual_title && body.len() < 2 * usual.len())
        }
    };
    is_other.then(|| Text::new("another page", "صفحة أخرى"))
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
