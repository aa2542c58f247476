//! A status as tables, and as a page with charts.

use adab_folder::{Outcome, Queue};
use adab_i18n::{Language, Text, joined, text};
use adab_policy::{Decision, Rule};
use adab_report::{
    Cell, Chart, Page, Table, Tone, byte_size, percent, readable_host, readable_url, thousands,
};
use jiff::Timestamp;

use super::{Activity, HostStatus, Loss, Status};

/// With the colour and the Arabic name of each.
const DECISIONS: [(Decision, Tone, &str); 4] = [
    (Decision::Fetch, Tone::Good, "محفوظ"),
    (Decision::IndexOnly, Tone::Warning, "فهرسة فقط"),
    (Decision::Skip, Tone::Muted, "متروك"),
    (Decision::Stopped, Tone::Bad, "موقوف"),
];
const CHARTED_HOSTS: usize = 15;

/// The log holds it in English. A bare status, which is the commonest, is translated.
fn evidence(logged: &str) -> Text {
    let status = logged.strip_prefix("status ").and_then(|status| status.parse().ok());
    status.map_or_else(|| Text::verbatim(logged), |status| Loss::Status(status).label())
}

fn minute(time: Timestamp) -> Text {
    Text::verbatim(time.strftime("%Y-%m-%d %H:%M UTC"))
}

fn decision_names(language: Language) -> [String; 4] {
    DECISIONS.map(|(decision, _, arabic)| language.pick(decision.to_string(), arabic.into()))
}

fn meaning(rule: Rule) -> Text {
    Text::new(rule.meaning(), rule.definition().arabic)
}

impl Status {
    /// Who crawled and when, in a sentence.
    pub fn headline(&self) -> Text {
        let workers = match self.workers.len() {
            0 | 1 => Text::default(),
            count => text!(", {count} workers", "، وعدد العمّال {count}"),
        };
        let last = match self.last_line_at {
            Some(time) => text!("last line {time}", "وآخر سطر في {time}", time = minute(time)),
            None => Text::new("nothing logged yet", "ولم يُسجَّل شيء بعد"),
        };
        let Self { user_agent, run, .. } = self;
        text!(
            "{user_agent}, for {purpose}. Run {run}{workers}; started {start}, {last}.",
            "`{user_agent}`، لغرض {purpose}. الجولة {run}{workers}؛ بدأ الزحف في {start}، {last}.",
            purpose =
                Text { en: self.purpose.to_string().into(), ar: self.purpose.arabic().into() },
            start = minute(self.started_at),
            workers,
            last
        )
    }

    /// The queue and the time left, in a sentence.
    pub fn what_is_left(queue: &Queue) -> Text {
        if queue.finished {
            return Text::new(
                "Finished: nothing is queued.",
                "انتهى الزحف: لا شيء في قائمة الانتظار.",
            );
        }
        let count = thousands(queue.queued) + if queue.is_lower_bound { "+" } else { "" };
        let time = match queue.seconds_left {
            seconds @ ..120 => text!("{seconds} s", "{seconds} ث"),
            seconds @ ..7200 => {
                text!("{minutes} min", "{minutes} د", minutes = seconds.div_ceil(60))
            }
            seconds @ ..172_800 => text!("{hours} h", "{hours} س", hours = seconds.div_ceil(3600)),
            seconds => text!("{days} days", "{days} ي", days = thousands(seconds.div_ceil(86_400))),
        };
        text!(
            "Queued: {count}, time left: about {time}.",
            "في قائمة الانتظار: {count}، والوقت المتبقي نحو {time}.",
            time
        )
    }

    /// How many pages and files stand at this decision.
    pub fn count(&self, decision: Decision) -> u64 {
        self.tally.decisions.get(&decision).map_or(0, |rules| rules.values().sum())
    }

    /// How many hosts the operator should look at.
    pub fn hosts_needing_action(&self) -> u64 {
        self.troubled_hosts + self.hosts_with_shortfall
    }

    fn rules(&self) -> impl Iterator<Item = (Decision, Rule, u64)> {
        let decisions = self.tally.decisions.iter();
        decisions.flat_map(|(&decision, rules)| {
            rules.iter().map(move |(&rule, &count)| (decision, rule, count))
        })
    }

    /// The URLs by standing decision and rule.
    pub fn rule_table(&self, language: Language) -> Table {
        let total = self.rules().map(|(.., count)| count).sum();
        let mut table = Table::new(language.pick(
            ["Decision", "Rule", "URLs", "Share", "Meaning"],
            ["القرار", "القاعدة", "الروابط", "النسبة", "المعنى"],
        ));
        let names = decision_names(language);
        for (decision, rule, count) in self.rules() {
            table.row([
                Cell::from(&names[decision as usize]).tone(DECISIONS[decision as usize].1),
                Cell::from(rule.to_string()).code(),
                count.into(),
                Cell::from(percent(count, total)).numeric(),
                meaning(rule).get(language).into(),
            ]);
        }
        table
    }

