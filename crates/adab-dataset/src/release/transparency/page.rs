//! The summary as a page to print.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use adab_i18n::{Language, joined, text};
use adab_policy::{Purpose, Rule};
use adab_report::{Cell, Page, Table, Tone, byte_size, percent, thousands};

use super::{ARABIC, ENGLISH, JSON, Summary};

pub(super) fn write(summary: &Summary, language: Language) -> String {
    let title =
        language.pick("Summary of crawled training data", "ملخص بيانات التدريب المجموعة بالزحف");
    let mut writer = Writer { page: Page::in_language(language, title), summary, language };
    writer.heading();
    writer.operator();
    writer.crawlers();
    writer.content();
    writer.domains();
    writer.opt_outs();
    writer.illegal_content();
    writer.removals();
    writer.page.to_html()
}

struct Writer<'a> {
    page: Page,
    summary: &'a Summary,
    language: Language,
}

impl Writer<'_> {
    fn heading(&mut self) {
        let Self { summary: Summary { dataset, version, .. }, language, .. } = *self;
        self.page.subtitle(
            text!("{dataset}, version {version}", "`{dataset}`، الإصدار `{version}`").get(language),
        );
        let about = text!(
            "This follows the order of the EU's form for the training data of general-purpose AI models. It is generated from the crawl's log and settings, and is not legal advice. The same facts are in `{JSON}`, and in Arabic in `{ARABIC}`.",
            "يتبع هذا الملخص ترتيب نموذج الاتحاد الأوروبي لبيانات تدريب نماذج الذكاء الاصطناعي ذات الأغراض العامة. وهو مولَّد من سجل الزحف وإعداداته، وليس استشارة قانونية. والمعلومات نفسها في `{JSON}`، وبالإنجليزية في `{ENGLISH}`."
        );
        self.page.notice(about.get(language), Tone::Muted);
    }

    /// What the operator said, or a blank that names the option which fills it.
    fn declared(&mut self, [english, arabic]: [&str; 2], value: &Option<String>, option: &str) {
        self.page.subsection(self.language.pick(english, arabic));
        match value {
            Some(text) => self.page.paragraph(text),
            None => {
                let blank = text!(
                    "To be filled in by the operator, with `{option}` in the config file.",
                    "يملؤه المشغّل، بالمفتاح `{option}` في ملف الإعدادات."
                );
                self.page.notice(blank.get(self.language), Tone::Warning)
            }
        };
    }

    fn operator(&mut self) {
        let Self { summary, language, .. } = *self;
        self.page
            .section(language.pick("1. Who collected the data", "1. الجهة التي جمعت البيانات"));
        self.declared(["Operator", "المشغّل"], &summary.declarations.operator, "operator");
        let label = ["Authorised representative in the EU", "الممثل المفوَّض في الاتحاد الأوروبي"];
        self.declared(label, &summary.declarations.representative, "representative");
        self.page
            .subsection(
                language.pick(
                    "Contact for complaints and removal",
                    "جهة التواصل للشكاوى وطلبات الإزالة",
                ),
            )
            .paragraph(format!("`{}`", summary.contact));
    }

    fn crawlers(&mut self) {
        let Self { summary, language, .. } = *self;
        let mut table = Table::new(language.pick(
            ["Name in robots.txt", "User-Agent", "Purpose", "Usual gap in seconds"],
            ["الاسم في robots.txt", "ترويسة User-Agent", "الغرض", "المهلة المعتادة بالثواني"],
        ));
        for crawler in &summary.crawlers {
            let purpose = match crawler.purpose {
                Purpose::Train => "AI training",
                other => other.noun(),
            };
            table.row([
                Cell::from(&crawler.token).code(),
                Cell::from(&crawler.user_agent).code(),
                language.pick(purpose, crawler.purpose.arabic()).into(),
                Cell::from(crawler.delay_seconds.to_string()).numeric(),
            ]);
        }
        let behaviour = language.pick(
            [
                "It obeys robots.txt as RFC 9309 says. The one exception is a file or feed that its publisher offers for download, which the `*` group does not bar.",
                "It never solves or works around a CAPTCHA or other challenge, and leaves a host that shows one.",
                "It sends no passwords and no cookies, and leaves a host that demands a login or payment.",
                "It releases no text of a page that is marked as behind a paywall.",
            ],
            [
                "يلتزم بملف robots.txt وفق المعيار RFC 9309. والاستثناء الوحيد ملف أو خلاصة يعرضها ناشرها للتنزيل، فلا تمنعها مجموعة `*`.",
                "لا يحلّ اختبارات التحقق (CAPTCHA) ولا يلتفّ عليها، ويكفّ عن الموقع الذي يعرضها.",
                "لا يرسل كلمات مرور ولا ملفات تعريف ارتباط، ويكفّ عن الموقع الذي يشترط الدخول أو الدفع.",
                "لا ينشر نص صفحة موسومة بأنها للمشتركين.",
            ],
        );
        self.page
            .section(language.pick("2. The crawler and its behaviour", "2. الزاحف وسلوكه"))
            .table(table)
            .list(behaviour);
    }

    fn content(&mut self) {
        let Self { summary, language, .. } = *self;
        let size = &summary.size;
        let mut table = Table::new(language.pick(["Measure", "Value"], ["البيان", "القيمة"]));
        let days = summary.period.as_ref().map(|it| [it.from, it.to].map(|day| day.to_string()));
        let [first, last] = days.unwrap_or_else(|| ["–".into(), "–".into()]);
        for (english, arabic, value) in [
            ("First day of collection (UTC)", "أول أيام الجمع (بالتوقيت العالمي)", first),
            ("Last day of collection (UTC)", "آخر أيام الجمع (بالتوقيت العالمي)", last),
            (
                "Pages and files with content",
                "الصفحات والملفات ذات المحتوى",
                thousands(size.rows_with_content),
            ),
            ("Size of the text", "حجم النصوص", byte_size(size.text_bytes)),
            ("Size of the files", "حجم الملفات", byte_size(size.file_bytes)),
        ] {
            table.row([language.pick(english, arabic).into(), Cell::from(value).numeric()]);
        }
        self.page
            .section(language.pick("3. Period, size and content", "3. المدة والحجم والمحتوى"))
            .table(table);

        let tag = |tag: &str| match tag {
            "none" => language.pick("not told, or no text", "غير محددة، أو بلا نص").into(),
            _ => Cell::from(tag).code(),
        };
        let languages = self.shares(language.pick("Language", "اللغة"), &summary.languages, tag);
        let kind = |kind: &str| kind_in_words(kind, language).into();
        let kinds = self.shares(language.pick("Kind of page", "نوع الصفحة"), &summary.kinds, kind);
        self.page.table(languages).table(kinds);
        self.declared(
            ["Kinds of site", "أنواع المواقع"],
            &summary.declarations.site_kinds,
            "site_kinds",
        );
    }

    fn shares(
        &self,
        heading: &str,
        counts: &BTreeMap<String, u64>,
        label: impl Fn(&str) -> Cell,
    ) -> Table {
        let [pages, share] = self.language.pick(["Pages", "Share"], ["الصفحات", "النسبة"]);
        let mut table = Table::new([heading, pages, share]);
        let mut rows: Vec<_> = counts.iter().collect();
        rows.sort_by_key(|&(_, count)| Reverse(count));
        for (name, &count) in rows {
            let share = Cell::from(percent(count, counts.values().sum())).numeric();
            table.row([label(name), count.into(), share]);
        }
        table
    }

    fn domains(&mut self) {
        let Self { summary, language, .. } = *self;
        let mut table =
            Table::new(language.pick(["Domain", "Pages", "Size"], ["النطاق", "الصفحات", "الحجم"]));
        for domain in &summary.top_domains {
            let size = Cell::from(byte_size(domain.bytes)).numeric();
            table.row([Cell::host(&domain.domain), domain.rows.into(), size]);
        }
        let (shown, all) =
            (thousands(summary.top_domains.len() as u64), thousands(summary.domains));
        let about = text!(
            "The top 10% of domains by the size of their content: {shown} of {all}.",
            "أكبر عُشر من النطاقات بحسب حجم المحتوى: {shown} من أصل {all}."
        );
        self.page
            .section(language.pick("4. The largest domains", "4. أكبر النطاقات"))
            .paragraph(about.get(language))
            .table(table);
    }

    fn opt_outs(&mut self) {
        let Self { summary, language, .. } = *self;
        let meaning =
            |rule: Rule| Cell::from(language.pick(rule.meaning(), rule.definition().arabic));
        let mut table =
            Table::new(language.pick(["Signal", "URLs kept out"], ["الإشارة", "الروابط المستبعدة"]));
        for opt_out in &summary.opt_outs {
            table.row([meaning(opt_out.rule), opt_out.urls.into()]);
        }
        let otherwise = language.pick(
            "refused after it was fetched, or a copy of refused content",
            "رُفض بعد جلبه، أو هو نسخة من محتوى مرفوض",
        );
        table.row([Cell::from(otherwise), summary.otherwise_refused.into()]);
        let about = language.pick(
            "No text or media of these URLs is in the release. Each URL counts once, under the first signal that applies.",
            "ليس في هذا الإصدار شيء من نصوص هذه الروابط أو وسائطها. ويُحسب كل رابط مرة واحدة، تحت أول إشارة تنطبق عليه.",
        );
        self.page
            .section(
                language.pick("5. Opt-outs that were honoured", "5. إشارات الرفض التي التُزم بها"),
            )
            .paragraph(about)
            .table(table)
            .subsection(
                language.pick("Hosts that turned the crawler away", "المواقع التي صدّت الزاحف"),
            );

        let mut stops = Table::new(language.pick(["Reason", "Hosts"], ["السبب", "المواقع"]));
        for (&rule, &hosts) in &summary.stops {
            stops.row([meaning(rule), hosts.into()]);
        }
        self.table_or_none(stops);
    }

    fn illegal_content(&mut self) {
        let Self { summary, language, .. } = *self;
        let lists = &summary.block_lists;
        let names: Vec<String> = lists.names.iter().map(|name| format!("`{name}`")).collect();
        let used = match &names[..] {
            [] => text!(
                "The crawl's settings name no block list.",
                "لا تذكر إعدادات الزحف أي قائمة حظر."
            ),
            _ => text!(
                "No site on these lists was contacted: {names}.",
                "لم يتصل الزاحف بأي موقع في هذه القوائم: {names}.",
                names = joined(&names)
            ),
        };
        let urls = thousands(lists.urls);
        let kept_out = text!(
            "Queued URLs that the operator's lists and patterns kept out: {urls}.",
            "عدد الروابط المنتظرة التي استبعدتها قوائم المشغّل وأنماطه: {urls}."
        );
        self.page
            .section(language.pick(
                "6. Measures against illegal content",
                "6. تدابير مكافحة المحتوى غير القانوني",
            ))
            .subsection(language.pick("Block lists", "قوائم الحظر"))
            .paragraph(format!("{} {}", used.get(language), kept_out.get(language)));
        let measures = &summary.declarations.illegal_content_measures;
        self.declared(["Other measures", "تدابير أخرى"], measures, "illegal_content_measures");
    }

    fn removals(&mut self) {
        let Self { summary, language, .. } = *self;
        let mut table = Table::new(language.pick(
            ["Day", "Pages", "Whole domains or folders"],
            ["اليوم", "صفحات", "نطاقات أو مجلدات كاملة"],
        ));
        for day in &summary.removals {
            table.row([
                Cell::from(day.date.to_string()).code(),
                day.pages.into(),
                day.domains_and_folders.into(),
            ]);
        }
        self.page.section(language.pick("7. Removals on request", "7. ما أُزيل بناءً على طلب"));
        self.table_or_none(table);
    }

    fn table_or_none(&mut self, table: Table) {
        if table.is_empty() {
            self.page.paragraph(self.language.pick("None.", "لا يوجد."));
        } else {
            self.page.table(table);
        }
    }
}

fn kind_in_words(kind: &str, language: Language) -> &'static str {
    let (english, arabic) = match kind {
        "article" => ("articles and posts", "مقالات وتدوينات"),
        "documentation" => ("documentation and reference", "أدلة ومراجع"),
        "forum" => ("forum threads", "نقاشات المنتديات"),
        "product" => ("products", "منتجات"),
        "archive" => ("archives of posts", "أرشيفات التدوينات"),
        "tag" => ("tag pages", "صفحات الوسوم"),
        "search" => ("search results", "نتائج بحث"),
        "listing" => ("other lists of pages", "قوائم صفحات أخرى"),
        "not_found" => ("notices of a missing page", "إشعارات بصفحة مفقودة"),
        "password" => ("notices that a password is needed", "إشعارات بلزوم كلمة مرور"),
        "document" => ("documents and plain text", "مستندات ونصوص"),
        "image" => ("images", "صور"),
        "audio" => ("sound", "صوتيات"),
        "video" => ("video", "مرئيات"),
        "file" => ("other files", "ملفات أخرى"),
        _ => ("other pages", "صفحات أخرى"),
    };
    language.pick(english, arabic)
}
