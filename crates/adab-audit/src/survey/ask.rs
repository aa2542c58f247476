//! The requests to one host: robots.txt, tdmrep.json and, where it is allowed, the home page.

use std::time::Duration;

use adab_crawl::{Client, Error, Options, Rule, Site};
use adab_policy::{Document, RobotsFile, TdmFile};
use regex::RegexSet;
use url::Url;

use super::row::{Answers, HostRow, LONG_DELAY};

pub(super) struct Asker {
    pub(super) client: Client,
    include: RegexSet,
    exclude: RegexSet,
}

impl Asker {
    /// The client is started last, so that bad options leave its folder untouched.
    pub(super) fn new(
        options: Options,
        start: impl FnOnce(Options) -> Result<Client, Error>,
    ) -> Result<Self, Error> {
        let set = |patterns| RegexSet::new(patterns).map_err(|it| Error::Input(it.to_string()));
        let (include, exclude) = (set(&options.include)?, set(&options.exclude)?);
        Ok(Self { client: start(options)?, include, exclude })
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
        let site = self.client.site(&home).await?;
        let is_wanted = (self.include.is_empty() || self.include.is_match(home.as_str()))
            && !self.exclude.is_match(home.as_str());
        let page = match site.refusal.or((!is_wanted).then_some(Rule::Excluded)) {
            None => self.client.get(&home).await?.line,
            Some(rule) => {
                let mut line = self.client.line(&home);
                line.refuse(rule);
                line
            }
        };
        Ok(HostRow::new(Answers { home, site, robots, page }))
    }
}
