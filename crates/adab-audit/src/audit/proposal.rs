//! The change to robots.txt, and what it leaves undone.

use adab_bots::registry;
use adab_i18n::{Text, joined, text};
use adab_lint::{
    Answer, Cell, Column, File, Finding, Role, Row, Severity, Wish, fix, unified_diff, wishes,
};

use super::Audit;
use super::evidence::Evidence;
use super::uses::{site_matrix, statements_on};

#[derive(Default)]
pub(super) struct Proposal {
    pub(super) patch: Vec<u8>,
    pub(super) note: Option<Text>,
    pub(super) wishes: Vec<Wish>,
}

pub(super) fn propose(
    evidence: &Evidence,
    live: &File<'_>,
    audit: &Audit,
    findings: &[Finding],
) -> Proposal {
    let none = |why: Text| Proposal {
        note: Some(text!("No diff: {why}.", "لا تعديل مقترح: {why}.", why)),
        ..Proposal::default()
    };
    let is_page = live.markup_line().is_some() && live.star().rules.iter().next().is_none();
    let old = File::read(match &audit.source {
        Some(source) => source,
        None if !evidence.robots.is_known() => {
            return none(Text::new(
                "the file was not read; give your copy with --source",
                "لم يُقرأ الملف، فمرّر نسختك بالخيار `--source`",
            ));
        }
        // A page in place of the file means that there is no file yet.
        None if is_page => b"",
        None => live.bytes(),
    });
    let fixed = match fix(&old, &audit.intent, audit.fix) {
        Ok(fixed) => fixed,
        Err(refusal) => return none(refusal.reason()),
    };
    let wishes = wishes_after(&File::read(&fixed.bytes), evidence, audit);
    // The live file's own errors are counted again after the fix, unless the fix is of another file.
    let outlasts = |it: &&Finding| {
        it.severity == Severity::Error && (it.url.is_some() || old.bytes() != live.bytes())
    };
    let mut notes =
        fixed.remaining(&old, &audit.intent, &wishes, findings.iter().filter(outlasts).count());
    if fixed.withheld > 0 {
        notes.push(text!(
            "Corrections left out because they would change what crawlers do: {left}. See --unsafe-fixes.",
            "التصحيحات التي تُركت لأنها تغيّر سلوك الزواحف: {left}. انظر `--unsafe-fixes`.",
            left = fixed.withheld
        ));
    }
    if audit.intent.is_empty() && fixed.bytes == old.bytes() {
        notes.push(Text::new(
            "To state a policy, add --allow or --block.",
            "لتحديد ما تريده أضف `--allow` أو `--block`.",
        ));
    }
    let note =
        notes.into_iter().reduce(|all, next| text!("{all} {next}", "{all} {next}", all, next));
    Proposal { patch: unified_diff("robots.txt", old.bytes(), &fixed.bytes), note, wishes }
}

/// While robots.txt is not served, nothing in it holds, so no wish is judged.
fn wishes_after(fixed: &File<'_>, evidence: &Evidence, audit: &Audit) -> Vec<Wish> {
    if !evidence.robots.is_known() {
        return Vec::new();
    }
    let mut rows = site_matrix(fixed, evidence, &statements_on(&evidence.entry, fixed, evidence));
    let refused = evidence.refused_probes();
    for row in &mut rows {
        let is_refused = refused
            .iter()
            .any(|(probe, _)| probe.token == row.token && probe.url == evidence.entry.url);
        let allows =
            |roles: &[Role]| roles.iter().any(|&role| audit.intent.allows(role) == Some(true));
        for (cell, roles) in [
            (&mut row.search, &[Role::Search][..]),
            (&mut row.ai_answers, &[Role::AiSearch, Role::UserFetch]),
            (&mut row.training, &[Role::Training]),
        ] {
            // A firewall stands in the way of a wish to allow. It may refuse only impostors, so it meets no wish to block.
            if is_refused
                && row.crawl.answer == Answer::Yes
                && cell.answer == Answer::Yes
                && allows(roles)
            {
                *cell = Cell { answer: Answer::Asked, by: None };
            }
        }
    }
    let mut wishes = wishes(&audit.intent, &rows);
    if !evidence.entry.is_served() {
        let caveat = Text::new(
            "This goes by robots.txt alone. The page was not read, so its tags or the server may say otherwise.",
            "هذا بحسب robots.txt وحده. لم تُقرأ الصفحة، فقد تخالفه وسومها أو يخالفه الخادم.",
        );
        wishes.iter_mut().for_each(|wish| wish.points.push(caveat.clone().into()));
        return wishes;
    }
    for wish in wishes.iter_mut().filter(|wish| wish.allow) {
        wish.points.extend(untried(wish.purpose, &rows, evidence).map(Into::into));
    }
    wishes
}

/// The crawlers for which a wish to allow is met by the file and the page, while the server was not tried in their name.
fn untried(role: Role, rows: &[Row], evidence: &Evidence) -> Option<Text> {
    let is_untried = |row: &&Row| {
        let crawler = registry().get(&row.token);
        crawler.is_some_and(|it| it.crawls == Some(true) && it.purposes.contains(&role))
            && row.cell(Column::Use(role.purpose())).answer == Answer::Yes
            && !evidence
                .probes
                .iter()
                .any(|it| it.token == row.token && it.url == evidence.entry.url)
    };
    let tokens: Vec<&str> = rows.iter().filter(is_untried).map(|row| row.token.as_str()).collect();
    (!tokens.is_empty()).then(|| {
        text!(
            "The server was not tried with the names {tokens}, and may refuse them.",
            "لم يُجرَّب الخادم بالأسماء {tokens}، وقد يرفضها.",
            tokens = joined(&tokens)
        )
    })
}
