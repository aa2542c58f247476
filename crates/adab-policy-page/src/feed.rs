//! The changelog as an Atom feed, which gives site owners automatic notice of changes.

use adab_i18n::Language;
use adab_policy::sha256_hex;
use askama::Template;

use crate::changes::Version;
use crate::{ARABIC, ENGLISH, PolicyPage};

#[derive(Template)]
#[template(path = "changes.xml")]
struct Feed<'a> {
    policy: &'a PolicyPage,
}

impl PolicyPage {
    /// The Atom feed of its versions.
    pub fn to_feed(&self) -> String {
        Feed { policy: self }.to_string()
    }
}

impl Feed<'_> {
    /// A UUID for a version, or with 0 for the feed. It rests on what no later version changes, so readers keep their place.
    fn id(&self, version: u32) -> String {
        let first_day = self.policy.changelog.last().map(|first| first.date.to_string());
        let mut changes = self.policy.changelog.iter().rev().flat_map(|it| &it.changes);
        let first_contact =
            changes.find(|it| it.setting == "contact").and_then(|it| it.from.as_str());
        let contact = first_contact.unwrap_or(&self.policy.terms.contact);
        let hash =
            sha256_hex(format!("{} {contact} {version}", first_day.unwrap_or_default()).as_bytes());
        format!(
            "{}-{}-8{}-8{}-{}",
            &hash[..8],
            &hash[8..12],
            &hash[12..15],
            &hash[15..18],
            &hash[18..30]
        )
    }

    /// Only the day is known. The seconds keep the versions of one day in order.
    fn time(&self, version: &Version) -> String {
        let seconds = version.version % 3600;
        format!("{}T00:{:02}:{:02}Z", version.date, seconds / 60, seconds % 60)
    }
}
