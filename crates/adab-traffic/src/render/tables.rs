//! The tables of a report.

use adab_bots::{Identity, Kind, Obedience};
use adab_i18n::{Language, Text, text};
use adab_report::{Cell, Table, Tone, byte_size, percent, thousands};

use super::first_of;
use crate::{ByIdentity, Compliance, CrawlerReport, Report};

const MOST_ROWS: usize = 10;

pub struct Section {
    pub heading: String,
    /// An explanation, for the page.
    pub about: &'static str,
    pub table: Table,
}

/// The sections that have anything to show.
pub fn all(report: &Report, language: Language) -> impl Iterator<Item = Section> {
    let sections =
        [crawlers, broken_rules, violations, too_fast, impostors, unlisted, files, unreadable];
    sections
        .into_iter()
        .map(move |section| section(report, language))
        .filter(|section| !section.table.is_empty())
}

pub fn identity_name(identity: Identity, language: Language) -> &'static str {
    let arabic = match identity {
        Identity::Verified => "ثبتت هويته",
        Identity::Spoofed => "منتحل",
        Identity::Unknown => "غير معروف",
    };
    language.pick(identity.as_str(), arabic)
}

fn kind_name(kind: Kind, language: Language) -> &'static str {
    let arabic = match kind {
        Kind::Search => "بحث",
        Kind::AiSearch => "بحث بالذكاء الاصطناعي",
        Kind::Training => "تدريب",
        Kind::UserFetch => "جلب بطلب مستخدم",
        Kind::ControlToken => "اسم تحكّم",
        Kind::Ads => "إعلانات",
        Kind::Preview => "معاينة روابط",
        Kind::Seo => "أدوات تسويق",
        Kind::Archive => "أرشفة",
        Kind::Other => "غير ذلك",
    };
    language.pick(kind.as_str(), arabic)
}

fn crawlers(report: &Report, language: Language) -> Section {
    let mut headings = language.pick(
        vec![
            "Crawler", "Kind", "Requests", "Bytes", "Mean/min", "Peak/min", "Verified", "Spoofed",
            "Refused",
        ],
        vec![
            "الزاحف",
            "النوع",
            "الطلبات",
            "الحجم",
            "المتوسط بالدقيقة",
            "الذروة بالدقيقة",
            "ثبتت هويته",
            "منتحل",
            "مرفوض",
        ],
    );
    if report.has_robots() {
        headings.push(language.pick("Broke robots.txt", "خالف robots.txt"));
    }
    let mut table = Table::new(headings);
    for crawler in &report.crawlers {
        let ByIdentity { verified, spoofed, unknown } = crawler.identity;
        let settled = |cell: Cell| match unknown < crawler.requests {
            true => cell.numeric(),
            false => Cell::from(language.pick("?", "؟")).numeric().tone(Tone::Muted),
        };
        let cells = [
            crawler.token.into(),
            Cell::from(kind_name(crawler.kind, language)).tone(Tone::Muted),
            crawler.requests.into(),
            Cell::from(byte_size(crawler.bytes)).numeric(),
            Cell::from(format!("{:.1}", crawler.pace.mean_per_minute)).numeric(),
            u64::from(crawler.pace.peak_per_minute).into(),
            settled(percent(verified, crawler.requests).into()),
            settled(Cell::from(spoofed).tone(if spoofed > 0 { Tone::Bad } else { Tone::Muted })),
            with_spoofed(crawler.refusals, Tone::Warning, language),
        ];
        let violations =
            crawler.robots.as_ref().map(|it| with_spoofed(it.violations, Tone::Bad, language));
        table.row(cells.into_iter().chain(violations));
    }
    let about = language.pick(
        "Pace counts the minutes with any request, and leaves impostors out. Refused means an answer of 401, 402, \
         403, 429, 444 or 451. A question mark means that no request could be checked.",
        "تُحسب الوتيرة على الدقائق التي فيها طلبات، من غير طلبات المنتحلين. والمرفوض ما أُجيب بالرمز 401 أو 402 أو \
         403 أو 429 أو 444 أو 451. وعلامة الاستفهام تعني تعذّر التحقق من الطلبات كلها.",
    );
    Section {
        heading: language.pick("Known crawlers", "الزواحف المعروفة").into(), about, table
    }
}

