//! Every check, with its stable id.

use std::fmt;

use adab_i18n::Text;
use serde::{Serialize, Serializer};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably unintended, or crawlers differ.
    Warning,
    /// Crawlers will not do what the owner wrote.
    Error,
}

impl Severity {
    /// Its name in a report.
    pub fn name(self) -> Text {
        match self {
            Self::Note => Text::new("note", "ملاحظة"),
            Self::Warning => Text::new("warning", "تحذير"),
            Self::Error => Text::new("error", "خطأ"),
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.name().en)
    }
}

/// The least input with which a check can find something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// The text alone.
    File,
    /// The owner's stated [`Intent`](crate::Intent) too. Without one, the effect is reported as a note.
    Intent,
    /// HTTP responses too.
    Site,
}

macro_rules! catalogue {
    ($($check:ident $id:literal $severity:ident $needs:ident $summary:literal $advice:literal $arabic:literal)*) => {
        /// A kind of mistake. It serialises as its id.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Check {
            $(#[doc = $summary] $check,)*
        }

        impl Check {
            /// Every check, in order.
            pub const ALL: &[Self] = &[$(Self::$check),*];

            /// Its name in reports, such as `not-a-path`.
            pub fn id(self) -> &'static str {
                match self { $(Self::$check => $id,)* }
            }

            /// Its usual severity. A finding may have another.
            pub fn severity(self) -> Severity {
                match self { $(Self::$check => Severity::$severity,)* }
            }

            /// The input that it needs.
            pub fn needs(self) -> Needs {
                match self { $(Self::$check => Needs::$needs,)* }
            }

            /// What is wrong, in general.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$check => $summary,)* }
            }

            /// What to do, in general.
            pub fn advice(self) -> Text {
                match self { $(Self::$check => Text::new($advice, $arabic),)* }
            }
        }
    };
}