    /// The URLs that led to no decision about content, in a sentence, if there are any.
    pub fn other_urls(&self) -> Option<Text> {
        let kinds = [
            (Outcome::Redirect, Text::new("redirected", "ما حُوّل")),
            (Outcome::HttpError, Text::new("answered with an error", "ما أُجيب بخطأ")),
            (Outcome::Failed, Text::new("gave no whole answer", "ما لم يكتمل ردّه")),
            (Outcome::Retry, Text::new("will be tried again", "ما سيُعاد طلبه")),
        ];
        let part = |(outcome, words): (Outcome, Text)| {
            let count = self.tally.count(outcome);
            (count > 0).then(|| {
                text!("{count} {words}", "{words} ({count})", count = thousands(count), words)
            })
        };
        let parts: Vec<Text> = kinds.into_iter().filter_map(part).collect();
        (!parts.is_empty())
            .then(|| text!("Other URLs: {parts}.", "روابط أخرى: {parts}.", parts = joined(&parts)))
    }

    /// The busiest hosts, up to `most`.
    pub fn host_table(&self, most: usize, language: Language) -> Table {
        let first = language.pick(
            ["Host", "Trouble", "Requests", "Received"],
            ["المضيف", "المشكلة", "الطلبات", "الحجم"],
        );
        let names = decision_names(language);
        let last = language.pick("Shortest gap", "أقصر فاصل");
        let mut table =
            Table::new(first.into_iter().chain(names.iter().map(String::as_str)).chain([last]));
        for host in self.busiest_hosts.iter().take(most) {
            let gap = host
                .shortest_gap
                .map_or("-".to_owned(), |gap| format!("{gap:.2} {}", language.pick("s", "ث")));
            let trouble =
                host.trouble.map(Loss::Rule).or(host.loss).map(Loss::label).unwrap_or_default();
            let start = [
                Cell::host(&host.host),
                Cell::from(trouble.get(language)).tone(Tone::Bad),
                host.requests.into(),
                Cell::from(byte_size(host.bytes)).numeric(),
            ];
            table.row(
                start
                    .into_iter()
                    .chain(decision_counts(host).map(Cell::from))
                    .chain([Cell::from(gap).numeric()]),
            );
        }
        table
    }

    /// Each host that needs action: its name, its status or rule, what happened, and what to do.
    pub fn actions(&self) -> impl Iterator<Item = (&str, [Text; 3])> {
        let troubles = self.troubles.iter().map(|trouble| {
            let what = text!(
                "{state}, at {url}: {evidence}",
                "{state}، عند {url}: {evidence}",
                state = trouble
                    .rule
                    .map_or(Text::new("it has stopped answering", "توقف عن الردّ"), meaning),
                url = Text::verbatim(readable_url(&trouble.url)),
                evidence = evidence(&trouble.evidence)
            );
            (
                &*trouble.host,
                [trouble.rule.map_or(Loss::NoAnswer, Loss::Rule).label(), what, trouble.remedy()],
            )
        });
        let shortfalls = self.shortfalls.iter().map(|shortfall| {
            let [lost, urls] = [shortfall.lost_to_cause, shortfall.urls].map(thousands);
            let cause = match shortfall.cause {
                Loss::Rule(rule) => meaning(rule),
                other => other.label(),
            };
            let what = text!(
                "{lost} of {urls} URLs: {cause}",
                "{lost} من أصل {urls} من الروابط: {cause}",
                cause
            );
            (&*shortfall.host, [shortfall.cause.label(), what, shortfall.cause.advice()])
        });
        troubles.chain(shortfalls)
    }

    /// One HTML file that needs nothing else.
    pub fn to_page(&self, language: Language) -> Page {
        let say = |en, ar| language.pick(en, ar);
        let mut page = Page::in_language(language, say("Crawl status", "حالة الزحف"));
        page.subtitle(self.headline().get(language));
        if let Some(queue) = &self.queue {
            page.paragraph(Self::what_is_left(queue).get(language));
        }
        for ((decision, tone, arabic), english) in
            DECISIONS.into_iter().zip(["Kept", "Index only", "Skipped", "Stopped"])
        {
            let count = self.count(decision);
            page.toned_figure(
                say(english, arabic),
                thousands(count),
                if count > 0 { tone } else { Tone::Muted },
            );
        }
        let needy = self.hosts_needing_action();
        page.figure(say("Hosts", "المضيفات"), thousands(self.hosts))
            .toned_figure(
                say("Need action", "تحتاج إلى إجراء"),
                thousands(needy),
                if needy > 0 { Tone::Bad } else { Tone::Muted },
            )
            .figure(say("Requests", "الطلبات"), thousands(self.tally.requests))
            .figure(say("Received", "الحجم المستلم"), byte_size(self.tally.bytes));
        if needy > 0 {
            self.add_actions(&mut page, language);
        }
        if self.lines > 0 {
            self.add_decisions(&mut page, language);
            self.add_hosts(&mut page, language);
            self.add_pace(&mut page, language);
        }
        page
    }

