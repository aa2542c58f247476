//! Every check, with its stable id.

use std::fmt;

use serde::{Serialize, Serializer};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably unintended, or crawlers differ.
    Warning,
    /// Crawlers will not do what the owner wrote.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// The least input with which a check can find something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// The text alone.
    File,
    /// The owner's stated [`Intent`](crate::Intent) too. Without one, the effect is reported as a note.
    Intent,
    /// HTTP responses too.
    Site,
}

macro_rules! catalogue {
    ($($check:ident $id:literal $severity:ident $needs:ident $summary:literal $advice:literal)*) => {
        /// A kind of mistake. It serialises as its id.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Check {
            $(#[doc = $summary] $check,)*
        }

        impl Check {
            /// Every check, in order.
            pub const ALL: &[Self] = &[$(Self::$check),*];

            /// Its name in reports, such as `not-a-path`.
            pub fn id(self) -> &'static str {
                match self { $(Self::$check => $id,)* }
            }

            /// Its usual severity. A finding may have another.
            pub fn severity(self) -> Severity {
                match self { $(Self::$check => Severity::$severity,)* }
            }

            /// The input that it needs.
            pub fn needs(self) -> Needs {
                match self { $(Self::$check => Needs::$needs,)* }
            }

            /// What is wrong, in general.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$check => $summary,)* }
            }

            /// What to do, in general.
            pub fn advice(self) -> &'static str {
                match self { $(Self::$check => $advice,)* }
            }
        }
    };
}

catalogue! {
    ServedAsHtml "served-as-html" Error File
        "The file is a web page"
        "serve plain text at /robots.txt, ahead of any catch-all route"
    ServerError "server-error" Error Site
        "The request for the file fails"
        "serve it as a static file, exempt from maintenance mode and rate limits"
    AccessDenied "access-denied" Error Site
        "Crawlers are refused the file"
        "let every client read /robots.txt, even those refused everywhere else"
    BadRedirect "bad-redirect" Error Site
        "A redirect loses the file"
        "answer directly, or redirect once to the real file"
    OriginNotCovered "origin-not-covered" Warning Site
        "Another origin of the site has no file, or a looser one"
        "publish the policy at the root of every origin"
    TooLarge "too-large" Error File
        "The file is larger than 500 KiB"
        "replace lists of URLs with patterns, and move essential groups to the top"
    BadEncoding "bad-encoding" Error File
        "A line looks right but holds other bytes"
        "save the file as UTF-8, and retype the line"
    ServedDiffersFromSource "served-differs-from-source" Warning Site
        "The file as served differs from the owner's copy"
        "keep the policy in one place, and test the file as served"
    MalformedLine "malformed-line" Error File
        "A line is not one `field: value`"
        "write one correctly spelt `field: value` a line, and start comments with `#`"
    RuleOutsideGroup "rule-outside-group" Error File
        "A rule stands before the first User-agent"
        "move it under the User-agent line that it is meant for"
    NamedGroupDropsRules "named-group-drops-rules" Warning File
        "A named group opens what `*` closes"
        "repeat the shared rules here, or list the token beside `*` in one group"
    GroupsRunTogether "groups-run-together" Error File
        "Two groups are read as one"
        "give every group an Allow or Disallow line; an empty `Disallow:` will do"
    RepeatedGroup "repeated-group" Note File
        "One token heads several groups"
        "combine the groups"
    AgentNotAToken "agent-not-a-token" Error File
        "A User-agent value is not a bare token"
        "write one bare token a line"
    MisspeltToken "misspelt-token" Warning File
        "A token is close to a known one"
        "use the published token"
    RetiredToken "retired-token" Warning File
        "A retired token is restricted and its successor is not named"
        "add the successor to the group; the old line can stay"
    UnsupportedField "unsupported-field" Warning File
        "A field is outside the standard"
        "remove the line, or make it a comment"
    CrawlDelayIneffective "crawl-delay-ineffective" Warning File
        "A Crawl-delay is unreadable, very long or ignored"
        "give a small plain number to crawlers that support it, and limit the rest at the server"
    BadSitemap "bad-sitemap" Warning File
        "A sitemap cannot be used"
        "give a working absolute URL that crawlers may fetch"
    WholeSiteBlocked "whole-site-blocked" Warning File
        "Search engines may fetch nothing"
        "remove the rule if the site is public, and protect a staging site with a password"
    EmptyDisallow "empty-disallow" Note File
        "An empty Disallow admits a crawler"
        "to keep it out, write `Disallow: /`"
    NotAPath "not-a-path" Error File
        "A rule's value is not one path"
        "write one path a line, beginning with `/`"
    PrefixTooWide "prefix-too-wide" Warning Site
        "A rule also catches unrelated URLs"
        "end the rule with `/` or `$`, or name the parameter"
    RuleMissesTarget "rule-misses-target" Warning Site
        "A URL only just escapes a rule"
        "add the variants that the site really serves"
    RegexOrFragment "regex-or-fragment" Warning File
        "A rule uses a regular expression or a fragment"
        "use only `*` and a final `$`, and delete rules about fragments"
    BadPercentEncoding "bad-percent-encoding" Warning File
        "A rule is encoded differently from URLs"
        "encode the path once, the way the site's links do"
    RuleNeverWins "rule-never-wins" Warning File
        "Another rule defeats this one"
        "delete one of the two, or lengthen the one that should win"
    RenderingBlocked "rendering-blocked" Warning Site
        "An open page needs resources that are closed"
        "allow the scripts, styles and data that the page needs"
    SecretListed "secret-listed" Note File
        "A rule points the way to something private"
        "require a password or remove the content, then drop the rule"
    PageSignalUnreachable "page-signal-unreachable" Warning Site
        "A signal sits where crawlers may not fetch it"
        "allow the fetch, and keep the signal"
    SearchBlockedForTraining "search-blocked-for-training" Warning Intent
        "Refusing training also shuts out search or previews"
        "block the training tokens, and admit the others"
    TrainingOptOutIncomplete "training-opt-out-incomplete" Warning Intent
        "Some training crawlers are still allowed"
        "add the missing tokens, as `adab robots fix --block training` does"
    ControlTokenMisread "control-token-misread" Warning Intent
        "A control token is expected to do more than it does"
        "keep the token; to stay out of answers in search, use the `nosnippet` meta tag"
    UserFetcherNotBound "user-fetcher-not-bound" Note File
        "A banned fetcher may not obey the file"
        "keep the line as a statement, and enforce it at the server if it matters"
    BorrowedGroup "borrowed-group" Warning File
        "A crawler follows another's group"
        "name each such crawler in the group that it should follow"
    StarDoesNotApply "star-does-not-apply" Note File
        "Some crawlers skip the `*` group"
        "name them if they should stay out, knowing that advertising may suffer"
    UsageSignalMalformed "usage-signal-malformed" Error File
        "A usage signal cannot be read"
        "use the signal's own spelling: `Content-Signal: ai-train=no`, `Content-Usage: train-ai=n`"
    UsageSignalOutOfReach "usage-signal-out-of-reach" Warning File
        "A usage signal does not reach the crawlers that it is for"
        "repeat the line in each group, and keep rules for each crawler"
    SignalsConflict "signals-conflict" Warning Site
        "Signals disagree about one URL and one use"
        "decide once for each use, and derive every signal from that"
    ServerContradictsFile "server-contradicts-file" Warning Site
        "The server refuses a crawler that the file allows"
        "admit the crawler by address range, reverse DNS or signature, never by name alone"
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
