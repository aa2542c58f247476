//! Today's decision for a URL, from its origin's files.

use std::path::Path;
use std::sync::Arc;

use adab_crawl::{Client, Clock, Options, Patterns, Site, Summary, read_blocklist};
use adab_folder::{Kind, Line, Takedowns, is_outage, is_passing_error};
use adab_policy::signals::is_unread;
use adab_policy::{
    Answer, AsUrl, Blocklist, Decision, Document, Known, RobotsFile, Rule, Signal, Source, Step,
    TdmFile, origin_of,
};
use foldhash::HashMap;
use tokio::task::JoinSet;
use url::Url;

use crate::outage::is_only_unchecked;
use crate::row::{Past, host_key};
use crate::rules::{Entry, Rules, RulesWriter};
use crate::{Error, verdict};

/// The most hosts that are in hand at once. Each takes a few seconds, mostly the delay between its requests.
pub(crate) const MOST_HOSTS: usize = 8192;
/// The most documents that are held for one host. The client's folder has them all.
const MOST_HELD: usize = 64;

/// Decides whether URLs may still be used, without fetching them. Clones share one client.
#[derive(Clone)]
pub struct Checker {
    pub(crate) client: Client,
    pub(crate) clock: Clock,
    ruled_out: Arc<RuledOut>,
    pub(crate) answers: Arc<Answers>,
    /// Whether a site may have kept rows that this run does not see (U17).
    pub(crate) fingerprint_all: bool,
}

/// Where the origins' files come from.
pub(crate) enum Answers {
    /// The origins are asked.
    Asked,
    /// They are asked, and their answers kept for other tasks.
    Recorded(RulesWriter),
    /// They were asked earlier, and no request is sent.
    Stored(Rules),
}

/// What the operator has ruled out, whatever the sites say.
pub(crate) struct RuledOut {
    blocklist: Blocklist,
    patterns: Patterns,
    pub(crate) takedowns: Takedowns,
}

/// The documents that one host's rows have needed so far.
#[derive(Default)]
pub(crate) struct Held {
    sites: HashMap<String, Site>,
    policies: HashMap<Url, Answer>,
}

/// What must be asked for before a URL can be decided.
pub(crate) enum Need {
    Site(Url),
    Policy(Url),
}

impl Held {
    /// Where the request failed for the policies and licences that these signals lack, if it did for each.
    fn failure_of_terms(&self, signals: &[Signal]) -> Option<Step> {
        let mut step = None;
        for unread in signals.iter().filter(|it| it.source == Source::Policy && is_unread(it)) {
            let answer = self.policies.get(&Url::parse(unread.url.as_deref()?).ok()?)?;
            let has_failed = answer.status.is_some_and(is_passing_error);
            step = Some(answer.failed_at.or(has_failed.then_some(Step::Response))?);
        }
        step
    }
}

impl RuledOut {
    pub(crate) fn by(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            blocklist: read_blocklist(options)?,
            patterns: Patterns::new(options)?,
            takedowns: Takedowns::default(),
        })
    }

    fn excludes(&self, url: &dyn AsUrl) -> bool {
        self.patterns.excludes(url) || self.blocklist.blocks(url)
    }
}

impl Checker {
    /// With a folder, it keeps its log and its copies of the rules there, as a [`Recheck`](crate::Recheck) does.
    pub fn new(options: Options, out: Option<&Path>) -> Result<Self, Error> {
        Self::with(RuledOut::by(&options)?, Answers::Asked, options, out)
    }

    /// One that sends no request, and decides by the folder that `recheck --rules-only` wrote.
    pub fn by_rules(rules: &Path, options: Options, out: Option<&Path>) -> Result<Self, Error> {
        let rules = Rules::open(rules, options.clock.now())?;
        Self::with(RuledOut::by(&options)?, Answers::Stored(rules), options, out)
    }

