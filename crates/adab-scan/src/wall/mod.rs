//! Challenges and login walls (S2, S3, S7).
//!
//! A false alarm costs a whole host. So a marker counts only as markup, and only on a page that
//! has next to nothing else to offer or that comes with an error status.

mod outline;
mod vendors;

use std::sync::LazyLock;

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use regex::Regex;

use crate::{Page, decode, is_html};
use outline::Outline;

/// A page with this many bytes of text is no wall, in any script or encoding.
pub(crate) const WORDY_BYTES: usize = 4_000;
/// The wordiest vendors explain their challenge in about a thousand letters.
const VENDOR_LETTERS: usize = 1_500;
/// A few sentences that ask the visitor to solve a CAPTCHA.
const CAPTCHA_LETTERS: usize = 400;
/// The small print of a page whose title says that it is for logging in.
const TITLED_LOGIN_LETTERS: usize = 200;
/// Less than a sentence.
const UNTITLED_LOGIN_LETTERS: usize = 16;

/// Every wall holds one of these somewhere. One search for them spares most pages an outline.
static CLUES: LazyLock<Regex> = LazyLock::new(|| {
    let markers: Vec<String> =
        vendors::markers().chain(outline::WIDGETS).map(regex::escape).collect();
    let fields = "captcha|Captcha|CAPTCHA|password|Password|PASSWORD";
    Regex::new(&format!("{fields}|{}", markers.join("|"))).expect("valid")
});

/// Something served in place of the page that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wall {
    /// What it asks of the visitor.
    pub kind: WallKind,
    /// The marker that gave it away. Never text from the page.
    pub evidence: String,
}

/// What a wall asks of the visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WallKind {
    /// A bot challenge, a CAPTCHA or a bot manager's block page.
    Challenge,
    /// A bare login form.
    Login,
}

/// Recognises a wall. `page` is the [`scan`](crate::scan) of `body` where that is HTML; without it
/// the answer takes longer. A status alone is never a wall.
pub fn recognise_wall(
    status: u16,
    headers: &HeaderMap,
    body: &[u8],
    page: Option<&Page>,
) -> Option<Wall> {
    if let Some(header) = vendors::in_headers(status, headers) {
        return challenge(header);
    }
    let failed = status >= 400;
    if !failed && page.is_some_and(|page| page.wordy) {
        return None;
    }
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let html = match page {
        Some(page) => page.encoding.decode(body).0,
        None if is_html(content_type, body) => decode(body, content_type).text,
        None => return vendors::in_data(body).filter(|_| failed).and_then(challenge),
    };
    if !CLUES.is_match(&html) {
        return None;
    }
    let outline = Outline::of(&html, if failed { usize::MAX } else { VENDOR_LETTERS })?;
    if let Some(marker) = vendors::in_outline(&outline, status) {
        return challenge(marker);
    }
    let is_login = (200..300).contains(&status) && is_bare_login(&outline);
    let refuses = matches!(status, 403 | 429 | 503) && outline.has_lone_captcha;
    // On a page that says it is for logging in, a CAPTCHA guards only the form.
    let is_untitled_login = is_login && !outline.titled_login;
    if let Some(widget) = outline.captcha
        && (refuses || is_untitled_login || is_bare_captcha(&outline, status))
    {
        return challenge(widget);
    }
    let evidence = "a password field and no other content";
    is_login.then(|| Wall { kind: WallKind::Login, evidence: evidence.to_owned() })
}

fn challenge(marker: &str) -> Option<Wall> {
    Some(Wall { kind: WallKind::Challenge, evidence: marker.to_owned() })
}

/// A CAPTCHA beside other fields guards a form, not the site.
fn is_bare_captcha(page: &Outline, status: u16) -> bool {
    !matches!(status, 404 | 410)
        && page.fields + page.passwords == 0
        && page.letters < CAPTCHA_LETTERS
        && page.links <= 10
}

/// Two password fields, or many others, make a form for signing up.
fn is_bare_login(page: &Outline) -> bool {
    let has_no_content = if page.titled_login {
        page.prose < TITLED_LOGIN_LETTERS && page.links <= 30
    } else {
        page.prose + page.link_text < UNTITLED_LOGIN_LETTERS && page.images <= 1
    };
    page.passwords == 1 && page.fields <= 3 && has_no_content
}
