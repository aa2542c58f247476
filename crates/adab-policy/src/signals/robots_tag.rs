//! `X-Robots-Tag` and robots meta tags (U8).

use jiff::{Timestamp, civil, tz::TimeZone};

use super::{Signal, Source, is_quote, name};
use crate::stop::http_date;
use crate::{Rule, Verdicts};

/// The directives addressed to everyone or to the token, added up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// `noindex`, `none`, or an `unavailable_after` that has passed.
    pub noindex: bool,
    /// `nofollow` or `none`.
    pub nofollow: bool,
    /// `noai`.
    pub noai: bool,
    /// `noimageai`.
    pub noimageai: bool,
    /// `noarchive` or `nocache`.
    pub noarchive: bool,
    /// The most characters in a snippet. `nosnippet` makes it 0.
    pub max_snippet: Option<usize>,
    /// The earliest `unavailable_after`, passed or not.
    pub unavailable_after: Option<Timestamp>,
    is_image: bool,
}

const VALUED: [&str; 5] = [
    "max-snippet",
    "max-image-preview",
    "max-video-preview",
    "unavailable_after",
    "unavailable-after",
];
const FLAGS: [&str; 12] = [
    "all",
    "index",
    "follow",
    "none",
    "noindex",
    "nofollow",
    "noai",
    "noimageai",
    "nosnippet",
    "noarchive",
    "nocache",
    "noimageindex",
];

impl Directives {
    /// Reads the directives among a URL's signals.
    pub fn read(signals: &[Signal], token: &str, now: Timestamp) -> Self {
        let mut directives = Self::default();
        for signal in signals {
            let is_tag = signal.source == Source::Meta
                && (signal.name == "robots" || signal.name.eq_ignore_ascii_case(token));
            if is_tag || signal.name == name::ROBOTS_TAG {
                directives.add(&signal.value, token);
            }
            directives.is_image |= signal.source == Source::Embedded && signal.name == name::IMAGE;
        }
        directives.noindex |= directives.unavailable_after.is_some_and(|time| time <= now);
        directives
    }

    /// The directives that limit a use without refusing it, as signals that say the same of other content.
    pub fn limits(&self) -> Vec<Signal> {
        let snippet = self.max_snippet.map(|length| format!("max-snippet:{length}"));
        let expiry = self.unavailable_after.map(|time| format!("unavailable_after: {time}"));
        snippet
            .into_iter()
            .chain(expiry)
            .map(|value| Signal::new(Source::Header, name::ROBOTS_TAG, value))
            .collect()
    }

    /// Adds one header line or tag. A word before a colon is a crawler's name, unless it is a directive.
    fn add(&mut self, value: &str, token: &str) {
        let value = value.to_ascii_lowercase().replace(is_quote, " ");
        let parts: Vec<&str> = value.split([',', ';', '،']).collect();
        let mut addressed = true;
        for (index, &part) in parts.iter().enumerate() {
            let mut rest = part;
            loop {
                let (words, after_colon) = rest
                    .split_once(':')
                    .map_or((rest, None), |(words, after)| (words, Some(after)));
                let mut words = words.split_whitespace();
                let key = after_colon.and_then(|_| words.next_back()).unwrap_or_default();
                words.filter(|_| addressed).for_each(|flag| self.add_flag(flag));
                let Some(after) = after_colon else { break };
                rest = after.trim_start();
                if VALUED.contains(&key) {
                    if addressed {
                        self.add_valued(key, rest, parts.get(index + 1).copied());
                    }
                    rest = rest.split_once(' ').map_or("", |(_value, more)| more);
                } else if FLAGS.contains(&key) && key != "all" {
                    if addressed {
                        self.add_flag(key);
                    }
                } else if key == "*"
                    || (key.starts_with(|c: char| c.is_ascii_alphabetic())
                        && !key.starts_with("max-"))
                {
                    addressed =
                        matches!(key, "*" | "all" | "robots") || key.eq_ignore_ascii_case(token);
                }
            }
        }
    }

    fn add_flag(&mut self, flag: &str) {
        self.noindex |= matches!(flag, "noindex" | "none");
        self.nofollow |= matches!(flag, "nofollow" | "none");
        self.noai |= flag == "noai";
        self.noimageai |= flag == "noimageai";
        self.noarchive |= matches!(flag, "noarchive" | "nocache");
        if flag == "nosnippet" {
            self.max_snippet = Some(0);
        }
    }

    fn add_valued(&mut self, key: &str, value: &str, next_part: Option<&str>) {
        if key == "max-snippet" {
            let length = value.split_whitespace().next().and_then(|number| number.parse().ok());
            self.max_snippet = self.max_snippet.into_iter().chain(length).min();
        } else if key.starts_with("unavailable") {
            // The comma after a weekday splits the date from its directive.
            let time = date(value).or_else(|| {
                date(next_part.filter(|_| !value.contains(|c: char| c.is_ascii_digit()))?)
            });
            self.unavailable_after = self.unavailable_after.into_iter().chain(time).min();
        }
    }

    pub(crate) fn apply(&self, verdicts: &mut Verdicts) {
        let rules = [
            (self.noindex, Rule::Noindex),
            (self.noai || (self.noimageai && self.is_image), Rule::Noai),
            (self.max_snippet == Some(0), Rule::Nosnippet),
            (self.noarchive, Rule::Noarchive),
        ];
        rules
            .into_iter()
            .filter(|(applies, _)| *applies)
            .for_each(|(_, rule)| verdicts.apply(rule));
    }
}

pub(super) fn has_directive(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.split([',', ' ', ':']).any(|word| FLAGS.contains(&word) || VALUED.contains(&word))
}

/// An ISO 8601, RFC 822 or RFC 850 date, without its weekday. One with no zone is in UTC.
fn date(text: &str) -> Option<Timestamp> {
    let text = text.trim().to_ascii_uppercase();
    let in_utc = |time: civil::DateTime| TimeZone::UTC.to_timestamp(time).ok();
    let spaced = || text.replacen('-', " ", 2).replace("UTC", "GMT");
    (text.parse().ok()).or_else(|| in_utc(text.parse().ok()?)).or_else(|| http_date(&text)).or_else(
        || {
            ["", " GMT", " 00:00:00 GMT"]
                .iter()
                .find_map(|missing| http_date(&(spaced() + missing)))
        },
    )
}
