//! Where redirects lead and how far they are followed, for pages, listed files and documents alike (R7, R8).
//!
//! Each target then passes [`admit`](crate::admit) as any other URL does.

use http::{HeaderMap, header};
use jiff::Timestamp;
use percent_encoding::{CONTROLS, percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Answer, normalise};

/// The most redirects that are followed.
pub const MAX_REDIRECTS: usize = 5;

/// Where a redirect leads, if the answer is one and its target is an http or https URL.
pub fn redirect_target(url: &Url, status: u16, headers: &HeaderMap) -> Option<Url> {
    if !matches!(status, 301 | 302 | 303 | 307 | 308) {
        return None;
    }
    // Servers put raw bytes here, in UTF-8 or a legacy encoding, and expect the same bytes back.
    let location = percent_encode(headers.get(header::LOCATION)?.as_bytes().trim_ascii(), CONTROLS)
        .to_string();
    normalise(url.join(&location).ok()?)
}

/// The URLs that have redirected on the way to a target, first to last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Redirects(Vec<Url>);

impl Redirects {
    /// Records a redirect, and returns whether it is followed. A sixth is not, and a loop ends at its first repeat.
    #[must_use]
    pub fn follow(&mut self, from: &Url, target: &Url) -> bool {
        self.0.push(from.clone());
        self.0.len() <= MAX_REDIRECTS && !self.0.contains(target)
    }
}

impl std::ops::Deref for Redirects {
    type Target = [Url];

    fn deref(&self) -> &[Url] {
        &self.0
    }
}

/// Where the known answers lead.
#[derive(Debug, PartialEq, Eq)]
pub enum Trail {
    /// This URL must be asked next.
    Needs(Url),
    /// The last answer, dated by the oldest on the way. Too many redirects end in an answer without a status.
    Ends(Answer),
}

/// Follows a document's redirects through the answers that are known.
///
/// Each URL's answer is remembered by itself, redirects too. So a robots.txt that several origins redirect to is still
/// requested once a day (R4), and a replay can follow the same trail through the log.
pub fn follow<'a>(start: &Url, mut known: impl FnMut(&Url) -> Option<&'a Answer>) -> Trail {
    let (mut url, mut redirects, mut oldest) = (start, Redirects::default(), Timestamp::MAX);
    loop {
        let Some(answer) = known(url) else { return Trail::Needs(url.clone()) };
        oldest = oldest.min(answer.at);
        match &answer.location {
            Some(target) if redirects.follow(url, target) => url = target,
            Some(_) => return Trail::Ends(Answer::none(oldest, "more than five redirects")),
            None => return Trail::Ends(Answer { at: oldest, ..answer.clone() }),
        }
    }
}
