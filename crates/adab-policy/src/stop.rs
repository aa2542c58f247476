//! What an answer means for its host: carry on, wait (P5, P6) or stop (part S).

use std::time::Duration;

use adab_scan::{Wall, WallKind};
use adab_signals::http_date;
use http::{HeaderMap, header};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Pace, Rule, is_login_page, leads_to_login, redirect_target};

/// The waits after consecutive 429 or 503 answers that give no time (P6).
pub const BACK_OFF: [Duration; 3] =
    [Duration::from_secs(60), Duration::from_secs(300), Duration::from_secs(900)];
/// A host that asks for a longer wait is stopped (S5).
pub const LONGEST_WAIT: Duration = Duration::from_secs(900);
/// Later runs honour such a wait too, for this long at most, since a slip in a header must not be for ever.
const LONGEST_REMEMBERED: Duration = Duration::from_secs(7 * 24 * 3600);

/// This many login forms in a row stop a host (S2), and so do this many answers of 406, 418 or 451 (S1).
const MOST_IN_A_ROW: u8 = 3;

/// Why a host is stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// One of the `stop.*` rules.
    pub rule: Rule,
    /// The URL whose answer caused it.
    pub url: String,
    /// The status, header or marker. Never a page's text.
    pub evidence: String,
}

/// What a request was for, as far as that changes the meaning of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum AskedFor {
    /// A page, a file, or anything else that the site links to or must provide.
    Page,
    /// Something that a rendered page loads (V3).
    Resource,
    /// The TDMRep file, which most sites have never heard of (U5).
    Tdmrep,
}

/// How many of a host's latest answers, in a row, were refusals that stop it only when repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Streaks {
    login_forms: u8,
    statuses: u8,
}

impl Streaks {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Counts an answer, and returns the rule and evidence of a stop where it is one too many.
    fn count(&mut self, reply: &Reply<'_>) -> Option<(Rule, String)> {
        let is_form = reply.is_login_form() && reply.asked_for == AskedFor::Page;
        let next = |count: u8, goes_on: bool| if goes_on { count.saturating_add(1) } else { 0 };
        // A login page that was asked for by its own URL says nothing of the rest of the site.
        if reply.asked_for == AskedFor::Resource || (is_form && leads_to_login(reply.url)) {
            return None;
        }
        self.login_forms = next(self.login_forms, is_form);
        self.statuses = next(self.statuses, matches!(reply.status, 406 | 418 | 451));
        if self.login_forms >= MOST_IN_A_ROW {
            Some((Rule::LoginWall, "three login forms in a row".to_owned()))
        } else if self.statuses >= MOST_IN_A_ROW {
            Some((Rule::Forbidden, format!("status {}, the third refusal in a row", reply.status)))
        } else {
            None
        }
    }
}

/// An answer, as far as it bears on the host.
#[derive(Clone, Copy, Debug)]
pub struct Reply<'a> {
    /// The URL that was asked for.
    pub url: &'a Url,
    /// The HTTP status.
    pub status: u16,
    /// The response headers.
    pub headers: &'a HeaderMap,
    /// The wall that the answer is, if any.
    pub wall: Option<&'a Wall>,
    /// What the request was for.
    pub asked_for: AskedFor,
    /// When the answer ended.
    pub done_at: Timestamp,
}

impl Reply<'_> {
    fn is_login_form(&self) -> bool {
        (200..300).contains(&self.status)
            && self.wall.is_some_and(|wall| wall.kind == WallKind::Login)
    }
}

/// What to do after an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// Use the answer.
    Proceed,
    /// The whole host waits this long, and then the same URL is tried again.
    Wait(Duration),
    /// A login form, or a login page that was asked for by name. It costs only its own URL.
    SkipLogin,
    /// tdmrep.json redirects to a login page. That is not followed, and means that there is no file.
    NoFile,
    /// The host gets no further request.
    Stop(Stop),
}

/// Decides what an answer means for its host, and records any wait in the host's pace.
pub fn react(reply: &Reply<'_>, pace: &mut Pace) -> Reaction {
    let stop = |rule, evidence| Reaction::Stop(Stop { rule, url: reply.url.to_string(), evidence });
    let status = || format!("status {}", reply.status);
    if let Some(wall) = reply.wall.filter(|wall| wall.kind == WallKind::Challenge) {
        return stop(Rule::Challenge, wall.evidence.clone());
    }
    if matches!(reply.status, 429 | 503) {
        let asked = retry_after(reply.headers, reply.done_at);
        return match (BACK_OFF.get(pace.waits), asked) {
            (_, Some(asked)) if asked > LONGEST_WAIT => {
                pace.wait(reply.done_at, asked.min(LONGEST_REMEMBERED));
                stop(Rule::WaitTooLong, format!("Retry-After of {} s", asked.as_secs()))
            }
            (None, _) => stop(Rule::RateLimited, format!("{} after three waits", status())),
            (Some(&back_off), _) => {
                let wait = asked.unwrap_or(back_off);
                pace.wait(reply.done_at, wait);
                Reaction::Wait(wait)
            }
        };
    }
    pace.waits = 0;
    if let Some((rule, evidence)) = pace.streaks.count(reply) {
        return stop(rule, evidence);
    }
    let is_page = reply.asked_for == AskedFor::Page;
    match reply.status {
        401 if is_page => return stop(Rule::Unauthorized, status()),
        402 => return stop(Rule::Payment, status()),
        403 if is_page => return stop(Rule::Forbidden, status()),
        999 => return stop(Rule::Forbidden, status()),
        // A frame that holds a login box is part of an ordinary page (S7).
        _ if is_page && reply.is_login_form() => return Reaction::SkipLogin,
        _ => {}
    }
    match redirect_target(reply.url, reply.status, reply.headers).filter(is_login_page) {
        None => Reaction::Proceed,
        Some(_) if reply.asked_for == AskedFor::Tdmrep => Reaction::NoFile,
        Some(_) if is_login_page(reply.url) => Reaction::SkipLogin,
        Some(target) => {
            stop(Rule::LoginWall, format!("a redirect to {}", &target[..url::Position::AfterPath]))
        }
    }
}

/// The longest usable `Retry-After`. A date is measured against the server's own clock where it gives one.
fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let server_now = header_date(headers, header::DATE).unwrap_or(now);
    let read = |value: &str| {
        let (whole, fraction) = value.split_once('.').unwrap_or((value, ""));
        if !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit()) {
            return Some(
                Duration::try_from_secs_f64(value.parse::<f64>().ok()?.ceil())
                    .unwrap_or(Duration::MAX),
            );
        }
        Some(Duration::try_from(http_date(value)?.duration_since(server_now)).unwrap_or_default())
    };
    headers
        .get_all(header::RETRY_AFTER)
        .iter()
        .filter_map(|value| read(value.to_str().ok()?.trim()))
        .max()
}

pub(crate) fn header_date(headers: &HeaderMap, name: header::HeaderName) -> Option<Timestamp> {
    http_date(headers.get(name)?.to_str().ok()?)
}