catalogue! {
    ServedAsHtml "served-as-html" Error File
        "The file is a web page"
        "serve plain text at /robots.txt, ahead of any catch-all route"
        "قدّم نصًا عاديًا على المسار `/robots.txt`، قبل أي توجيه يلتقط كل المسارات"
    ServerError "server-error" Error Site
        "The request for the file fails"
        "serve it as a static file, exempt from maintenance mode and rate limits"
        "قدّمه ملفًا ثابتًا، واستثنِه من وضع الصيانة ومن حدود معدل الطلبات"
    AccessDenied "access-denied" Error Site
        "Crawlers are refused the file"
        "let every client read /robots.txt, even those refused everywhere else"
        "اسمح لكل عميل بقراءة `/robots.txt`، ولو كان ممنوعًا من بقية الموقع"
    BadRedirect "bad-redirect" Error Site
        "A redirect loses the file"
        "answer directly, or redirect once to the real file"
        "أجب بالملف مباشرة، أو أعد التوجيه مرة واحدة إلى الملف الحقيقي"
    OriginNotCovered "origin-not-covered" Warning Site
        "Another origin of the site has no file, or a looser one"
        "publish the policy at the root of every origin"
        "انشر الملف في جذر كل نطاق من نطاقات الموقع"
    TooLarge "too-large" Error File
        "The file is larger than 500 KiB"
        "replace lists of URLs with patterns, and move essential groups to the top"
        "استعمل الأنماط بدل قوائم الروابط، وانقل المجموعات المهمة إلى أول الملف"
    BadEncoding "bad-encoding" Error File
        "A line looks right but holds other bytes"
        "save the file as UTF-8, and retype the line"
        "احفظ الملف بترميز UTF-8، وأعد كتابة السطر"
    ServedDiffersFromSource "served-differs-from-source" Warning Site
        "The file as served differs from the owner's copy"
        "keep the policy in one place, and test the file as served"
        "اجعل القواعد في موضع واحد، وافحص الملف كما يقدّمه الخادم"
    MalformedLine "malformed-line" Error File
        "A line is not one `field: value`"
        "write one correctly spelt `field: value` a line, and start comments with `#`"
        "اكتب في كل سطر حقلًا واحدًا بالصيغة `field: value` وباسمه الإنجليزي الصحيح، وابدأ التعليقات بالرمز `#`"
    RuleOutsideGroup "rule-outside-group" Error File
        "A rule stands before the first User-agent"
        "move it under the User-agent line that it is meant for"
        "انقل القاعدة إلى ما بعد سطر `User-agent` المقصود بها"
    NamedGroupDropsRules "named-group-drops-rules" Warning File
        "A named group opens what `*` closes"
        "repeat the shared rules here, or list the token beside `*` in one group"
        "كرّر القواعد المشتركة هنا، أو اذكر الزاحف مع `*` في مجموعة واحدة"
    GroupsRunTogether "groups-run-together" Error File
        "Two groups are read as one"
        "give every group an Allow or Disallow line; an empty `Disallow:` will do"
        "ضع في كل مجموعة سطر `Allow` أو `Disallow`، ويكفي سطر `Disallow:` فارغ"
    RepeatedGroup "repeated-group" Note File
        "One token heads several groups"
        "combine the groups"
        "ادمج المجموعات في واحدة"
    AgentNotAToken "agent-not-a-token" Error File
        "A User-agent value is not a bare token"
        "write one bare token a line"
        "اكتب في كل سطر اسمًا واحدًا، بلا رقم إصدار ولا مسافات"
    MisspeltToken "misspelt-token" Warning File
        "A token is close to a known one"
        "use the published token"
        "استعمل الاسم الذي ينشره المشغّل"
    RetiredToken "retired-token" Warning File
        "A retired token is restricted and its successor is not named"
        "add the successor to the group; the old line can stay"
        "أضف الاسم الجديد إلى المجموعة، ولا بأس ببقاء القديم"
    UnsupportedField "unsupported-field" Warning File
        "A field is outside the standard"
        "remove the line, or make it a comment"
        "احذف السطر، أو اجعله تعليقًا"
    CrawlDelayIneffective "crawl-delay-ineffective" Warning File
        "A Crawl-delay is unreadable, very long or ignored"
        "give a small plain number to crawlers that support it, and limit the rest at the server"
        "اكتب عددًا صغيرًا من الثواني للزواحف التي تدعم المهلة، وحدّد معدل الباقين في الخادم"
    BadSitemap "bad-sitemap" Warning File
        "A sitemap cannot be used"
        "give a working absolute URL that crawlers may fetch"
        "اكتب رابطًا كاملًا يعمل ويُسمح للزواحف بجلبه"
    WholeSiteBlocked "whole-site-blocked" Warning File
        "Search engines may fetch nothing"
        "remove the rule if the site is public, and protect a staging site with a password"
        "احذف القاعدة إن كان الموقع عامًا، واحمِ نسخة التجربة بكلمة مرور"
    EmptyDisallow "empty-disallow" Note File
        "An empty Disallow admits a crawler"
        "to keep it out, write `Disallow: /`"
        "إن أردت منعه فاكتب `Disallow: /`"
    NotAPath "not-a-path" Error File
        "A rule's value is not one path"
        "write one path a line, beginning with `/`"
        "اكتب في كل سطر مسارًا واحدًا يبدأ بالرمز `/`"
    PrefixTooWide "prefix-too-wide" Warning Site
        "A rule also catches unrelated URLs"
        "end the rule with `/` or `$`, or name the parameter"
        "اختم القاعدة بالرمز `/` أو `$`، أو اذكر المعامل باسمه"
    RuleMissesTarget "rule-misses-target" Warning Site
        "A URL only just escapes a rule"
        "add the variants that the site really serves"
        "أضف صيغ الرابط الأخرى التي يقدّمها الموقع فعلًا"
    RegexOrFragment "regex-or-fragment" Warning File
        "A rule uses a regular expression or a fragment"
        "use only `*` and a final `$`, and delete rules about fragments"
        "اقتصر على `*` وعلى `$` في آخر القاعدة، واحذف القواعد التي تخص ما بعد `#`"
    BadPercentEncoding "bad-percent-encoding" Warning File
        "A rule is encoded differently from URLs"
        "encode the path once, the way the site's links do"
        "رمّز المسار مرة واحدة كما في روابط الموقع، أو اكتبه بحروفه العربية"
    RuleNeverWins "rule-never-wins" Warning File
        "Another rule defeats this one"
        "delete one of the two, or lengthen the one that should win"
        "احذف إحدى القاعدتين، أو أطِل التي تريدها أن تغلب"
    RenderingBlocked "rendering-blocked" Warning Site
        "An open page needs resources that are closed"
        "allow the scripts, styles and data that the page needs"
        "اسمح بجلب ما تحتاجه الصفحة من نصوص برمجية وملفات تنسيق وبيانات"
    SecretListed "secret-listed" Note File
        "A rule points the way to something private"
        "require a password or remove the content, then drop the rule"
        "احمِ المحتوى بكلمة مرور أو احذفه، ثم احذف القاعدة"
    PageSignalUnreachable "page-signal-unreachable" Warning Site
        "A signal sits where crawlers may not fetch it"
        "allow the fetch, and keep the signal"
        "اسمح بجلب الصفحة، وأبقِ الإشارة فيها"
    SearchBlockedForTraining "search-blocked-for-training" Warning Intent
        "Refusing training also shuts out search or previews"
        "block the training tokens, and admit the others"
        "امنع زواحف التدريب وحدها، واسمح للباقي"
    TrainingOptOutIncomplete "training-opt-out-incomplete" Warning Intent
        "Some training crawlers are still allowed"
        "add the missing tokens, as `adab robots fix --block training` does"
        "أضف الأسماء الناقصة، كما يفعل اختيار منع التدريب أو الأمر `adab robots fix --block training`"
    ControlTokenMisread "control-token-misread" Warning Intent
        "A control token is expected to do more than it does"
        "keep the token; to stay out of answers in search, use the `nosnippet` meta tag"
        "أبقِ هذا الاسم، واستعمل الوسم `nosnippet` للخروج من إجابات البحث"
    UserFetcherNotBound "user-fetcher-not-bound" Note File
        "A banned fetcher may not obey the file"
        "keep the line as a statement, and enforce it at the server if it matters"
        "أبقِ السطر تصريحًا برغبتك، وافرض المنع في الخادم إن كان يهمّك"
    BorrowedGroup "borrowed-group" Warning File
        "A crawler follows another's group"
        "name each such crawler in the group that it should follow"
        "اذكر كل زاحف منها باسمه في المجموعة التي تريدها له"
    StarDoesNotApply "star-does-not-apply" Note File
        "Some crawlers skip the `*` group"
        "name them if they should stay out, knowing that advertising may suffer"
        "اذكرها بأسمائها إن أردت منعها، مع العلم بأن الإعلانات قد تتأثر"
    UsageSignalMalformed "usage-signal-malformed" Error File
        "A usage signal cannot be read"
        "use the signal's own spelling: `Content-Signal: ai-train=no`, `Content-Usage: train-ai=n`"
        "التزم صيغة كل إشارة: `Content-Signal: ai-train=no` أو `Content-Usage: train-ai=n`"
    UsageSignalOutOfReach "usage-signal-out-of-reach" Warning File
        "A usage signal does not reach the crawlers that it is for"
        "repeat the line in each group, and keep rules for each crawler"
        "كرّر السطر في كل مجموعة، وأبقِ لكل زاحف قواعده"
    SignalsConflict "signals-conflict" Warning Site
        "Signals disagree about one URL and one use"
        "decide once for each use, and derive every signal from that"
        "احسم قرارك في كل استخدام، واجعل الإشارات كلها تعبّر عنه"
    ServerContradictsFile "server-contradicts-file" Warning Site
        "The server refuses a crawler that the file allows"
        "admit the crawler by address range, reverse DNS or signature, never by name alone"
        "اسمح للزاحف بنطاق عناوينه أو باستعلام DNS العكسي أو بتوقيعه، لا باسمه وحده"
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
