//! The requests to one host: robots.txt, tdmrep.json and, where it is allowed, the home page.

use std::sync::Arc;
use std::time::Duration;

use adab_crawl::{Client, Error, Kind, Line, Options, Outcome, Rule, Site};
use adab_policy::{Answer, Document, RobotsFile, TdmFile};
use foldhash::HashSet;
use parking_lot::Mutex;
use regex::RegexSet;
use url::Url;

use super::row::{Answers, HostRow, LONG_DELAY, MOVED};

pub(super) struct Asker {
    pub(super) client: Client,
    include: RegexSet,
    exclude: RegexSet,
    /// The documents of the hosts in hand that were redirected.
    redirected: Arc<Mutex<HashSet<String>>>,
}

impl Asker {
    /// The client is started last, so that bad options leave its folder untouched.
    pub(super) fn new(
        options: Options,
        start: impl FnOnce(Options) -> Result<Client, Error>,
    ) -> Result<Self, Error> {
        let set = |patterns| RegexSet::new(patterns).map_err(|it| Error::Input(it.to_string()));
        let (include, exclude) = (set(&options.include)?, set(&options.exclude)?);
        let (client, redirected) = (start(options)?, Arc::<Mutex<HashSet<String>>>::default());
        client.monitor().on_line({
            let redirected = redirected.clone();
            move |line: &Line| {
                if matches!(line.kind, Kind::Robots | Kind::Tdmrep)
                    && line.outcome == Outcome::Redirect
                {
                    redirected.lock().insert(line.url.clone());
                }
            }
        });
        Ok(Self { client, include, exclude, redirected })
    }

    pub(super) async fn ask(&self, url: &Url, max_crawl_delay: Duration) -> Result<HostRow, Error> {
        let robots_url = Document::robots_url(url);
        let mut home = robots_url.clone();
        home.set_path("/");
        let robots = self.client.document(Document::Robots, &robots_url).await?;
        let rules = RobotsFile::from_answer(&robots, self.client.policy());
        if rules.crawl_delay() > Some(max_crawl_delay) {
            let site = Site { refusal: None, robots: rules, tdm: TdmFile::default() };
            let page = self.client.line(&home);
            let row = HostRow::new(Answers { home, site, robots, page });
            return Ok(HostRow { reason: Some(LONG_DELAY.into()), ..row });
        }
        drop(rules);
        let mut site = self.client.site(&home).await?;
        let is_wanted = (self.include.is_empty() || self.include.is_match(home.as_str()))
            && !self.exclude.is_match(home.as_str());
        let page = match site.refusal.or((!is_wanted).then_some(Rule::Excluded)) {
            None => self.client.get_within(&home, |target| is_same_site(&home, target)).await?.line,
            Some(rule) => {
                let mut line = self.client.line(&home);
                line.refuse(rule);
                line
            }
        };
        let [robots_moved, tdmrep_moved] = [robots_url, Document::tdmrep_url(&home)]
            .map(|url| self.redirected.lock().remove(url.as_str()));
        if page.outcome != Outcome::Redirect
            || page.location.as_ref().is_none_or(|to| is_same_site(&home, to))
        {
            return Ok(HostRow::new(Answers { home, site, robots, page }));
        }
        // The home page is another site's, and so is each file that was redirected along with it.
        if tdmrep_moved {
            site.tdm = TdmFile::default();
        }
        let robots = if robots_moved { Answer::none(robots.at, MOVED) } else { robots };
        let page = self.client.line(&home);
        Ok(HostRow {
            reason: Some(MOVED.into()),
            ..HostRow::new(Answers { home, site, robots, page })
        })
    }
}

/// A host's own site may add or drop `www`, and may move to HTTPS.
fn is_same_site(home: &Url, target: &Url) -> bool {
    let is_same_server = home.port() == target.port() || home.scheme() != target.scheme();
    is_same_server && crate::audit::site::Site::of(home).is_front(target)
}