/// A crawler is not blamed for what its impostors did.
fn with_spoofed(counts: ByIdentity, tone: Tone, language: Language) -> Cell {
    let [own, spoofed] = [counts.not_spoofed(), counts.spoofed].map(thousands);
    let cell = match counts.spoofed {
        0 => Cell::from(own),
        _ => Cell::from(
            text!("{own} + {spoofed} spoofed", "{own} + {spoofed} بانتحال").get(language),
        ),
    };
    cell.numeric().tone(if counts.not_spoofed() > 0 { tone } else { Tone::Muted })
}

fn checked(report: &Report) -> impl Iterator<Item = (&CrawlerReport, &Compliance)> {
    report.crawlers.iter().filter_map(|crawler| Some((crawler, crawler.robots.as_ref()?)))
}

fn broken_rules(report: &Report, language: Language) -> Section {
    let mut table = Table::new(language.pick(
        ["Crawler", "Requests", "Rule", "Where", ""],
        ["الزاحف", "الطلبات", "القاعدة", "موضعها", ""],
    ));
    let (mut shown, mut all) = (0, 0);
    for (crawler, compliance) in checked(report) {
        all += compliance.rules.len() as u64;
        for rule in compliance.rules.iter().take(MOST_ROWS) {
            shown += 1;
            let remark = match (rule.allowed_a_day_before, crawler.obeys_robots_txt) {
                (_, Some(Obedience::No)) => {
                    Text::new("known to ignore robots.txt", "معروف بتجاهل robots.txt")
                }
                (_, Some(Obedience::MayNot)) => {
                    Text::new("not always bound by robots.txt", "لا يلتزم دائمًا بملف robots.txt")
                }
                (0, _) => Text::default(),
                (cached, _) => text!(
                    "{cached} within a day of a change",
                    "منها {cached} خلال يوم من تغيير الملف",
                    cached = thousands(cached)
                ),
            };
            table.row([
                crawler.token.into(),
                with_spoofed(rule.violations, Tone::Plain, language),
                Cell::from(&rule.rule).code(),
                Cell::from(format!("{}:{}", rule.file, rule.line)).code(),
                Cell::from(remark.get(language)).tone(Tone::Muted),
            ]);
        }
    }
    let about = language.pick(
        "Each request is held against the version in force at its time. A crawler may keep a copy for a day.",
        "يُقارن كل طلب بالنسخة السارية في وقته. وللزاحف أن يحتفظ بنسخته يومًا واحدًا.",
    );
    let heading = language.pick("Most broken rules", "أكثر القواعد مخالفةً");
    Section { heading: first_of(heading, shown, all, language), about, table }
}

fn violations(report: &Report, language: Language) -> Section {
    let mut table = Table::new(language.pick(
        ["Crawler", "Time (UTC)", "Address", "Identity", "Status", "Path"],
        ["الزاحف", "الوقت (العالمي)", "العنوان", "الهوية", "رمز الحالة", "المسار"],
    ));
    let (mut shown, mut all) = (0, 0);
    for (crawler, compliance) in checked(report) {
        shown += compliance.examples.len();
        all += compliance.violations.total();
        for example in &compliance.examples {
            table.row([
                crawler.token.into(),
                example.time.strftime("%F %T").to_string().into(),
                example.address.map_or("-".into(), |address| address.to_string()).into(),
                identity_name(example.identity, language).into(),
                u64::from(example.status).into(),
                Cell::url(&example.path),
            ]);
        }
    }
    let heading = language.pick("First requests that broke robots.txt", "أوائل الطلبات المخالفة");
    Section { heading: first_of(heading, shown, all, language), about: "", table }
}

