//! What the answer to a request for robots.txt means to each crawler, by RFC 9309 and the operators' own pages.

use adab_i18n::Text;
use adab_lint::Answer;
use serde::Serialize;

use super::evidence::{RobotsTxt, Served};

/// What some crawlers make of the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Meaning {
    /// Who.
    pub crawlers: Text,
    /// What they do.
    pub effect: Text,
}

const ALL: Text = Text::new("all", "الجميع");
const OPEN: Text = Text::new("open: there are no rules", "مفتوح، إذ لا قواعد");
const CLOSED_FOR_A_DAY: Text =
    Text::new("closed; it asks again after 24 hours", "مغلق، ويعيد السؤال بعد 24 ساعة");
const GOOGLE_PAUSES: Text = Text::new(
    "closed for 12 hours; then its last good copy holds for up to 30 days",
    "مغلق 12 ساعة، ثم يعمل بآخر نسخة سليمة لديه مدة أقصاها 30 يومًا",
);
const AMAZON_GOES_ON: Text =
    Text::new("open, unless it has a recent copy", "مفتوح، إلا إن كانت لديه نسخة حديثة");
const MAY_BE_OPEN: Text = Text::new(
    "unknown: RFC 9309 lets them read this as no rules, and some stop",
    "غير معروف: يجيز لها المعيار RFC 9309 أن تعدّه بلا قواعد، وبعضها يتوقف",
);

/// A wall counts by its status, since most crawlers do not recognise one.
fn as_most_see_it(robots: &RobotsTxt) -> Served {
    match (robots.state, robots.last().status) {
        (Served::Denied, Some(429)) => Served::RateLimited,
        (Served::Denied, Some(500..)) => Served::Failed,
        (state, _) => state,
    }
}

pub(super) fn meanings(robots: &RobotsTxt) -> Vec<Meaning> {
    let (google, amazon, others) = match as_most_see_it(robots) {
        Served::File => {
            return vec![Meaning {
                crawlers: ALL,
                effect: Text::new("the file is read", "يُقرأ الملف"),
            }];
        }
        Served::Missing => return vec![Meaning { crawlers: ALL, effect: OPEN }],
        Served::Denied | Served::Lost => (OPEN, None, MAY_BE_OPEN),
        Served::RateLimited => (GOOGLE_PAUSES, Some(AMAZON_GOES_ON), MAY_BE_OPEN),
        Served::Failed => (
            GOOGLE_PAUSES,
            Some(AMAZON_GOES_ON),
            Text::new("closed, as RFC 9309 requires", "مغلق، كما يوجب المعيار RFC 9309"),
        ),
    };
    let adab = match robots.state {
        Served::Denied => Text::new(
            "closed: the host gets no further request in that crawl",
            "مغلق، ولا يُرسَل إلى المضيف أي طلب آخر في ذلك الزحف",
        ),
        _ => CLOSED_FOR_A_DAY,
    };
    let all = [
        (Text::new("Google", "Google"), Some(google)),
        (Text::new("Amazon", "Amazon"), amazon),
        (Text::new("adab", "أدب"), Some(adab)),
    ];
    (all.into_iter().chain([(Text::new("others", "الزواحف الأخرى"), Some(others))]))
        .filter_map(|(crawlers, effect)| Some(Meaning { crawlers, effect: effect? }))
        .collect()
}

/// Whether an operator's crawlers go on fetching, where there is no file to say.
pub(super) fn answer_without_rules(robots: &RobotsTxt, operator: Option<&str>) -> Answer {
    match (as_most_see_it(robots), operator) {
        (Served::File | Served::Missing, _)
        | (Served::Denied | Served::Lost, Some("Google"))
        | (Served::RateLimited | Served::Failed, Some("Amazon")) => Answer::Yes,
        (Served::RateLimited, Some("Google")) | (Served::Failed, _) => Answer::No,
        _ => Answer::Unknown,
    }
}
