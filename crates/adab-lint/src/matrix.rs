//! Each major crawler by each use of a page, with the line that decides.

use adab_bots::{Crawler, Obedience, Role, registry};
use adab_i18n::Text;
use adab_signals::Purpose;
use jiff::civil::Date;
use serde::Serialize;

use crate::{Citation, File, Via};

/// What is asked about a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// Is it fetched?
    Crawl,
    /// Is it used for this purpose?
    Use(Purpose),
}

impl Column {
    /// Every column, in order.
    pub const ALL: [Self; 4] = [
        Self::Crawl,
        Self::Use(Purpose::Search),
        Self::Use(Purpose::AiInput),
        Self::Use(Purpose::Train),
    ];

    /// Its heading.
    pub fn title(self) -> Text {
        match self {
            Self::Crawl => Text::new("Crawl", "الزحف"),
            Self::Use(Purpose::Search) => Text::new("Search", "البحث"),
            Self::Use(Purpose::AiInput) => Text::new("AI answers", "إجابات الذكاء الاصطناعي"),
            Self::Use(Purpose::Train) => Text::new("Training", "التدريب"),
        }
    }
}

/// A purpose's name inside a sentence.
pub fn noun(purpose: Purpose) -> Text {
    Text::new(purpose.noun(), purpose.arabic())
}

/// Whether a crawler makes a use of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// Nothing refuses it.
    Yes,
    /// It is refused, and the operator says that it obeys.
    No,
    /// It is refused, but the operator has not promised to obey that.
    Asked,
    /// It is refused, and the crawler is known to ignore robots.txt.
    Ignored,
    /// Its operator has not said whose rules it takes, or what it does with pages.
    Unknown,
    /// The crawler is not known to make this use.
    NotApplicable,
}

/// One answer and its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cell {
    /// The answer.
    pub answer: Answer,
    /// The line that decided, where one did.
    pub by: Option<Citation>,
}

/// What one crawler does with one URL.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The crawler's token.
    pub token: String,
    /// Who runs it, if it is in the registry.
    pub operator: Option<&'static str>,
    /// The token or `*` whose group it follows, if any.
    pub group: Option<String>,
    /// The line on which that group starts.
    pub group_line: Option<u32>,
    /// Fetching.
    pub crawl: Cell,
    /// Search listings.
    pub search: Cell,
    /// Generated answers, from an index or from a fetch that a person asked for.
    pub ai_answers: Cell,
    /// Training.
    pub training: Cell,
}

impl Row {
    /// The cell in a column.
    pub fn cell(&self, column: Column) -> &Cell {
        match column {
            Column::Crawl => &self.crawl,
            Column::Use(Purpose::Search) => &self.search,
            Column::Use(Purpose::AiInput) => &self.ai_answers,
            Column::Use(Purpose::Train) => &self.training,
        }
    }
}

const NOT_APPLICABLE: Cell = Cell { answer: Answer::NotApplicable, by: None };

/// A row for each major crawler. Some operators obey a signal only from a date, so it matters what day it is.
pub fn matrix(file: &File<'_>, url_or_path: &str, today: Date) -> Vec<Row> {
    registry().major().map(|crawler| known_row(file, crawler, url_or_path, today)).collect()
}

/// The row of any token. Of one that is not in the registry, only the verdict of the rules is known.
pub fn matrix_row(file: &File<'_>, token: &str, url_or_path: &str, today: Date) -> Row {
    if let Some(crawler) = registry().get(token) {
        return known_row(file, crawler, url_or_path, today);
    }
    let followed = file.rfc.followed_by_token(token);
    let verdict = followed.policy.check(url_or_path);
    let unknown = Cell { answer: Answer::Unknown, by: None };
    Row {
        token: token.to_owned(),
        operator: None,
        group: group_name(token, &followed.via),
        group_line: file.first_line_of(&followed.policy),
        crawl: Cell {
            answer: if verdict.allowed { Answer::Yes } else { Answer::No },
            by: verdict.rule.map(Citation::from),
        },
        search: unknown.clone(),
        ai_answers: unknown.clone(),
        training: unknown,
    }
}

fn group_name(token: &str, via: &Via) -> Option<String> {
    match via {
        Via::Own => Some(token.to_owned()),
        Via::Fallback(lender) => Some(lender.clone()),
        Via::Star => Some("*".into()),
        Via::Nothing => None,
    }
}

fn known_row(file: &File<'_>, crawler: &'static Crawler, url: &str, today: Date) -> Row {
    let followed = file.followed_by(crawler);
    let use_for = |role: Role| {
        let Some(governing) = crawler.governing_token(role) else { return NOT_APPLICABLE };
        // A use needs both the fetch and, where there is one, the control token's consent.
        let tokens = [governing, &crawler.token]
            .into_iter()
            .chain(crawler.controls.iter().map(String::as_str));
        let cells: Vec<Cell> = tokens
            .filter_map(|token| registry().get(token))
            .map(|it| by_rules(file, it, url))
            .collect();
        let signalled = file.refusals(&followed.policy, role.purpose(), url);
        let signalled = signalled.into_iter().map(|(rule, by)| {
            let is_obeyed = rule.is_obeyed_by(&crawler.operator, today) == Some(true);
            Cell { answer: if is_obeyed { Answer::No } else { Answer::Asked }, by: Some(by) }
        });
        let refusals = cells.iter().filter(|cell| cell.answer != Answer::Yes).cloned();
        let firmest = refusals.chain(signalled).min_by_key(|cell| cell.answer != Answer::No);
        firmest.unwrap_or_else(|| cells[0].clone())
    };
    let answers =
        if crawler.purposes.contains(&Role::AiSearch) { Role::AiSearch } else { Role::UserFetch };
    Row {
        token: crawler.token.clone(),
        operator: Some(&crawler.operator),
        group: group_name(&crawler.token, &followed.via),
        group_line: file.first_line_of(&followed.policy),
        crawl: if crawler.crawls == Some(false) {
            NOT_APPLICABLE
        } else {
            by_rules(file, crawler, url)
        },
        search: use_for(Role::Search),
        ai_answers: use_for(answers),
        training: use_for(Role::Training),
    }
}

fn by_rules(file: &File<'_>, crawler: &Crawler, url: &str) -> Cell {
    let followed = file.followed_by(crawler);
    let verdict = followed.policy.check(url);
    let could_borrow_another_verdict = || {
        let mut lenders = registry().for_purpose(Role::Search);
        lenders.any(|lender| file.followed_by(lender).policy.check(url).allowed != verdict.allowed)
    };
    if crawler.borrows_unnamed_groups && followed.via != Via::Own && could_borrow_another_verdict()
    {
        return Cell { answer: Answer::Unknown, by: None };
    }
    let answer = match crawler.obeys_robots_txt {
        _ if verdict.allowed => Answer::Yes,
        // No operator says that its control token follows `*` where its crawler does not.
        _ if !crawler.controls.is_empty() && followed.via == Via::Star => Answer::Asked,
        Some(Obedience::Yes) => Answer::No,
        Some(Obedience::No) => Answer::Ignored,
        Some(Obedience::MayNot) | None => Answer::Asked,
    };
    Cell { answer, by: verdict.rule.map(Citation::from) }
}
