//! What an owner asks first: how much was AI, from which operators, and who broke the rules.

use std::cmp::Reverse;

use adab_bots::{Role, registry};
use adab_i18n::{Text, listed, text};
use adab_report::{Tone, percent, thousands};

use crate::{CrawlerReport, Report};

/// The answers. Impostors count in none but their own.
pub fn answers(report: &Report) -> Vec<(Text, Tone)> {
    if report.requests == 0 {
        return Vec::new();
    }
    if report.files.iter().all(|file| file.with_user_agent == 0) {
        let unknown = Text::new(
            "The log has no User-Agents, so it cannot tell which requests were crawlers'.",
            "ليس في السجل ترويسة User-Agent، فلا يُعرف منه أي الطلبات جاء من الزواحف.",
        );
        return vec![(unknown, Tone::Warning)];
    }
    let mut answers = vec![(ai(report), Tone::Plain)];
    answers.extend(search_engines(report).map(|text| (text, Tone::Plain)));
    answers.extend(rule_breakers(report));
    answers.extend(impostors(report).map(|text| (text, Tone::Warning)));
    if report.unreadable > 0 {
        let count = thousands(report.unreadable);
        let left_out = text!(
            "Lines that could not be read, and are in none of these figures: {count}.",
            "الأسطر التي تعذّرت قراءتها فلم تدخل في هذه الأرقام: {count}."
        );
        answers.push((left_out, Tone::Warning));
    }
    answers
}

/// Names with their counts, the largest first, or `None` where all are zero.
fn ranked<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> Option<Text> {
    let mut counts: Vec<_> = counts.filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let names: Vec<Text> = counts
        .iter()
        .map(|(name, count)| Text::verbatim(format!("{name} ({})", thousands(*count))))
        .collect();
    (!names.is_empty()).then(|| listed(&names))
}

fn ai(report: &Report) -> Text {
    let Some(operators) = ranked(report.ai.operators.iter().map(|it| (it.operator, it.requests)))
    else {
        return Text::new(
            "No request came from a known AI crawler. One that poses as a browser is not found.",
            "لم يصل أي طلب من زاحف ذكاء اصطناعي معروف. ولا يُكشف الزاحف الذي يتخفّى في هيئة متصفح.",
        );
    };
    let [count, all, verified] =
        [report.ai.requests, report.requests, report.ai.verified].map(thousands);
    let share = percent(report.ai.requests, report.requests);
    text!(
        "AI crawlers made {count} of {all} requests ({share}): {operators}. Verified by their address: {verified}.",
        "طلبات زواحف الذكاء الاصطناعي: {count} من أصل {all} (`{share}`)، ومشغّلوها: {operators}. ما ثبتت هويته منها بعنوانه: {verified}.",
        operators
    )
}

fn search_engines(report: &Report) -> Option<Text> {
    let also_feeds_ai = |crawler: &&CrawlerReport| {
        let purposes = registry().get(crawler.token).map_or(&[][..], |it| &it.purposes);
        !crawler.ai && purposes.contains(&Role::AiSearch)
    };
    let engines = report.crawlers.iter().filter(also_feeds_ai);
    Some(text!(
        "Counted apart are search engines that also feed AI: {engines}.",
        "وتُحسب على حدة محركات البحث التي تغذّي الذكاء الاصطناعي أيضًا: {engines}.",
        engines = ranked(engines.map(|it| (it.token, it.identity.not_spoofed())))?
    ))
}

fn rule_breakers(report: &Report) -> Option<(Text, Tone)> {
    if report.crawlers.is_empty() {
        return None;
    }
    let records = || report.crawlers.iter().filter_map(|it| Some((it.token, it.robots.as_ref()?)));
    let answer = match ranked(records().map(|(token, it)| (token, it.violations.not_spoofed()))) {
        Some(crawlers) => (
            text!(
                "Broke robots.txt: {crawlers}.",
                "الزواحف التي خالفت robots.txt وعدد مخالفاتها: {crawlers}.",
                crawlers
            ),
            Tone::Bad,
        ),
        None if records().any(|(_, it)| it.checked > 0) => (
            Text::new(
                "No known crawler asked for a path that robots.txt closes to it.",
                "لم يطلب أي زاحف معروف مسارًا يمنعه منه robots.txt.",
            ),
            Tone::Good,
        ),
        None => (
            Text::new(
                "Who broke robots.txt was not checked. Give the file that was in force with --robots FILE.",
                "لم تُفحص مخالفات robots.txt. مرّر الملف الذي كان ساريًا بالخيار `--robots FILE`.",
            ),
            Tone::Warning,
        ),
    };
    Some(answer)
}

fn impostors(report: &Report) -> Option<Text> {
    Some(text!(
        "Impostors, who count against no crawler, used these names: {names}.",
        "استعمل منتحلون هذه الأسماء، ولا تُحسب طلباتهم على أصحابها: {names}.",
        names = ranked(report.crawlers.iter().map(|it| (it.token, it.identity.spoofed)))?
    ))
}
