//! The survey's report.

use std::cmp::Reverse;

use adab_i18n::{Language, Text, joined, listed, text};
use adab_lint::Column;
use adab_policy::Rule;
use adab_report::{Cell, Chart, Page, Table, Tone, percent, thousands};
use adab_signals::{Purpose, SignalKind};
use jiff::Timestamp;

use super::census::Census;
use super::row::{HostRow, MOVED, Preference, RobotsState, is_only_in_robots, is_tdmrep};

const MOST_SHOWN: usize = 100;

/// The hosts that say most, in bounded memory, and the days that all rows span.
#[derive(Default)]
pub(super) struct Showcase {
    rows: Vec<HostRow>,
    outspoken: u64,
    span: Option<(Timestamp, Timestamp)>,
}

impl Showcase {
    pub(super) fn offer(&mut self, row: HostRow) {
        let (first, last) = self.span.unwrap_or((row.time, row.time));
        self.span = Some((first.min(row.time), last.max(row.time)));
        if weight(&row) > 0 {
            self.outspoken += 1;
            self.rows.push(row);
        }
        if self.rows.len() > 2 * MOST_SHOWN {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.rows.sort_by_cached_key(|row| (Reverse(weight(row)), row.origin.clone()));
        self.rows.truncate(MOST_SHOWN);
    }
}

fn weight(row: &HostRow) -> usize {
    row.blocked_by_name().len() + row.marks.len()
}

impl Census {
    /// Says that the figures are of a part of the list.
    pub fn unfinished(&self, listed: u64) -> Text {
        let [done, listed] = [self.hosts, listed].map(thousands);
        text!(
            "This survey is unfinished. Hosts with a row: {done}; hosts in the list: {listed}. The same command, without --refresh, goes on from here.",
            "لم يكتمل هذا المسح. المضيفات المسجَّلة: {done}، والمضيفات في القائمة: {listed}. يتابع الأمر نفسه، من غير `--refresh`، من حيث توقف."
        )
    }

    /// Each crawler, with the hosts that block it.
    pub fn crawler_table(&self, language: Language) -> Table {
        let mut table = Table::new(language.pick(
            ["Crawler", "Operator", "Blocked", "Share", "By name", "Partly", "Open"],
            ["الزاحف", "المشغّل", "ممنوع", "النسبة", "بالاسم", "جزئيًا", "مسموح"],
        ));
        for it in &self.crawlers {
            let share = Cell::from(percent(it.all_blocked(), self.answered)).numeric();
            let start = [it.token.into(), it.operator.into(), it.all_blocked().into(), share];
            table.row(
                start.into_iter().chain([it.blocked_by_name, it.partly, it.open].map(Cell::from)),
            );
        }
        table
    }

    /// Each signal that some host sets. A host whose home page was not read may set it too, and counts in no share.
    pub fn signal_table(&self, language: Language) -> Table {
        let mut table = Table::new(language.pick(
            ["Signal", "Hosts", "Unknown", "Share"],
            ["الإشارة", "المضيفات", "غير معروف", "النسبة"],
        ));
        for kind in SignalKind::all() {
            let Some(&count) = self.signals.get(kind.key) else { continue };
            let where_read = self.signals_where_read.get(kind.key).copied().unwrap_or(0);
            let known = self.homes_read - if is_tdmrep(&kind) { self.tdmrep_unknown } else { 0 };
            let (unknown, share) = match is_only_in_robots(&kind) {
                true => (0, percent(count, self.answered)),
                false => (self.answered - known - (count - where_read), percent(where_read, known)),
            };
            table.row([
                title(&kind).get(language).into(),
                count.into(),
                unknown.into(),
                Cell::from(share).numeric(),
            ]);
        }
        table
    }

