//! Goes through each host's requests in the order that they were sent, whichever worker sent them.

use std::collections::VecDeque;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use adab_folder::{Kind, Line, Output, Settings};
use adab_policy::{
    AskedFor, DOCUMENT_LIFE, Decision, Document, Pace, PaceSettings, Reaction, Reply, Rule,
    fingerprint, is_public, leads_to_login, origin_of, react,
};
use adab_scan::{Wall, WallKind};
use foldhash::HashMap;
use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::replay::{CrawlDelay, Replay};
use super::report::{Findings, Promise, Spot};
use crate::line::causes_stop;

/// A request, or a stop that needed none. The first two fields are the order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Event {
    host: Box<str>,
    /// In microseconds.
    sent_at: i64,
    /// `None` where there was no request.
    done_at: Option<i64>,
    folder: u16,
    number: u64,
    /// An index into [`Output::settings`].
    settings: u32,
    /// Whether the address was public, where a server was reached.
    is_public: Option<bool>,
    status: Option<u16>,
    asked_for: AskedFor,
    /// Where the answer was a login form: whether its URL is that of a login page.
    login_form: Option<bool>,
    wait: Option<u16>,
    stops: bool,
    /// The origin, and the Crawl-delay in microseconds (or 0) that it asks for from here on.
    crawl_delay: Option<(i64, u32)>,
    /// The URL, where it was asked for as robots.txt.
    robots: Option<i64>,
    /// Where `host` names a domain on an address (P10): the usual delay of the host that was asked, in microseconds.
    domain_delay: Option<i64>,
}

impl Event {
    pub(super) fn of(
        replay: &Replay<'_>,
        crawl_delay: CrawlDelay,
        (folder, number): (usize, u64),
        settings: usize,
    ) -> Option<Self> {
        let Replay { line, url, .. } = *replay;
        let is_robots = line.kind == Kind::Robots;
        let stops = causes_stop(line);
        let sent_at = line.sent_at.or(stops.then_some(line.time))?;
        // A new copy may ask for less, which the origin's next request shows.
        let renews = is_robots && Document::at(url) == Some(Document::Robots);
        let microseconds = |delay: Duration| delay.as_micros().try_into().unwrap_or(u32::MAX);
        Some(Self {
            host: line.host.as_str().into(),
            sent_at: sent_at.as_microsecond(),
            done_at: line.done_at.map(Timestamp::as_microsecond),
            folder: folder as u16,
            number,
            settings: settings as u32,
            is_public: line.address.map(|address: IpAddr| is_public(address)),
            status: line.status,
            asked_for: line.kind.into(),
            login_form: (line.rule == Rule::LoginLink && matches!(line.status, Some(200..=299)))
                .then(|| leads_to_login(url)),
            wait: line.wait.map(|wait| wait.try_into().unwrap_or(u16::MAX)),
            stops,
            crawl_delay: crawl_delay
                .or(renews.then_some(None))
                .map(|delay| (fingerprint(origin_of(url)), delay.map_or(0, microseconds))),
            robots: is_robots.then(|| fingerprint(&line.url)),
            domain_delay: None,
        })
    }

    /// The same request as one of its domain's. Each worker's are checked by themselves, on its own clock.
    pub(super) fn of_domain(&self, Replay { line, settings, .. }: &Replay<'_>) -> Option<Self> {
        let address = line.address?;
        let delay = settings.policy.pace.delay_for(&line.host, !is_public(address));
        if settings.policy.revision < 2 || delay.is_zero() {
            return None;
        }
        let domain = PaceSettings::domain_of(&line.host)?;
        Some(Self {
            host: format!("{domain} on {address}/{}", self.folder).into(),
            domain_delay: Some(delay.as_micros() as i64),
            ..*self
        })
    }
}

