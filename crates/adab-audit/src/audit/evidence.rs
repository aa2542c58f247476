//! What a site answered. Everything after this is a pure function of it.

use adab_crawl::{Fetched, Kind, Line, Outcome, Rule};
use adab_i18n::{Text, text};
use adab_policy::signals::{Directives, content_type};
use adab_policy::{Answer, Identity, normalise};
use adab_scan::{Link, LinkKind, Page, Sitemap, SitemapError};
use jiff::Timestamp;
use serde::Serialize;
use url::Url;

use super::probes::Probe;
use crate::declaration::shown;

pub(super) struct Evidence {
    pub(super) time: Timestamp,
    /// The robots.txt of the origin that serves the audited page.
    pub(super) robots: RobotsTxt,
    /// A robots.txt in the audited page's folder.
    pub(super) misplaced: Option<Visit>,
    /// `None` where it was not requested.
    pub(super) tdmrep: Option<Visit>,
    /// The audited page.
    pub(super) entry: Visit,
    /// A few more pages of its origin.
    pub(super) samples: Vec<Visit>,
    pub(super) sitemaps: Vec<SitemapVisit>,
    pub(super) neighbours: Vec<Neighbour>,
    /// `ai.txt` and `llms.txt`, where they could be the only opt-out.
    pub(super) side_files: Vec<Visit>,
    pub(super) probes: Vec<Probe>,
    /// Whether adab's own name was refused too after the last probe, which makes that refusal no evidence.
    pub(super) refused_after_probes: bool,
    /// What could not be looked at, and why.
    pub(super) unchecked: Vec<Text>,
    pub(super) requests: Vec<Request>,
}

impl Evidence {
    /// The audited page, and those of the samples that were served.
    pub(super) fn pages(&self) -> impl Iterator<Item = &Visit> {
        std::iter::once(&self.entry).chain(&self.samples)
    }

    /// The probes that the server refused, with what they got, unless it had by then begun to refuse everyone.
    pub(super) fn refused_probes(&self) -> Vec<(&Probe, &Text)> {
        let last_served = self.probes.iter().rposition(|probe| !probe.is_refused());
        let telling = match self.refused_after_probes {
            true => &self.probes[..last_served.unwrap_or(0)],
            false => &self.probes[..],
        };
        telling.iter().filter_map(|probe| Some((probe, probe.refusal.as_ref()?))).collect()
    }
}

/// One request of an audit.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    /// What was asked for.
    pub url: String,
    /// The User-Agent that was sent.
    pub user_agent: String,
    /// The HTTP status, where one came.
    pub status: Option<u16>,
    /// The answer, in a few words.
    pub answer: Text,
}

impl From<&Line> for Request {
    fn from(line: &Line) -> Self {
        let (url, user_agent) = (line.url.clone(), line.user_agent.to_string());
        Self { url, user_agent, status: line.status, answer: told(line) }
    }
}

/// What came of a URL, in a few words.
pub(super) fn told(line: &Line) -> Text {
    let detail = match &line.detail {
        Some(detail) => Text::verbatim(adab_lint::visible(detail.as_bytes())),
        None => Text::new("no answer", "لا ردّ"),
    };
    match (line.rule, line.status, &line.location) {
        (Rule::Challenge, ..) => {
            text!("a bot challenge ({detail})", "اختبار لكشف البرامج الآلية ({detail})", detail)
        }
        (Rule::LoginWall, ..) | (Rule::LoginLink, Some(200..=299), _) => {
            text!("a login wall ({detail})", "صفحة تسجيل دخول ({detail})", detail)
        }
        (_, None, _) if line.outcome == Outcome::Failed => {
            text!("no answer ({detail})", "لا ردّ ({detail})", detail)
        }
        _ if line.outcome == Outcome::Failed => {
            text!("a broken answer ({detail})", "ردّ معطوب ({detail})", detail)
        }
        (Rule::Limit, ..) => {
            text!(
                "past the {limit} limit",
                "تجاوز الحد `{limit}`",
                limit = line.limit.as_deref().unwrap_or("size")
            )
        }
        (_, Some(status), Some(target)) => text!(
            "status {status} to {target}",
            "الرمز {status} مع تحويل إلى {target}",
            target = shown(target)
        ),
        (_, Some(status), None) => text!("status {status}", "الرمز {status}"),
        (rule, None, _) => Text::new(rule.meaning(), rule.definition().arabic),
    }
}

/// Where the answer led, if it was a redirect.
pub(super) fn redirect_target(line: &Line) -> Option<&Url> {
    if line.outcome == Outcome::Redirect { line.location.as_ref() } else { None }
}

/// Whether the server turned the client away, as a firewall does.
pub(super) fn is_refusal(line: &Line) -> bool {
    line.sent_at.is_some()
        && (matches!(line.rule, Rule::Challenge | Rule::LoginWall | Rule::LoginLink)
            || matches!(line.status, Some(401..=403 | 429)))
}

/// An origin's robots.txt, and the way to it.
pub(super) struct RobotsTxt {
    pub(super) url: Url,
    /// The first request and each redirect. Never empty.
    pub(super) hops: Vec<Line>,
    pub(super) state: Served,
    /// Empty unless the state is [`Served::File`].
    pub(super) bytes: Vec<u8>,
}