fn too_fast(report: &Report, language: Language) -> Section {
    let mut table = Table::new(language.pick(
        ["Crawler", "Minutes too fast", "Minutes active", "Obeys Crawl-delay"],
        ["الزاحف", "دقائق التجاوز", "دقائق النشاط", "التزامه بالمهلة"],
    ));
    for (crawler, compliance) in checked(report).filter(|(_, it)| it.minutes_over_crawl_delay > 0) {
        let stated =
            match adab_bots::registry().get(crawler.token).and_then(|it| it.obeys_crawl_delay) {
                Some(true) => language.pick("said to", "يُذكر أنه يلتزم"),
                Some(false) => language.pick("said not to", "يُذكر أنه لا يلتزم"),
                None => language.pick("unknown", "غير معروف"),
            };
        table.row([
            Cell::from(crawler.token),
            compliance.minutes_over_crawl_delay.into(),
            crawler.pace.active_minutes.into(),
            stated.into(),
        ]);
    }
    let heading = language.pick("Faster than Crawl-delay", "أسرع مما تسمح به مهلة Crawl-delay");
    Section { heading: heading.into(), about: "", table }
}

fn impostors(report: &Report, language: Language) -> Section {
    let claims = report
        .crawlers
        .iter()
        .flat_map(|it| it.impostors.iter().map(|impostor| (it.token, impostor)));
    let mut claims: Vec<_> = claims.collect();
    claims.sort_by_key(|(_, impostor)| std::cmp::Reverse(impostor.requests));
    let mut table = Table::new(
        language
            .pick(["Address", "Claimed to be", "Requests"], ["العنوان", "الاسم المنتحَل", "الطلبات"]),
    );
    for (token, impostor) in claims.into_iter().take(MOST_ROWS) {
        table.row([
            Cell::from(impostor.address.to_string()),
            token.into(),
            impostor.requests.into(),
        ]);
    }
    let heading = language.pick("Busiest impostors", "أنشط المنتحلين");
    let all = report.sum(|crawler| crawler.impostor_addresses as u64);
    Section { heading: first_of(heading, MOST_ROWS, all, language), about: "", table }
}

fn unlisted(report: &Report, language: Language) -> Section {
    let mut table =
        Table::new(language.pick(["Name", "Requests", "Bytes"], ["الاسم", "الطلبات", "الحجم"]));
    for program in report.unlisted.iter().take(MOST_ROWS) {
        table.row([
            (&program.name).into(),
            program.requests.into(),
            Cell::from(byte_size(program.bytes)).numeric(),
        ]);
    }
    let about = language.pick(
        "They show themselves to be programs, but are not in adab's registry.",
        "تعرّف نفسها بأنها برامج، وليست في دليل الزواحف لدى أدب.",
    );
    let heading = language.pick("Other programs", "برامج أخرى");
    Section {
        heading: first_of(heading, MOST_ROWS, report.unlisted.len() as u64, language),
        about,
        table,
    }
}

fn files(report: &Report, language: Language) -> Section {
    let mut table = Table::new(language.pick(
        ["File", "Format", "Requests", "Unreadable"],
        ["الملف", "الصيغة", "الطلبات", "أسطر لم تُقرأ"],
    ));
    for file in report.files.iter().take(MOST_ROWS) {
        let [name, formats] =
            [&file.name, &file.formats.join(", ")].map(|it| Cell::from(it).code());
        table.row([name, formats, file.requests.into(), file.unreadable.into()]);
    }
    let heading = language.pick("Files", "الملفات");
    Section {
        heading: first_of(heading, MOST_ROWS, report.files.len() as u64, language),
        about: "",
        table,
    }
}

fn unreadable(report: &Report, language: Language) -> Section {
    let mut table =
        Table::new(language.pick(["Where", "Cause", "Line"], ["الموضع", "السبب", "السطر"]));
    for line in &report.unreadable_examples {
        let place = Cell::from(format!("{}:{}", line.file, line.line)).code();
        table.row([place, line.cause.get(language).into(), Cell::from(&line.text).code()]);
    }
    let heading = language.pick("Unreadable lines", "أسطر تعذّرت قراءتها");
    let heading = first_of(heading, report.unreadable_examples.len(), report.unreadable, language);
    Section { heading, about: "", table }
}