    pub(crate) fn with(
        ruled_out: RuledOut,
        answers: Answers,
        mut options: Options,
        out: Option<&Path>,
    ) -> Result<Self, Error> {
        let clock = options.clock.clone();
        let fingerprint_all = options.fingerprint_all;
        if matches!(answers, Answers::Stored(_)) {
            // One configuration serves both stages, and this one has no requests to share.
            options.frontier = None;
        }
        let client = match out {
            Some(out) if matches!(answers, Answers::Recorded(_)) => Client::in_fleet(options, out),
            Some(out) => Client::logging_to(options, out),
            None => Client::new(options),
        }?;
        // Otherwise every row after the pause would be dropped, as if its host were down.
        client.end_on_outage();
        Ok(Self {
            client,
            clock,
            ruled_out: ruled_out.into(),
            answers: answers.into(),
            fingerprint_all,
        })
    }

    /// Decides and logs URLs that [`adab_policy::parse_url`] gave, many hosts at once. The lines are in their order.
    pub async fn check(&self, urls: Vec<Url>) -> Result<Vec<Line>, Error> {
        let mut hosts = HashMap::<u64, Vec<(usize, Url)>>::default();
        for (index, url) in urls.into_iter().enumerate() {
            hosts.entry(host_key(url.as_str())).or_default().push((index, url));
        }
        let mut lines = Vec::new();
        let tasks = hosts.into_values().map(|urls| self.clone().check_host(urls));
        many_at_once(tasks, |decided| lines.extend(decided)).await?;
        lines.sort_unstable_by_key(|(index, _)| *index);
        let lines: Vec<Line> = lines.into_iter().map(|(_, line)| line).collect();
        self.client.log(lines.clone()).await?;
        Ok(lines)
    }

    async fn check_host(self, urls: Vec<(usize, Url)>) -> Result<Vec<(usize, Line)>, Error> {
        let (mut held, mut lines) = (Held::default(), Vec::with_capacity(urls.len()));
        while let Some((index, url)) = urls.get(lines.len()) {
            let mut line = self.client.blank_line();
            match self.decide(&held, &mut line, url, None) {
                Ok(()) => lines.push((*index, line)),
                Err(need) => self.ask(&mut held, need).await?,
            }
        }
        Ok(lines)
    }

    /// Makes the folder durable and frees it. Every clone stops working.
    pub async fn close(self) -> Result<Summary, Error> {
        Ok(self.client.close().await?)
    }

    pub(crate) async fn ask(&self, held: &mut Held, need: Need) -> Result<(), Error> {
        if held.sites.len() + held.policies.len() >= MOST_HELD {
            *held = Held::default();
        }
        match need {
            Need::Site(url) => {
                held.sites.insert(origin_of(&url).to_owned(), self.site(&url).await?);
            }
            Need::Policy(url) => {
                let answer = self.policy(&url).await?;
                held.policies.insert(url, answer);
            }
        }
        Ok(())
    }

    async fn site(&self, url: &Url) -> Result<Site, Error> {
        let key = origin_of(url);
        if let Answers::Stored(rules) = &*self.answers {
            return Ok(self.stored_site(rules.get(key)?));
        }
        let site = self.client.site(url).await?;
        if let Answers::Recorded(rules) = &*self.answers {
            let mut answers = Vec::new();
            let has_robots = site.robots.sha256().is_some() && site.refusal.is_some_and(is_outage);
            if site.refusal.is_none() || has_robots {
                // The client has both at hand by now.
                let (robots, tdmrep) = (Document::robots_url(url), Document::tdmrep_url(url));
                answers.push(self.client.document(Document::Robots, &robots).await?);
                if site.refusal.is_none() && site.robots.access(&tdmrep, false).is_granted() {
                    answers.push(self.client.document(Document::Tdmrep, &tdmrep).await?);
                }
            }
            rules.add(&Entry { key: key.to_owned(), refusal: site.refusal, answers })?;
        }
        Ok(site)
    }

    /// An origin that the rules lack is one whose robots.txt could not be had.
    fn stored_site(&self, entry: Option<Entry>) -> Site {
        let (refusal, answers) = entry
            .map_or((Some(Rule::RobotsUnavailable), Vec::new()), |it| (it.refusal, it.answers));
        let no_answer = self.no_answer();
        Site {
            refusal,
            robots: RobotsFile::from_answer(
                answers.first().unwrap_or(&no_answer),
                self.client.policy(),
            ),
            tdm: answers.get(1).map(TdmFile::from_answer).unwrap_or_default(),
        }
    }