/// How a request for robots.txt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Served {
    /// With a body, whatever it holds.
    File,
    /// 404, or another 4xx that means the same.
    Missing,
    /// 401, 402, 403, a login or a challenge.
    Denied,
    /// 429.
    RateLimited,
    /// 5xx, or no whole answer.
    Failed,
    /// A loop, too many redirects, or one that leads nowhere.
    Lost,
}

impl RobotsTxt {
    pub(super) fn new(url: Url, answer: Answer, log: &[Line]) -> Option<Self> {
        let line_of = |url: &Url| {
            log.iter().find(|line| line.kind == Kind::Robots && line.url == url.as_str())
        };
        let next = |line: &&Line| line_of(redirect_target(line)?);
        let hops: Vec<Line> = std::iter::successors(line_of(&url), next)
            .take(adab_policy::MAX_REDIRECTS + 1)
            .cloned()
            .collect();
        let last = hops.last()?;
        let state = match (last.status, answer.status) {
            _ if matches!(last.rule, Rule::Challenge | Rule::LoginWall | Rule::LoginLink) => {
                Served::Denied
            }
            (Some(401..=403), _) => Served::Denied,
            (Some(429), _) => Served::RateLimited,
            (Some(300..=399), _) => Served::Lost,
            (Some(400..=499), _) => Served::Missing,
            (Some(200..=299), Some(200..=299)) => Served::File,
            _ if last.rule == Rule::Address => Served::Lost,
            _ => Served::Failed,
        };
        let bytes = if state == Served::File { answer.kept } else { Vec::new() };
        Some(Self { url, hops, state, bytes })
    }

    pub(super) fn last(&self) -> &Line {
        &self.hops[self.hops.len() - 1]
    }

    /// Whether the rules are known, if only because there are none.
    pub(super) fn is_known(&self) -> bool {
        matches!(self.state, Served::File | Served::Missing)
    }
}

/// A URL that was wanted, and where its redirects ended.
pub(super) struct Visit {
    pub(super) url: Url,
    pub(super) line: Line,
    /// The body of a successful answer that is no wall.
    pub(super) body: Option<Vec<u8>>,
    pub(super) page: Option<Page>,
}

impl Visit {
    pub(super) fn new(asked: &Url, Fetched { line, headers, body, .. }: Fetched) -> Self {
        let is_served = matches!(line.status, Some(200..=299))
            && !is_refusal(&line)
            && line.outcome != Outcome::Failed
            && line.rule != Rule::Limit;
        let body = if is_served { body.map(Vec::from) } else { None };
        let label = content_type(&headers);
        let page = (body.as_deref().filter(|body| adab_scan::is_html(label, body)))
            .and_then(|body| adab_scan::scan(body, label, adab_scan::MAX_LINKS).ok());
        Self { url: line.url.parse().unwrap_or_else(|_| asked.clone()), line, body, page }
    }

    pub(super) fn is_served(&self) -> bool {
        self.body.is_some()
    }

    /// Its links of some kinds, resolved.
    pub(super) fn links(&self, kinds: &[LinkKind]) -> impl Iterator<Item = Url> {
        self.resolved(|link| kinds.contains(&link.kind))
    }

    /// Those of them that adab may follow (U9).
    pub(super) fn links_to_follow(&self, kinds: &[LinkKind]) -> impl Iterator<Item = Url> {
        let tags = Directives::read(&self.line.signals, Identity::DEFAULT_TOKEN, self.line.time);
        self.resolved(move |link| kinds.contains(&link.kind) && !link.nofollow && !tags.nofollow)
    }

    fn resolved(&self, is_wanted: impl Fn(&Link<'_>) -> bool) -> impl Iterator<Item = Url> {
        let base = self.page.as_ref().map(|page| page.base_url(&self.url));
        let links =
            self.page.iter().flat_map(|page| page.links.iter().map(|it| (it, page.encoding)));
        links.filter(move |(link, _)| is_wanted(link)).filter_map(move |(link, encoding)| {
            normalise(adab_scan::resolve(base.as_ref().unwrap_or(&self.url), link.href, encoding)?)
        })
    }
}

pub(super) struct SitemapVisit {
    pub(super) url: Url,
    /// The line of robots.txt that names it, or names its index. `None` where `/sitemap.xml` was only tried.
    pub(super) named_on: Option<u32>,
    pub(super) line: Line,
    /// `None` where no body came.
    pub(super) content: Option<Result<Sitemap, SitemapError>>,
}

impl SitemapVisit {
    pub(super) fn entries(&self, kind: adab_scan::EntryKind) -> impl Iterator<Item = Url> {
        let entries = self.content.iter().flatten().flat_map(|sitemap| &sitemap.entries);
        (entries.filter(move |entry| entry.kind == kind))
            .filter_map(|entry| normalise(self.url.join(&entry.loc).ok()?))
    }
}

/// Another origin of the same site.
pub(super) struct Neighbour {
    pub(super) robots: RobotsTxt,
    /// Whether it has the audited host's name, with or without `www`, and so presumably its paths.
    pub(super) is_twin: bool,
    /// A page or image that it was seen to serve itself. Looked for only where its rules differ.
    pub(super) serves: Option<Url>,
}
