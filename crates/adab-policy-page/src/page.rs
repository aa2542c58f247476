//! The policy page. Its templates hold words only: every figure and rule comes from the policy.

use adab_i18n::Language;
use adab_policy::{Decision, Purpose, Rule, Verdicts};
use adab_report::{byte_size, thousands};
use askama::Template;

use crate::opt_outs::{Goal, Place};
use crate::terms::Terms;
use crate::{ARABIC, ENGLISH, FEED, JSON, PolicyPage, arabic};

#[derive(Template)]
#[template(path = "policy.en.html")]
struct English<'a> {
    policy: &'a PolicyPage,
    terms: &'a Terms,
    language: Language,
}

#[derive(Template)]
#[template(path = "policy.ar.html")]
struct Arabic<'a> {
    policy: &'a PolicyPage,
    terms: &'a Terms,
    language: Language,
}

impl PolicyPage {
    /// The policy page in English.
    pub fn to_english(&self) -> String {
        English { policy: self, terms: &self.terms, language: Language::English }.to_string()
    }

    /// The policy page in Arabic.
    pub fn to_arabic(&self) -> String {
        Arabic { policy: self, terms: &self.terms, language: Language::Arabic }.to_string()
    }
}

impl English<'_> {
    fn meaning(&self, rule: &Rule) -> String {
        let mut meaning = rule.meaning().to_owned();
        if !meaning.starts_with("robots.txt") && !meaning.starts_with("tdmrep.json") {
            meaning[..1].make_ascii_uppercase();
        }
        meaning
    }

    fn purpose(&self, purpose: &Purpose) -> &'static str {
        match purpose {
            Purpose::Train => "AI training",
            Purpose::Search => "Search",
            Purpose::AiInput => "AI answers",
        }
    }

    fn decision(&self, decision: &Decision) -> &'static str {
        match decision {
            Decision::Fetch => "no effect",
            Decision::IndexOnly => "index only",
            Decision::Skip => "left out",
            Decision::Stopped => "stopped",
        }
    }

    fn goal(&self, goal: &Goal) -> &'static str {
        match goal {
            Goal::NoCrawling => "Keep this crawler out",
            Goal::NoTraining => "Refuse AI training on what this crawler collects",
            Goal::NoAi => {
                "Refuse AI training and AI answers, to every crawler that reads this signal"
            }
            Goal::NoSearch => "Refuse search, to every crawler that reads this signal",
            Goal::NoTrainingByAnyone => {
                "Refuse AI training, to every crawler that reads this shared name"
            }
        }
    }

    fn place(&self, place: &Place) -> &'static str {
        match place {
            Place::Top => "Make this the first line of the file:",
            Place::End => "Add all of these lines at the very end of the file:",
        }
    }
}

impl Arabic<'_> {
    fn meaning(&self, rule: &Rule) -> &'static str {
        rule.definition().arabic
    }

    fn purpose(&self, purpose: &Purpose) -> &'static str {
        purpose.arabic()
    }

    fn decision(&self, decision: &Decision) -> &'static str {
        arabic::decision(*decision)
    }

    fn goal(&self, goal: &Goal) -> &'static str {
        arabic::goal(*goal)
    }

    fn place(&self, place: &Place) -> &'static str {
        match place {
            Place::Top => "اجعل هذا أول سطر في الملف:",
            Place::End => "أضف هذه الأسطر كلها في آخر الملف:",
        }
    }
}

impl Terms {
    /// The contact without the `mailto:` that it may have been given with.
    pub(crate) fn contact_text(&self) -> &str {
        match self.contact.split_once(':') {
            Some((scheme, address)) if scheme.eq_ignore_ascii_case("mailto") => address,
            _ => &self.contact,
        }
    }

    fn contact_link(&self) -> String {
        let scheme = if self.contact.contains("://") { "" } else { "mailto:" };
        format!("{scheme}{}", self.contact_text())
    }

    fn robots_hours(&self) -> f64 {
        self.robots_txt.lifetime_seconds as f64 / 3600.0
    }

    fn page_size(&self) -> String {
        byte_size(self.limits.max_page_bytes as u64)
    }

    fn host_pages(&self) -> String {
        thousands(self.limits.max_host_pages)
    }

    fn stop_rules(&self) -> impl Iterator<Item = &Rule> {
        let rules = self.rules.iter().map(|terms| &terms.rule);
        rules.filter(|rule| rule.effect(self.purpose) == Some(Decision::Stopped))
    }

    fn usage_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().map(|terms| &terms.rule).filter(|rule| rule.is_usage_signal())
    }

    /// One way in which a site gives the signal.
    fn example(&self, rule: &Rule) -> String {
        match rule {
            Rule::AiCrawlersBlocked => self.robots_txt.ai_crawlers.join(", "),
            _ => rule.definition().example.replace("TOKEN", &self.token),
        }
    }
}

fn decisions(verdicts: &Verdicts) -> Vec<(Purpose, Decision)> {
    Purpose::ALL.iter().map(|&purpose| (purpose, verdicts.get(purpose).decision)).collect()
}

fn effects(rule: &Rule) -> Vec<(Purpose, Decision)> {
    decisions(&Verdicts::of(*rule))
}

#[cfg(test)]
mod tests {
    use adab_policy::judge;
    use adab_policy::signals::in_headers;

    use super::*;

    #[test]
    fn each_example_that_is_a_header_gives_its_rule() {
        let options = adab_crawl::Options::new("team@example.org");
        let policy = options.policy().unwrap();
        let terms = Terms::of(&options, &policy, &crate::Operator::default());
        let (url, mut tried) = ("https://example.org/".parse().unwrap(), 0);
        for rule in terms.usage_rules() {
            let example = terms.example(rule);
            let Some((name, value)) = example.split_once(": ") else { continue };
            if ["X-", "Content-", "TDM-"].iter().any(|start| name.starts_with(start)) {
                let headers =
                    [(name.parse().unwrap(), value.parse().unwrap())].into_iter().collect();
                let verdicts =
                    judge(&in_headers(&headers, &url), &url, &policy, jiff::Timestamp::now());
                assert_eq!(verdicts, Verdicts::of(*rule), "{example}");
                tried += 1;
            }
        }
        assert!(tried >= 12);
    }
}