/// Whether an answer that stops a host by its status or its redirect did so (S1, S2).
pub(super) fn check_reaction(Replay { line, url, spot, settings, .. }: &Replay<'_>) {
    let (Some(status), Some(done_at)) = (line.status, line.done_at) else { return };
    if status == 999 && settings.policy.revision < 2 {
        return;
    }
    let reply = Reply {
        url,
        status,
        headers: &logged_headers(line),
        wall: None,
        asked_for: line.kind.into(),
        done_at,
    };
    if let Reaction::Stop(stop) = react(&reply, &mut Pace::default())
        && line.decision != Decision::Stopped
    {
        spot.broken(Promise::Stops, format!("{} did not stop the host", stop.evidence));
    }
}

fn logged_headers(line: &Line) -> HeaderMap {
    let location = line.location.as_ref().and_then(|url| HeaderValue::from_str(url.as_str()).ok());
    let mut headers = retry_after(line.wait);
    headers.extend(location.map(|location| (header::LOCATION, location)));
    headers
}

fn retry_after(wait: Option<impl Into<HeaderValue>>) -> HeaderMap {
    wait.map(|seconds| (header::RETRY_AFTER, seconds.into())).into_iter().collect()
}

fn time(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or(Timestamp::MAX)
}

/// What the events so far say of one host.
#[derive(Default)]
struct Host {
    name: Box<str>,
    pace: Pace,
    run: u32,
    was_non_public: bool,
    last_done: Option<i64>,
    /// The runs in which it is stopped, and since when.
    stopped: Vec<(u32, i64)>,
    robots: HashMap<i64, RobotsAnswer>,
    /// Each worker's latest request to it.
    last_lines: HashMap<u16, u64>,
    /// For a domain, the times and delays of its latest requests.
    latest: VecDeque<(i64, i64)>,
}

struct RobotsAnswer {
    done_at: i64,
    folder: u16,
    number: u64,
}

pub(super) fn check(
    events: impl Iterator<Item = io::Result<Event>>,
    output: &Output,
    findings: &Findings,
) -> io::Result<()> {
    let logs: Vec<_> = output.folders().iter().map(|folder| folder.log_path()).collect();
    // Events hold no URLs, so these stand for an ordinary page and for a login page.
    let stand_ins = ["http://host.invalid/", "http://host.invalid/login"]
        .map(|url| Url::parse(url).expect("a valid URL"));
    let mut host = Host::default();
    for event in events {
        let event = event?;
        if host.name != event.host {
            host = Host { name: event.host.clone(), ..Host::default() };
        }
        let spot = findings.at(&logs[usize::from(event.folder)]).line(event.number);
        let settings = &output.settings()[event.settings as usize];
        if let Some(delay) = event.domain_delay {
            host.check_domain(event.sent_at, delay, spot);
            continue;
        }
        if let Some(done_at) = event.done_at {
            host.check_stop(&event, settings, spot);
            host.check_gap(&event, settings, spot);
            host.check_robots(&event, done_at, spot);
            let url = &stand_ins[usize::from(event.login_form == Some(true))];
            host.take_answer(&event, done_at, url, settings, spot);
        }
        if event.stops && host.stopped.iter().all(|&(run, _)| run != settings.run) {
            host.stopped.push((settings.run, event.done_at.unwrap_or(event.sent_at)));
        }
    }
    Ok(())
}

impl Host {
    fn check_stop(&mut self, event: &Event, settings: &Settings, spot: Spot<'_>) {
        if std::mem::replace(&mut self.run, settings.run) != settings.run {
            self.pace.begin_run();
        }
        if let Some(&(_, since)) = self.stopped.iter().find(|&&(run, _)| run == settings.run)
            && event.sent_at > since
        {
            let message =
                format!("{} was asked again after its stop at {}", self.name, time(since));
            spot.broken(Promise::Stops, message);
        }
    }

