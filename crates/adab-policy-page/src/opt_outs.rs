//! The lines that the page tells site owners to paste, and what the crawler's own code makes of them.

use std::collections::BTreeMap;

use adab_policy::{Policy, RobotsFile, Verdicts, judge};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::terms::uses;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct OptOut {
    /// What the site wants.
    pub goal: Goal,
    /// The lines for its robots.txt.
    pub robots_txt: String,
    /// Where in the file they go. Elsewhere they could change other crawlers' rules.
    pub place: Place,
    /// By purpose, the decision that the crawler then reaches.
    pub uses: BTreeMap<String, String>,
    #[serde(skip)]
    pub verdicts: Verdicts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "they are the names in crawler.json")]
pub(crate) enum Goal {
    NoCrawling,
    NoTraining,
    NoAi,
    NoSearch,
    NoTrainingByAnyone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    Top,
    End,
}

impl Goal {
    pub(crate) const ALL: [Self; 5] =
        [Self::NoCrawling, Self::NoTraining, Self::NoAi, Self::NoSearch, Self::NoTrainingByAnyone];
}

impl OptOut {
    pub(crate) fn tried(goal: Goal, policy: &Policy) -> Self {
        let token = policy.identity.token();
        // The comment keeps a last line without a line end whole. The empty rule ends a last group that has
        // none, such as `User-agent: *` with only a Crawl-delay, which would otherwise share the ban.
        let group =
            |token: &str| format!("# Opt-out\nDisallow:\n\nUser-agent: {token}\nDisallow: /");
        // A Content-Signal above every group reaches a crawler whichever group applies to it.
        let (robots_txt, place) = match goal {
            Goal::NoCrawling => (group(token), Place::End),
            Goal::NoTraining => (group(&format!("{token}-Extended")), Place::End),
            Goal::NoTrainingByAnyone => (group("__usage_ai-training"), Place::End),
            Goal::NoAi => ("Content-Signal: ai-train=no, ai-input=no".to_owned(), Place::Top),
            Goal::NoSearch => ("Content-Signal: search=no".to_owned(), Place::Top),
        };
        let verdicts = verdicts_under(robots_txt.as_bytes(), policy);
        Self { goal, robots_txt, place, uses: uses(&verdicts), verdicts }
    }
}

fn verdicts_under(robots_txt: &[u8], policy: &Policy) -> Verdicts {
    let url = Url::parse("https://example.org/page").expect("a valid URL");
    let robots = RobotsFile::read(robots_txt, policy);
    let mut verdicts = judge(&robots.signals(&url), &url, policy, Timestamp::UNIX_EPOCH);
    verdicts.apply(robots.access(&url, false).rule);
    verdicts
}

#[cfg(test)]
mod tests {
    use adab_policy::{Identity, Purpose};
    use adab_robots::{Dialect, Encoding, MAX_BYTES, Robots};

    use super::*;

    /// Pastes each snippet where the page says, and checks that it does its job and moves no other crawler's rules.
    fn check_pasting_into(file: &[u8], name: &str) {
        let policy = Policy::new(Identity::for_reading("adab").unwrap());
        let rules_of_others = |bytes: &[u8]| -> Vec<Vec<(bool, Vec<u8>)>> {
            let mut all = Vec::new();
            for robots in [Dialect::Rfc, Dialect::Google].map(|it| Robots::parse_as(bytes, it)) {
                for token in ["Googlebot", "Bingbot", "GPTBot", "AhrefsBot", "NotNamedAnywhere"] {
                    let rules = robots.rules_for(&[token]);
                    all.push(
                        rules.iter().map(|it| (it.is_allow(), it.written().to_vec())).collect(),
                    );
                }
            }
            all
        };
        let before = rules_of_others(file);
        for OptOut { goal, robots_txt, place, verdicts, .. } in
            Goal::ALL.map(|goal| OptOut::tried(goal, &policy))
        {
            // An editor keeps a byte order mark at the start.
            let text = file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file);
            let (mark, lines) = (&file[..file.len() - text.len()], robots_txt.as_bytes());
            let pasted = match place {
                Place::Top => [mark, lines, b"\n", text].concat(),
                Place::End => [file, lines].concat(),
            };
            assert!(rules_of_others(&pasted) == before, "{goal:?} moves others' rules in {name}");
            let reached = verdicts_under(&pasted, &policy);
            for &purpose in Purpose::ALL {
                let is_met = reached.get(purpose).decision >= verdicts.get(purpose).decision;
                assert!(is_met, "{goal:?} does not refuse {purpose} in {name}");
            }
        }
    }

    #[test]
    fn no_snippet_joins_a_last_group_or_a_last_line() {
        for file in [
            "",
            "User-agent: *\nCrawl-delay: 10\n",
            "User-agent: *",
            "User-agent: *\r\nDisallow: /a",
        ] {
            check_pasting_into(file.as_bytes(), file);
        }
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn no_snippet_harms_a_real_file() {
        let mut checked = 0;
        for entry in std::fs::read_dir(adab_testkit::shared_data("robots-corpus")).unwrap() {
            let path = entry.unwrap().path();
            let Ok(file) = std::fs::read(&path) else { continue };
            // Nothing past the size limit is read, and bytes cannot be pasted into UTF-16.
            if file.len() < MAX_BYTES - 100 && !Encoding::of(&file).is_utf16() {
                check_pasting_into(&file, &path.to_string_lossy());
                checked += 1;
            }
        }
        assert!(checked > 1000, "{checked}");
    }
}
