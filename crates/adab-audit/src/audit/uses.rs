//! The matrix with every signal counted, and one verdict for each use.

use adab_bots::{Obedience, Role, registry};
use adab_i18n::{listed, text};
use adab_lint::{Answer, Cell, Column, File, Row, matrix};
use adab_signals::{Directives, Purpose, Signal, Source};
use serde::Serialize;

use super::evidence::{Evidence, Visit};
use super::meaning::answer_without_rules;
use crate::declaration::{
    Declaration, day_of, declarations, described, general_signals, owners_key, tag_refusal,
};

/// How a use of the page stands, across all signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UseStatus {
    /// Nothing refuses it.
    Open,
    /// Some major crawlers are refused, and others are not.
    PartlyRefused,
    /// All are refused, but some only by a signal that they have not promised to obey, where a rule would bind them.
    Asked,
    /// All are refused, and each that obeys robots.txt is bound.
    Refused,
    /// One signal allows what another refuses.
    Conflicting,
    /// It depends on what each crawler does without a robots.txt.
    Unknown,
}

/// One use of the audited page.
#[derive(Clone, Debug, Serialize)]
pub struct UseVerdict {
    /// The use.
    #[serde(rename = "use", serialize_with = "owners_key")]
    pub about: Purpose,
    /// The verdict.
    pub verdict: UseStatus,
    /// The major crawlers that nothing refuses.
    pub open_to: Vec<String>,
    /// What each signal says.
    pub statements: Vec<Declaration>,
}

/// What a page's own signals and robots.txt say of it.
pub(super) fn statements_on(
    page: &Visit,
    file: &File<'_>,
    evidence: &Evidence,
) -> Vec<Declaration> {
    let signals = general_signals(file, &page.line.signals, &page.url);
    let mut found = declarations(&signals, &page.url, evidence.time);
    // Themes put `index` on every page, so it is worth naming only where the same crawler is also told `noindex`.
    let is_told_both = |token: &&str| {
        let directives = Directives::read(&signals, token, evidence.time);
        directives.index && directives.noindex
    };
    let engines = registry().for_purpose(Role::Search).map(|crawler| crawler.token.as_str());
    if let Some(token) = ["*"].into_iter().chain(engines).find(is_told_both) {
        found.extend(signals.iter().filter_map(|signal| index_tag(signal, token, evidence)));
    }
    found.extend(Purpose::FOR_OWNERS.into_iter().flat_map(|about| by_rules(file, page, about)));
    found
}

/// A tag that says `index` to a crawler.
fn index_tag(signal: &Signal, token: &str, evidence: &Evidence) -> Option<Declaration> {
    let alone = std::slice::from_ref(signal);
    let directives = Directives::read(alone, token, evidence.time);
    (directives.index && !directives.noindex).then(|| Declaration {
        about: Purpose::Search,
        allows: true,
        source: signal.source,
        text: described(alone),
        is_direct: true,
        is_page_tag: true,
        is_addressed: false,
    })
}

/// What the Allow and Disallow lines say to the crawlers that exist for a use.
fn by_rules(file: &File<'_>, page: &Visit, about: Purpose) -> Vec<Declaration> {
    let crawlers = registry().for_purpose(about.into()).filter(|crawler| crawler.major);
    let (mut all, mut banned, mut invited) = (0, Vec::new(), Vec::new());
    for crawler in crawlers {
        let followed = file.followed_by(crawler);
        let verdict = followed.policy.check(page.url.as_str());
        all += 1;
        if !verdict.allowed {
            banned.push(&crawler.token);
        } else if verdict.rule.is_some() && followed.via == adab_lint::Via::Own {
            invited.push(&crawler.token);
        }
    }
    // A ban on a few operators is about them, and not about the use.
    let is_general = 2 * banned.len() > all;
    let said = [(false, "Disallow", banned, is_general), (true, "Allow", invited, false)];
    (said.into_iter().filter(|(_, _, tokens, _)| !tokens.is_empty()))
        .map(|(allows, key, tokens, is_general)| Declaration {
            about,
            allows,
            source: Source::Robots,
            text: text!(
                "`{key}` for {tokens} in robots.txt",
                "`{key}` في robots.txt بحق {tokens}",
                tokens = listed(&tokens)
            ),
            is_direct: true,
            is_page_tag: false,
            is_addressed: !is_general,
        })
        .collect()
}