    fn add_actions(&self, page: &mut Page, language: Language) {
        let mut table = Table::new(language.pick(
            ["Host", "Trouble", "What happened", "What to do"],
            ["المضيف", "المشكلة", "ما حدث", "ما العمل"],
        ));
        for (host, [label, what, advice]) in self.actions() {
            let [label, what, advice] =
                [label, what, advice].map(|it| Cell::from(it.get(language)));
            table.row([Cell::host(host), label.tone(Tone::Bad), what, advice]);
        }
        page.section(language.pick("Hosts that need action", "مضيفات تحتاج إلى إجراء"))
            .table(table);
        add_rest(
            page,
            self.hosts_needing_action(),
            self.troubles.len() + self.shortfalls.len(),
            language,
        );
    }

    fn add_decisions(&self, page: &mut Page, language: Language) {
        let bars = self.rules().map(|(decision, rule, count)| {
            (rule.to_string(), DECISIONS.map(|(it, ..)| if it == decision { count } else { 0 }))
        });
        page.section(language.pick("Decisions", "القرارات")).paragraph(language.pick(
            "Each page and file counts once, by its latest decision.",
            "تُحسب كل صفحة وكل ملف مرة واحدة، بحسب آخر قرار.",
        ));
        page.chart(by_decision(
            language.pick("URLs by rule", "الروابط حسب القاعدة"),
            bars,
            language,
        ));
        page.table(self.rule_table(language));
        if let Some(others) = self.other_urls() {
            page.paragraph(others.get(language));
        }
    }

    fn add_hosts(&self, page: &mut Page, language: Language) {
        let bars = self.busiest_hosts.iter().take(CHARTED_HOSTS);
        let bars =
            bars.map(|host| (format!("`{}`", readable_host(&host.host)), decision_counts(host)));
        let title = language.pick("URLs of the busiest hosts", "روابط أكثر المضيفات طلبات");
        page.section(language.pick("Hosts", "المضيفات")).chart(by_decision(title, bars, language));
        page.table(self.host_table(usize::MAX, language));
        add_rest(page, self.hosts, self.busiest_hosts.len(), language);
    }

    fn add_pace(&self, page: &mut Page, language: Language) {
        let say = |en, ar| language.pick(en, ar);
        let (length, unit, format) = match self.activity.period_seconds {
            seconds @ ..60 => (seconds, say("s", "ث"), "%H:%M:%S"),
            seconds @ ..3600 => (seconds / 60, say("min", "د"), "%m-%d %H:%M"),
            seconds => (seconds / 3600, say("h", "س"), "%Y-%m-%d %H:%M"),
        };
        let periods = self.activity.all_periods().map(|(start, counts)| {
            (Timestamp::from_second(start).unwrap_or_default().strftime(format).to_string(), counts)
        });
        let title = text!(
            "Requests per {length} {unit} (UTC)",
            "الطلبات في كل {length} {unit} (بالتوقيت العالمي)"
        );
        let series =
            language.pick(Activity::SERIES, ["أُجيب", "غير موجود", "طُلب الانتظار", "رُفض أو أخفق"]);
        let requests = Chart::over_time(title.get(language), series, periods);
        let classes = Self::GAP_BOUNDS.iter().enumerate().map(|(class, from)| {
            let label = match Self::GAP_BOUNDS.get(class + 1) {
                Some(to) => text!("{from} to {to} s", "من {from} إلى {to} ث"),
                None => text!("{from} s or more", "{from} ث فأكثر"),
            };
            (label.get(language).to_owned(), self.gaps[class])
        });
        let answered: u64 = self.statuses.values().sum();
        let mut statuses: Vec<_> =
            self.statuses.iter().map(|(status, &count)| (status.to_string(), count)).collect();
        if self.tally.requests > answered {
            statuses.push((say("none", "لا ردّ").into(), self.tally.requests - answered));
        }
        page.section(say("Pace", "الوتيرة"))
            .chart(requests.tones([Tone::Plain, Tone::Muted, Tone::Warning, Tone::Bad]))
            .chart(Chart::bars(
                say(
                    "Gaps from a host's answer to its next request",
                    "الفواصل بين ردّ المضيف والطلب التالي إليه",
                ),
                classes,
            ))
            .chart(Chart::bars(say("Answers by status", "الردود حسب رمز الحالة"), statuses));
    }
}

fn decision_counts(host: &HostStatus) -> [u64; 4] {
    DECISIONS.map(|(decision, ..)| host.decisions.get(&decision).copied().unwrap_or(0))
}

fn by_decision(
    title: &str,
    bars: impl Iterator<Item = (String, [u64; 4])>,
    language: Language,
) -> Chart {
    Chart::stacked(title, decision_names(language), bars).tones(DECISIONS.map(|(_, tone, _)| tone))
}

fn add_rest(page: &mut Page, all: u64, shown: usize, language: Language) {
    if let Some(rest @ 1..) = all.checked_sub(shown as u64) {
        let note = text!(
            "Hosts not shown: {rest}.",
            "المضيفات التي لم تُعرض: {rest}.",
            rest = thousands(rest)
        );
        page.notice(note.get(language), Tone::Muted);
    }
}