    fn check_gap(&mut self, event: &Event, settings: &Settings, spot: Spot<'_>) {
        // The crawler paces by the address that it last saw. An attempt that reached none was no request.
        self.pace.set_non_public(self.was_non_public || event.is_public != Some(true));
        if let Some(is_public) = event.is_public {
            self.was_non_public = !is_public;
        }
        if let Some((origin, delay)) = event.crawl_delay {
            let delay = (delay > 0).then(|| Duration::from_micros(delay.into()));
            if delay.is_some() || self.last_done.is_some() {
                self.pace.set_crawl_delay(&origin.to_string(), delay);
            }
        }
        let (Some(last_done), Some((ready, reason))) =
            (self.last_done, self.pace.ready_at(&self.name, &settings.policy.pace))
        else {
            return;
        };
        let seconds = |at: i64| (at - last_done) as f64 / 1e6;
        if event.sent_at < last_done {
            let message = format!("{} was asked while another request was in flight", self.name);
            spot.broken(Promise::Pace, message);
        } else if event.sent_at < ready.as_microsecond() {
            let message = format!(
                "{} was asked {:.3} s after its last answer, but was owed {:.3} s ({reason})",
                self.name,
                seconds(event.sent_at),
                seconds(ready.as_microsecond()),
            );
            spot.broken(Promise::Pace, message);
        }
    }

    fn check_domain(&mut self, sent_at: i64, delay: i64, spot: Spot<'_>) {
        if self.latest.len() == PaceSettings::DOMAIN_REQUESTS {
            let least_delay = self.latest.iter().map(|&(_, delay)| delay).min().unwrap_or(delay);
            if self.latest.pop_front().is_some_and(|(first, _)| sent_at - first < least_delay) {
                let domain = self.name.split('/').next().unwrap_or_default();
                let message =
                    format!("the names of {domain} got more than ten requests in one delay");
                spot.broken(Promise::Pace, message);
            }
        }
        self.latest.push_back((sent_at, delay));
    }

    fn check_robots(&mut self, event: &Event, done_at: i64, spot: Spot<'_>) {
        let Event { folder, number, .. } = *event;
        if let Some(url) = event.robots.filter(|_| event.is_public.is_some())
            && let Some(earlier) = self.robots.insert(url, RobotsAnswer { done_at, folder, number })
        {
            // A worker that was lost may have logged its last request and never shared the answer.
            let is_takeover = earlier.folder != folder
                && self.last_lines.get(&earlier.folder) == Some(&earlier.number);
            if event.sent_at - earlier.done_at < DOCUMENT_LIFE.as_micros() as i64 && !is_takeover {
                let message = format!(
                    "the robots.txt of {} was asked for again within 24 hours of {}",
                    self.name,
                    time(earlier.done_at)
                );
                spot.broken(Promise::Robots, message);
            }
        }
        self.last_lines.insert(folder, number);
    }

    fn take_answer(
        &mut self,
        event: &Event,
        done_at: i64,
        url: &Url,
        settings: &Settings,
        spot: Spot<'_>,
    ) {
        self.last_done = self.last_done.max(Some(done_at));
        self.pace.ended(time(done_at));
        // A stop's line has no wait, and its headers are not kept.
        let Some(status) = event.status.filter(|_| !event.stops) else { return };
        let headers = retry_after(event.wait);
        let form = Wall { kind: WallKind::Login, evidence: String::new() };
        // `check_reaction` reports the stops that one answer causes. These are the ones that take several.
        let is_repeated = |rule| match rule {
            Rule::RateLimited => true,
            _ => settings.policy.revision >= 2 && matches!(status, 200..=299 | 406 | 418 | 451),
        };
        let reply = Reply {
            url,
            status,
            headers: &headers,
            wall: event.login_form.and(Some(&form)),
            asked_for: event.asked_for,
            done_at: time(done_at),
        };
        if let Reaction::Stop(stop) = react(&reply, &mut self.pace)
            && is_repeated(stop.rule)
        {
            spot.broken(Promise::Stops, format!("{} did not stop {}", stop.evidence, self.name));
        }
    }
}