    /// What the table of signals leaves out.
    pub fn signal_notes(&self) -> Vec<Text> {
        let mut notes = Vec::new();
        let [unread, partly] =
            [self.answered - self.homes_read, self.partly_reserved].map(thousands);
        if self.answered > self.homes_read {
            notes.push(text!(
                "Home pages that were not read, whose tags and headers are unknown: {unread}. The share of a signal that a page can carry is of those that were read.",
                "الصفحات الرئيسية التي لم تُقرأ فبقيت وسومها وترويساتها مجهولة: {unread}. ونسبة كل إشارة قد تحملها الصفحة محسوبة من الصفحات المقروءة وحدها."
            ));
        }
        if self.partly_reserved > 0 {
            notes.push(text!(
                "Hosts whose tdmrep.json reserves only a part of the site: {partly}.",
                "المضيفات التي يحفظ ملف tdmrep.json فيها حقوق جزء من الموقع فقط: {partly}."
            ));
        }
        notes
    }

    /// Why hosts could not be asked.
    pub fn not_asked_table(&self, language: Language) -> Table {
        let mut table = Table::new(
            language.pick(["Could not be asked", "Hosts"], ["سبب تعذّر السؤال", "المضيفات"]),
        );
        for (reason, &count) in &self.not_asked {
            let words = match (reason.parse::<Rule>(), reason.strip_prefix("status ")) {
                (Ok(rule), _) => Text::new(rule.meaning(), rule.definition().arabic),
                (_, Some(status)) => {
                    text!("robots.txt: status {status}", "أُجيب طلب robots.txt بالرمز {status}")
                }
                _ if reason == MOVED => Text::new(MOVED, "يحوّل إلى موقع آخر"),
                _ if reason == "no answer" => {
                    Text::new("robots.txt: no answer", "لا ردّ على طلب robots.txt")
                }
                _ => Text::verbatim(reason),
            };
            table.row([Cell::from(words.get(language)), count.into()]);
        }
        table
    }
}

pub(super) fn report(
    census: &Census,
    mut showcase: Showcase,
    unfinished: Option<Text>,
    language: Language,
) -> Page {
    let say = |en, ar| language.pick(en, ar);
    let mut page = Page::in_language(
        language,
        match unfinished {
            None => say("Who blocks which crawlers", "من يمنع أي الزواحف"),
            Some(_) => {
                say("Who blocks which crawlers (unfinished)", "من يمنع أي الزواحف (لم يكتمل)")
            }
        },
    );
    if let Some((first, last)) = showcase.span {
        let [first, last] = [first, last].map(|time| time.strftime("%F").to_string());
        let days = if first == last {
            Text::verbatim(first)
        } else {
            text!("{first} to {last}", "من `{first}` إلى `{last}`")
        };
        let hosts = thousands(census.hosts);
        page.subtitle(
            text!(
                "A survey of {hosts} hosts, {days}",
                "عدد المضيفات في المسح {hosts}، وتاريخه {days}",
                days
            )
            .get(language),
        );
    }
    let with_file = census.robots.get(&RobotsState::Found).copied().unwrap_or(0);
    page.figure(say("Hosts that answered", "مضيفات أجابت"), thousands(census.answered))
        .figure(say("Could not be asked", "تعذّر سؤالها"), thousands(census.hosts - census.answered))
        .figure(
            say("Have a robots.txt", "لديها ملف robots.txt"),
            percent(with_file, census.answered),
        )
        .figure(say("Home pages read", "صفحات رئيسية قُرئت"), thousands(census.homes_read));
    if let Some(unfinished) = unfinished {
        page.notice(unfinished.get(language), Tone::Warning);
    }
    add_crawlers(&mut page, census, language);
    add_signals(&mut page, census, language);
    if !census.not_asked.is_empty() {
        page.section(say("Hosts that could not be asked", "المضيفات التي تعذّر سؤالها"))
            .paragraph(say(
                "They count in no share: a host that refuses this crawler may well refuse others.",
                "لا تدخل في أي نسبة، فالمضيف الذي يرفض هذا الزاحف قد يرفض غيره.",
            ))
            .table(census.not_asked_table(language));
    }
    showcase.trim();
    if !showcase.rows.is_empty() {
        add_hosts(&mut page, &showcase, language);
    }
    page
}

fn add_crawlers(page: &mut Page, census: &Census, language: Language) {
    let bars = census.crawlers.iter().map(|it| (it.token, [it.blocked_by_name, it.blocked]));
    let answered = thousands(census.answered);
    let title = text!(
        "Hosts that block each crawler, of {answered}",
        "المضيفات التي تمنع كل زاحف، من أصل {answered}"
    );
    let series = language
        .pick(["by name", "through * or a fallback"], ["بالاسم", "بمجموعة `*` أو بمجموعة بديلة"]);
    page.section(language.pick("Crawlers", "الزواحف"))
        .paragraph(language.pick(
            "A crawler is blocked where robots.txt closes the whole site to it, but for any exceptions. Shares are of the hosts that answered.",
            "يُعدّ الزاحف ممنوعًا إذا أغلق robots.txt الموقع كله أمامه، عدا ما يستثنيه. والنسب محسوبة من المضيفات التي أجابت.",
        ))
        .chart(Chart::stacked(title.get(language), series, bars))
        .table(census.crawler_table(language));
}

fn add_signals(page: &mut Page, census: &Census, language: Language) {
    let preferences = [Preference::Refused, Preference::Conflicting, Preference::Allowed];
    let stated = |about: Purpose| {
        let counts = preferences.map(|it| census.uses.get(&about).and_then(|all| all.get(&it)));
        (
            Column::Use(about).title().get(language).to_owned(),
            counts.map(|count| count.copied().unwrap_or(0)),
        )
    };
    let series = language.pick(["refused", "conflicting", "allowed"], ["مرفوض", "متعارض", "مسموح"]);
    let title = language
        .pick("What those signals say of the home page", "ما تقوله تلك الإشارات عن الصفحة الرئيسية");
    let uses = Chart::stacked(title, series, Purpose::FOR_OWNERS.map(stated));
    page.section(language.pick("Signals", "الإشارات")).paragraph(language.pick(
        "From the * group of robots.txt, tdmrep.json and, where it could be read, the home page. Other pages may carry more.",
        "مصدرها مجموعة `*` في robots.txt، والملف tdmrep.json، والصفحة الرئيسية إن أمكنت قراءتها. وقد تحمل صفحات أخرى إشارات غيرها.",
    ));
    for note in census.signal_notes() {
        page.paragraph(note.get(language));
    }
    if !census.signals.is_empty() {
        page.table(census.signal_table(language));
    }
    page.chart(uses.tones([Tone::Bad, Tone::Warning, Tone::Good]));
}

fn add_hosts(page: &mut Page, showcase: &Showcase, language: Language) {
    let mut table = Table::new(
        language.pick(["Host", "Blocks by name", "Signals"], ["المضيف", "يمنع بالاسم", "الإشارات"]),
    );
    let kinds = SignalKind::all();
    for row in &showcase.rows {
        let marks: Vec<Text> =
            kinds.iter().filter(|kind| row.marks.contains(kind.key)).map(title).collect();
        let host = Cell::host(&row.host).link(&format!("{}/robots.txt", row.origin));
        table.row([
            host,
            listed(&row.blocked_by_name()).get(language).into(),
            joined(&marks).get(language).into(),
        ]);
    }
    let (count, shown) = (thousands(showcase.outspoken), showcase.rows.len());
    let about = text!(
        "Hosts that block a crawler by name or set a signal: {count}. These {shown} do so most; survey.csv has every host.",
        "المضيفات التي تمنع زاحفًا باسمه أو تضع إشارة: {count}. وهذه أكثرها فعلًا لذلك، وعددها {shown}؛ وفي الملف `survey.csv` المضيفات كلها."
    );
    page.section(language.pick("Hosts", "المضيفات")).paragraph(about.get(language)).table(table);
}

/// Most kinds go by what sites write, which is the same in every language.
fn title(kind: &SignalKind) -> Text {
    match kind.key {
        "paywall" => Text::new(kind.title, "وسم المحتوى المدفوع"),
        _ => Text::verbatim(kind.title),
    }
}
