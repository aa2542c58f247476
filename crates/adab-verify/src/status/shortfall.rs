//! Hosts that answer, and yet give the crawl little or nothing.

use std::collections::BTreeMap;

use adab_i18n::{Text, text};
use adab_policy::Rule;
use serde::{Deserialize, Serialize};

/// Why a URL was not kept, where the cause is the site's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// It was answered with this error.
    Status(u16),
    /// No whole answer came.
    NoAnswer,
    /// The site refuses it, by robots.txt or by a usage signal.
    Rule(Rule),
}

/// A host that lost at least half of its URLs, or that failed on several and at least a tenth of them.
#[derive(Clone, Debug, Serialize)]
pub struct Shortfall {
    /// Its name.
    pub host: String,
    /// Its pages and files, apart from redirects and those that the crawl itself left out.
    pub urls: u64,
    /// How many of them were lost.
    pub lost: u64,
    /// The commonest cause.
    pub cause: Loss,
    /// How many were lost to that.
    pub lost_to_cause: u64,
}

/// One host's URLs.
#[derive(Default)]
pub(super) struct Losses {
    pub(super) kept: u64,
    pub(super) by_cause: BTreeMap<Loss, u64>,
}

impl Losses {
    pub(super) fn shortfall(&self, host: &str) -> Option<Shortfall> {
        let lost: u64 = self.by_cause.values().sum();
        let urls = lost + self.kept;
        let mut causes: Vec<(&Loss, &u64)> = self.by_cause.iter().collect();
        if lost < self.kept {
            // Most sites have some dead links and closed pages, but a failure can be made up for by another crawl.
            causes.retain(|(cause, _)| cause.is_failure());
            let failed: u64 = causes.iter().map(|(_, count)| **count).sum();
            if failed < 2 || 10 * failed < urls {
                return None;
            }
        }
        let (&cause, &lost_to_cause) = causes.into_iter().max_by_key(|(_, count)| **count)?;
        Some(Shortfall { host: host.into(), urls, lost, cause, lost_to_cause })
    }
}

impl Loss {
    fn is_failure(self) -> bool {
        matches!(self, Self::Status(500..) | Self::NoAnswer | Self::Rule(Rule::TdmUnknown))
    }

    /// The status or the rule.
    pub fn label(self) -> Text {
        match self {
            Self::Status(status) => text!("status {status}", "الرمز {status}"),
            Self::NoAnswer => Text::new("no answer", "لا ردّ"),
            Self::Rule(rule) => Text::verbatim(rule),
        }
    }

    /// What the operator can do.
    pub fn advice(self) -> Text {
        match self {
            Self::Status(404 | 410) => Text::new(
                "Check the seeds: the pages may have moved.",
                "راجع روابط البداية، فقد تكون الصفحات قد نُقلت.",
            ),
            Self::Status(_) | Self::NoAnswer | Self::Rule(Rule::TdmUnknown) => Text::new(
                "Once the site works again, crawl it with --refresh.",
                "أعد الزحف مع `--refresh` حين يعود الموقع إلى العمل.",
            ),
            Self::Rule(_) => Text::new(
                "adab obeys this. `adab explain` quotes the site's words for any URL; only the owner can change them.",
                "يلتزم أدب بذلك. يعرض الأمر `adab explain` نص ما قاله الموقع عن أي رابط، ولا يغيّره إلا المالك.",
            ),
        }
    }
}
