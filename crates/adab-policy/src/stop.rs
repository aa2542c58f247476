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
    /// Whether a rendered page asked for it (V3).
    pub is_resource: bool,
    /// When the answer ended.
    pub done_at: Timestamp,
}

/// What to do after an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// Use the answer.
    Proceed,
    /// The whole host waits this long, and then the same URL is tried again.
    Wait(Duration),
    /// A login page that was asked for by name. It costs only itself.
    SkipLogin,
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
    let login = match reply.status {
        401 | 403 if reply.is_resource => None,
        401 => return stop(Rule::Unauthorized, status()),
        402 => return stop(Rule::Payment, status()),
        403 => return stop(Rule::Forbidden, status()),
        // A frame that holds a login box is part of an ordinary page (S7).
        200..=299 => reply.wall.filter(|_| !reply.is_resource).map(|wall| wall.evidence.clone()),
        _ => redirect_target(reply.url, reply.status, reply.headers)
            .filter(is_login_page)
            .map(|target| format!("a redirect to {}", &target[..url::Position::AfterPath])),
    };
    match login {
        None => Reaction::Proceed,
        Some(_)
            if is_login_page(reply.url) || (reply.wall.is_some() && leads_to_login(reply.url)) =>
        {
            Reaction::SkipLogin
        }
        Some(evidence) => stop(Rule::LoginWall, evidence),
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
