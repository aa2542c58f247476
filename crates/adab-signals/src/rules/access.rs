//! The rules about access. `adab-policy` decides when each applies.

use crate::Decision::{Fetch, Skip, Stopped};
use crate::Definition;

pub(super) const CHALLENGE: Definition = Definition::access(
    Stopped,
    "stop.challenge",
    "the host served a bot challenge or CAPTCHA",
    "عرض الموقع اختبارًا لكشف البرامج الآلية، مثل CAPTCHA",
);

pub(super) const UNAUTHORIZED: Definition = Definition::access(
    Stopped,
    "stop.unauthorized",
    "the host asked for credentials (401)",
    "طلب الموقع بيانات دخول (401)",
);

pub(super) const PAYMENT: Definition = Definition::access(
    Stopped,
    "stop.payment",
    "the host asked for payment (402)",
    "طلب الموقع مقابلًا ماليًّا (402)",
);

pub(super) const FORBIDDEN: Definition = Definition::access(
    Stopped,
    "stop.forbidden",
    "the host refused the crawler (403, 999, or three in a row of 406, 418 or 451)",
    "رفض الموقع الزاحف (403 أو 999، أو ثلاثة ردود متتالية من 406 و418 و451)",
);

pub(super) const LOGIN_WALL: Definition = Definition::access(
    Stopped,
    "stop.login",
    "the host redirected to a login page, or served three login forms in a row",
    "حوّل الموقع الزاحف إلى صفحة تسجيل دخول، أو عرض ثلاثة نماذج دخول متتالية",
);

pub(super) const RATE_LIMITED: Definition = Definition::access(
    Stopped,
    "stop.rate_limited",
    "the host still said 429 or 503 after three waits",
    "ظلّ الموقع يردّ بالرمز 429 أو 503 بعد الانتظار ثلاث مرات",
);

pub(super) const WAIT_TOO_LONG: Definition = Definition::access(
    Stopped,
    "stop.wait_too_long",
    "the host asked for a wait of more than 900 s",
    "طلب الموقع انتظارًا يزيد على 900 ثانية",
);

pub(super) const TAKEDOWN: Definition =
    Definition::access(Skip, "skip.takedown", "taken down", "أُزيل بناءً على طلب");

pub(super) const EXCLUDED: Definition =
    Definition::access(Skip, "skip.excluded", "excluded by the operator", "استثناه المشغّل");

pub(super) const ADDRESS: Definition =
    Definition::access(Skip, "skip.address", "not a public address", "عنوانه ليس عنوانًا عامًّا");

pub(super) const ROBOTS_UNAVAILABLE: Definition = Definition::access(
    Skip,
    "robots.unavailable",
    "robots.txt could not be read",
    "تعذّرت قراءة ملف robots.txt",
);

pub(super) const ROBOTS_DISALLOW: Definition =
    Definition::access(Skip, "robots.disallow", "disallowed by robots.txt", "يمنعه ملف robots.txt");

pub(super) const REDIRECTS: Definition = Definition::access(
    Skip,
    "skip.redirects",
    "a redirect loop, or more than five redirects",
    "أُعيد توجيهه في حلقة، أو أكثر من خمس مرات",
);

pub(super) const LOGIN_LINK: Definition = Definition::access(
    Skip,
    "skip.login",
    "a login, sign-up, account or admin page",
    "صفحة دخول أو تسجيل أو حساب أو إدارة",
);

pub(super) const LIMIT: Definition = Definition::access(
    Skip,
    "skip.limit",
    "past a size or trap limit",
    "تجاوز حدًّا من حدود الحجم أو العمق",
);

pub(super) const REDUNDANT: Definition = Definition::access(
    Skip,
    "skip.redundant",
    "an action on a page, or one of many URLs that bring nothing new",
    "إجراء على صفحة، أو رابط من روابط كثيرة لا تأتي بجديد",
);

pub(super) const LISTED_FILE: Definition = Definition::access(
    Fetch,
    "listed_file",
    "offered for download by its publisher",
    "يعرضه ناشره للتنزيل",
);

pub(super) const ALLOWED: Definition =
    Definition::access(Fetch, "allowed", "nothing restricts it", "لا قيد عليه");
