//! Either the load stays, or a crawler that obeys is starved.

use adab_bots::registry;
use adab_i18n::{Text, listed, text};
use adab_robots::{Agent, Field, parse_delay};

use super::Lint;
use crate::Check;
use crate::visible::quoted;

const CHECK: Check = Check::CrawlDelayIneffective;
const LONGEST_USEFUL_SECONDS: f64 = 30.0;

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    for line in reading
        .lines
        .iter()
        .take_while(|line| line.field != Field::UserAgent)
        .filter(|it| it.field == Field::CrawlDelay)
    {
        lint.report_value(
            CHECK,
            Some(line),
            Text::new(
                "this delay applies to nobody: no User-agent line comes before it",
                "لا تسري هذه المهلة على أحد، إذ لا يسبقها سطر `User-agent`",
            ),
        );
    }
    for group in 0..reading.groups.len() {
        let mut deaf = None;
        for line in reading.lines_of(group).iter().filter(|line| line.field == Field::CrawlDelay) {
            let value = lint.value(line);
            let plain = value.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
            let deaf = deaf.get_or_insert_with(|| ignoring(lint, group));
            let delay = if plain { parse_delay(&String::from_utf8_lossy(value)) } else { None };
            let message = match delay.map(|it| it.as_secs_f64()) {
                None => text!(
                    "{value} is not a plain number of seconds, so most crawlers ignore it",
                    "القيمة {value} ليست عددًا مجردًا من الثواني، فتتجاهلها أكثر الزواحف",
                    value = quoted(value)
                ),
                Some(_) if !deaf.is_empty() => {
                    text!(
                        "Crawl-delay is ignored by {tokens}",
                        "لا أثر للمهلة `Crawl-delay` لدى {tokens}",
                        tokens = listed(deaf)
                    )
                }
                Some(seconds) if seconds > LONGEST_USEFUL_SECONDS => {
                    text!(
                        "this delay lets a crawler that obeys it fetch at most {pages} pages a day",
                        "بهذه المهلة لا يزيد عدد الصفحات التي يجلبها الزاحف الملتزم في اليوم على {pages}",
                        pages = (86_400.0 / seconds).ceil() as u64
                    )
                }
                Some(_) => continue,
            };
            lint.report_value(CHECK, Some(line), message);
        }
    }
}

fn ignoring(lint: &Lint<'_>, group: usize) -> Vec<&'static str> {
    let known = lint.reading.agents_of(group).filter_map(|(_, agent)| match agent {
        Agent::Token(token) => registry().get(token),
        _ => None,
    });
    let mut tokens: Vec<&str> = known
        .filter(|it| it.obeys_crawl_delay == Some(false))
        .map(|it| it.token.as_str())
        .collect();
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}
