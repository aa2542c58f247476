//! A file governs one scheme, host and port. Nothing passes down to subdomains, or up from a folder.

use adab_i18n::{Text, listed, text};
use adab_lint::{Answer, Check, Column, Effect, File, diff, matrix};
use adab_policy::origin_of;
use url::Url;

use super::Review;
use crate::audit::evidence::{Served, told};
use crate::declaration::{day_of, quoted, shown};

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    let is_robots = |body: &[u8]| {
        let file = File::read(body);
        body != evidence.robots.bytes && file.markup_line().is_none() && restricts(&file)
    };
    for visit in evidence.misplaced.iter().filter(|it| it.body.as_deref().is_some_and(is_robots)) {
        let message = text!(
            "this file has no effect: crawlers read only {url}",
            "لا أثر لهذا الملف، فالزواحف لا تقرأ إلا {url}",
            url = shown(&evidence.robots.url)
        );
        review.report(Check::OriginNotCovered, &visit.url, None, message);
    }
    if !restricts(review.file) {
        return;
    }
    for neighbour in &evidence.neighbours {
        let Some(content) = &neighbour.serves else { continue };
        let (robots, other) = (&neighbour.robots, File::read(&neighbour.robots.bytes));
        let lack = match robots.state {
            Served::File if other.markup_line().is_some() => {
                Text::new("its robots.txt is a web page", "ملف robots.txt فيه صفحة ويب")
            }
            Served::File => {
                let opened_path =
                    || if neighbour.is_twin { opened_path(review.file, &other) } else { None };
                let Some(what) = opened_uses(review, &other, content).or_else(opened_path) else {
                    continue;
                };
                text!(
                    "its robots.txt is looser: {what}",
                    "ملف robots.txt فيه أكثر تساهلًا: {what}",
                    what
                )
            }
            _ => text!(
                "has no robots.txt ({answer})",
                "لا يوجد فيه ملف robots.txt ({answer})",
                answer = told(robots.last())
            ),
        };
        let message = text!(
            "{origin} serves content, but {lack}",
            "يقدّم {origin} محتوى، ولكن {lack}",
            origin = shown(origin_of(content)),
            lack
        );
        review.report(Check::OriginNotCovered, &robots.url, None, message);
    }
}

/// Whether the file asks anything of anyone.
fn restricts(file: &File<'_>) -> bool {
    let effects = diff(&File::read(b""), file).changes.into_iter().flat_map(|it| it.effects);
    effects.into_iter().any(|effect| match effect {
        Effect::Verdict { .. } | Effect::MorePaths { .. } => true,
        Effect::Setting { after, .. } => after.iter().any(|value| value.contains("=n")),
    })
}

/// The crawlers that are refused something on the audited page, and nothing on the other origin's content.
fn opened_uses(review: &Review<'_>, other: &File<'_>, content: &Url) -> Option<Text> {
    let today = day_of(review.evidence.time);
    let here = matrix(review.file, review.evidence.entry.url.as_str(), today);
    let there = matrix(other, content.as_str(), today);
    let opened = here.iter().zip(&there).filter(|(here, there)| {
        Column::ALL.into_iter().any(|column| {
            matches!(here.cell(column).answer, Answer::No | Answer::Asked | Answer::Ignored)
                && there.cell(column).answer == Answer::Yes
        })
    });
    let tokens: Vec<&str> = opened.map(|(row, _)| row.token.as_str()).collect();
    (!tokens.is_empty())
        .then(|| text!("it does not refuse {tokens}", "لا يمنع {tokens}", tokens = listed(&tokens)))
}

fn opened_path(file: &File<'_>, other: &File<'_>) -> Option<Text> {
    let mut effects = diff(file, other).changes.into_iter().flat_map(|change| change.effects);
    effects.find_map(|effect| match effect {
        Effect::Verdict { path, allowed: true, .. } => {
            Some(text!("it opens {path}", "يفتح {path}", path = quoted(&path)))
        }
        _ => None,
    })
}