    async fn policy(&self, url: &Url) -> Result<Answer, Error> {
        // A policy at the root of a site must not be taken for that site's origin.
        let key = format!("policy {url}");
        if let Answers::Stored(rules) = &*self.answers {
            let answer = rules.get(&key)?.and_then(|mut entry| entry.answers.pop());
            return Ok(answer.unwrap_or_else(|| self.no_answer()));
        }
        let answer = self.client.document(Document::Policy, url).await?;
        if let Answers::Recorded(rules) = &*self.answers {
            rules.add(&Entry { key, refusal: None, answers: vec![answer.clone()] })?;
        }
        Ok(answer)
    }

    fn no_answer(&self) -> Answer {
        Answer::none(self.clock.now(), "the rules hold no answer")
    }

    /// Whether the site's own files refuse its front page, as they do where they refuse everything.
    pub(crate) fn refuses_front_page(&self, held: &Held, url: &dyn AsUrl) -> bool {
        let Ok(front) = url.sibling().join("/") else { return false };
        let mut line = self.client.blank_line();
        self.decide(held, &mut line, &front, None).is_ok()
            && line.decision != Decision::Fetch
            && (line.rule == Rule::RobotsDisallow || line.rule.is_usage_signal())
    }

    /// Makes the line the URL's, if the documents in hand are enough.
    pub(crate) fn decide(
        &self,
        held: &Held,
        line: &mut Line,
        url: &dyn AsUrl,
        past: Option<&Past>,
    ) -> Result<(), Need> {
        line.renew(url, Kind::Page);
        let policies = |url: &Url| match held.policies.get(url) {
            Some(answer) => Ok(answer.body()),
            None => Err(adab_policy::Need::Policy(url.clone())),
        };
        let site = held.sites.get(origin_of(url.sibling())).map_or(Known::NOTHING, Site::known);
        let is_copy = past.is_some_and(|past| past.is_copy);
        let known = Known {
            taken_down: self.ruled_out.takedowns.covers(url),
            blocked: site.blocked || is_copy || self.ruled_out.excludes(url),
            policies: &policies,
            ..site
        };
        verdict::apply(line, url, &known, past, self.client.policy()).map_err(
            |need| match need {
                adab_policy::Need::Policy(url) => Need::Policy(url),
                _ => Need::Site(url.parsed().clone()),
            },
        )?;
        if line.decision != Decision::Fetch {
            line.failed_at = held.failure_of_terms(&line.signals);
        }
        if line.decision == Decision::Stopped && is_outage(line.rule) {
            // An earlier run's row outlasts such a stop, unless what is known by now refuses it.
            let mut unstopped = line.clone();
            let known = Known { stop: None, policies: &|_| Ok(None), ..known };
            _ = verdict::apply(&mut unstopped, url, &known, past, self.client.policy());
            if matches!(unstopped.rule, Rule::Takedown | Rule::Excluded) {
                *line = unstopped;
            } else if unstopped.decision != Decision::Fetch
                && !is_only_unchecked(&unstopped, url, self.client.policy(), &[])
            {
                line.signals = unstopped.signals;
            }
        }
        if is_copy && line.rule == Rule::Excluded {
            line.detail = Some("the same bytes are refused or taken down at another URL".into());
        }
        if let Some(past) = past {
            past.describe(line);
        }
        Ok(())
    }
}

/// Runs a task for each host, [`MOST_HOSTS`] at a time, until one fails.
pub(crate) async fn many_at_once<T: Send + 'static>(
    mut tasks: impl Iterator<Item = impl Future<Output = Result<T, Error>> + Send + 'static>,
    mut done: impl FnMut(T),
) -> Result<(), Error> {
    let mut running = JoinSet::new();
    loop {
        for task in tasks.by_ref().take(MOST_HOSTS - running.len()) {
            running.spawn(task);
        }
        match running.join_next().await {
            Some(ended) => done(ended.map_err(Error::work)??),
            None => return Ok(()),
        }
    }
}