/// Two statements about a use that cannot both be the owner's wish. Signals made for that use are preferred.
pub(super) fn disagreement(
    all: &[Declaration],
    about: Purpose,
) -> Option<(&Declaration, &Declaration)> {
    let saying = |allows| all.iter().filter(move |it| it.about == about && it.allows == allows);
    let pairs = saying(true).flat_map(|yes| saying(false).map(move |no| (yes, no)));
    let clashes = |(yes, no): &(&Declaration, &Declaration)| match no.source {
        // Within robots.txt, a named group is the usual way to make an exception.
        Source::Robots => !yes.is_addressed && !no.is_addressed,
        _ => !(yes.is_addressed && (no.is_page_tag || no.is_addressed)),
    };
    pairs.filter(clashes).min_by_key(|(_, no)| (!no.is_direct, no.is_page_tag))
}

/// The matrix of robots.txt, corrected for the file's status and for the page's own signals.
pub(super) fn site_matrix(file: &File<'_>, evidence: &Evidence, said: &[Declaration]) -> Vec<Row> {
    let mut rows = matrix(file, evidence.entry.url.as_str(), day_of(evidence.time));
    for row in &mut rows {
        let Some(crawler) = registry().get(&row.token) else { continue };
        let by_status = match answer_without_rules(&evidence.robots, row.operator) {
            Answer::No if crawler.obeys_robots_txt != Some(Obedience::Yes) => Answer::Unknown,
            answer => answer,
        };
        let Row { crawl, search, ai_answers, training, .. } = row;
        for cell in [crawl, &mut *search, &mut *ai_answers, &mut *training] {
            if cell.answer == Answer::Yes {
                cell.answer = by_status;
            }
        }
        for (about, cell) in Purpose::FOR_OWNERS.into_iter().zip([search, ai_answers, training]) {
            let signals = &evidence.entry.line.signals;
            let asks = |it: &Declaration| {
                it.about == about && !it.allows && !it.is_addressed && it.source != Source::Robots
            };
            let answer = match cell.answer {
                Answer::No | Answer::NotApplicable => continue,
                _ if tag_refusal(signals, crawler, about, evidence.time).is_some() => Answer::No,
                Answer::Yes if said.iter().any(asks) => Answer::Asked,
                _ => continue,
            };
            *cell = Cell { answer, by: None };
        }
    }
    rows
}

pub(super) fn verdict(
    about: Purpose,
    rows: &[Row],
    said: &[Declaration],
    rules_known: bool,
) -> UseVerdict {
    let column = Column::Use(about);
    let having = |answer| rows.iter().filter(move |row| row.cell(column).answer == answer);
    let some = |answer| having(answer).next().is_some();
    let is_refused = some(Answer::No) || some(Answer::Asked) || some(Answer::Ignored);
    let obeys = |row: &Row| {
        registry().get(&row.token).is_some_and(|it| it.obeys_robots_txt == Some(Obedience::Yes))
    };
    let verdict = match (some(Answer::Yes), is_refused) {
        _ if disagreement(said, about).is_some_and(|(_, no)| no.is_direct) => {
            UseStatus::Conflicting
        }
        _ if !rules_known => UseStatus::Unknown,
        (true, true) => UseStatus::PartlyRefused,
        (_, false) => UseStatus::Open,
        (false, true) if having(Answer::Asked).any(obeys) => UseStatus::Asked,
        (false, true) => UseStatus::Refused,
    };
    UseVerdict {
        about,
        verdict,
        open_to: having(Answer::Yes).map(|row| row.token.clone()).collect(),
        statements: said.iter().filter(|it| it.about == about).cloned().collect(),
    }
}
