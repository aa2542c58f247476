//! The checks that need only the file, one in each module.

mod agent_not_a_token;
mod bad_encoding;
mod bad_percent_encoding;
mod bad_sitemap;
mod borrowed_group;
mod control_token_misread;
mod crawl_delay_ineffective;
mod empty_disallow;
mod groups_run_together;
mod malformed_line;
mod misspelt_token;
mod named_group_drops_rules;
mod not_a_path;
mod regex_or_fragment;
mod repeated_group;
mod retired_token;
mod rule_never_wins;
mod rule_outside_group;
mod search_blocked_for_training;
mod secret_listed;
mod served_as_html;
mod shared_token_misused;
mod star_does_not_apply;
mod too_large;
mod training_opt_out_incomplete;
mod unsupported_field;
mod usage_signal_malformed;
mod usage_signal_out_of_reach;
mod user_fetcher_not_bound;
mod whole_site_blocked;

use std::ops::Range;

use adab_bots::Crawler;
use adab_i18n::Text;
use adab_robots::Line;

use crate::reading::Reading;
use crate::typed::squashed;
use crate::{Check, Excerpt, File, Finding, Intent, Via};

/// The checks that can offer a repair.
const REPAIRING: [fn(&mut Lint<'_>); 7] = [
    bad_encoding::check,
    malformed_line::check,
    agent_not_a_token::check,
    misspelt_token::check,
    shared_token_misused::check_spelling,
    not_a_path::check,
    usage_signal_malformed::check,
];

const OTHERS: [fn(&mut Lint<'_>); 23] = [
    too_large::check,
    rule_outside_group::check,
    named_group_drops_rules::check,
    groups_run_together::check,
    shared_token_misused::check_stacking,
    repeated_group::check,
    retired_token::check,
    unsupported_field::check,
    crawl_delay_ineffective::check,
    bad_sitemap::check,
    whole_site_blocked::check,
    empty_disallow::check,
    regex_or_fragment::check,
    bad_percent_encoding::check,
    rule_never_wins::check,
    secret_listed::check,
    search_blocked_for_training::check,
    training_opt_out_incomplete::check,
    control_token_misread::check,
    user_fetcher_not_bound::check,
    borrowed_group::check,
    star_does_not_apply::check,
    usage_signal_out_of_reach::check,
];

/// Everything that the text of a file shows to be wrong, in the order of its lines.
pub fn lint(file: &File<'_>, intent: &Intent) -> Vec<Finding> {
    // Each line of a web page or of binary data would be a finding of its own.
    match run(file, intent, &[served_as_html::check, bad_encoding::check_binary]) {
        findings if findings.is_empty() => run(file, intent, &[&REPAIRING[..], &OTHERS].concat()),
        findings => findings,
    }
}

pub(crate) fn repairable(file: &File<'_>) -> Vec<Finding> {
    run(file, &Intent::default(), &REPAIRING)
}

fn run(file: &File<'_>, intent: &Intent, checks: &[fn(&mut Lint<'_>)]) -> Vec<Finding> {
    let mut lint = Lint { file, reading: &file.rfc, intent, findings: Vec::new() };
    checks.iter().for_each(|check| check(&mut lint));
    lint.findings.sort_by_key(|finding| (finding.line, finding.check));
    lint.findings
}

/// What a check is given.
struct Lint<'a> {
    file: &'a File<'a>,
    reading: &'a Reading<'a>,
    intent: &'a Intent,
    findings: Vec<Finding>,
}

impl<'a> Lint<'a> {
    fn report(
        &mut self,
        check: Check,
        line: &Line,
        focus: &Range<usize>,
        message: Text,
    ) -> &mut Finding {
        let excerpt = Excerpt::new(self.reading.robots.text(), &line.span, focus);
        self.push(Finding {
            line: Some(line.number),
            excerpt: Some(excerpt),
            ..Finding::new(check, message)
        })
    }

    /// Reports on a line's value, or on the file as a whole.
    fn report_value(&mut self, check: Check, line: Option<&Line>, message: Text) -> &mut Finding {
        match line {
            Some(line) => self.report(check, line, &line.value, message),
            None => self.push(Finding::new(check, message)),
        }
    }

    fn push(&mut self, finding: Finding) -> &mut Finding {
        self.findings.push_mut(finding)
    }

    fn value(&self, line: &Line) -> &'a [u8] {
        self.reading.text(&line.value)
    }

    /// The line that names a crawler, if its group shuts it out.
    fn ban_on(&self, crawler: &Crawler) -> Option<&'a Line> {
        let followed = self.file.followed_by(crawler);
        let is_banned = followed.via == Via::Own && followed.policy.shut_out_by.is_some();
        if is_banned { self.reading.line_naming(&crawler.token) } else { None }
    }

    fn is_shut_out(&self, crawler: &Crawler) -> bool {
        self.file.followed_by(crawler).policy.shut_out_by.is_some()
    }
}

fn starts_with(text: &[u8], start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start.as_bytes()))
}

fn find(text: &[u8], part: &str) -> Option<usize> {
    text.windows(part.len()).position(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}
