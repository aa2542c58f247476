//! Why a host is not being crawled, and what its operator can do.

use adab_i18n::{Text, text};
use adab_policy::{Rule, Step, host_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// A host that is stopped or cannot be crawled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostProblem {
    /// The host.
    pub host: String,
    /// The rule that its URLs get, or `None` where it has stopped answering and they stay queued.
    pub rule: Option<Rule>,
    /// The URL that caused it.
    pub url: String,
    /// What happened there.
    pub evidence: String,
    /// When a resume will try again.
    pub retry_at: Option<Timestamp>,
    /// The step at which the request failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<Step>,
}

impl HostProblem {
    /// A problem with no time to try again.
    pub fn new(url: &Url, rule: impl Into<Option<Rule>>, evidence: String) -> Self {
        Self {
            host: host_of(url).to_owned(),
            rule: rule.into(),
            url: url.to_string(),
            evidence,
            retry_at: None,
            failed_at: None,
        }
    }

    /// What the operator can do, in English.
    pub fn advice(&self) -> String {
        self.remedy().en.into()
    }

    /// What the operator can do, in each language.
    pub fn remedy(&self) -> Text {
        let again = self
            .retry_at
            .map(|time| {
                let time = time.strftime("%Y-%m-%d %H:%M UTC");
                text!(
                    "The same command tries again after {time}.",
                    "يعيد الأمر نفسه المحاولة بعد `{time}`."
                )
            })
            .unwrap_or_else(|| {
                Text::new("The same command tries again.", "يعيد الأمر نفسه المحاولة.")
            });
        match self.rule {
            Some(Rule::Challenge) => Text::new(
                "adab never solves challenges. Ask the owner to admit your User-Agent, then crawl again with --refresh.",
                "لا يحلّ أدب هذه الاختبارات أبدًا. اطلب من المالك أن يسمح لزاحفك، ثم أعد الزحف مع `--refresh`.",
            ),
            Some(Rule::Payment) => Text::new(
                "The site charges for crawling. Ask its owner for terms.",
                "يتقاضى الموقع مقابلًا عن الزحف. اسأل مالكه عن الشروط.",
            ),
            Some(Rule::Unauthorized | Rule::LoginWall) => Text::new(
                "adab never logs in. Ask the owner for access, or leave that URL out with --exclude and add --refresh.",
                "لا يسجّل أدب الدخول أبدًا. اطلب الإذن من المالك، أو استثنِ ذلك الرابط بالخيار `--exclude` وأضف `--refresh`.",
            ),
            Some(Rule::Forbidden) => Text::new(
                "Ask the owner for permission. If only that URL is closed, leave it out with --exclude and add --refresh.",
                "اطلب الإذن من المالك. وإن كان المغلق ذلك الرابط وحده فاستثنِه بالخيار `--exclude` وأضف `--refresh`.",
            ),
            Some(Rule::RateLimited) => Text::new(
                "Come back later with a longer --delay and --refresh.",
                "عُد لاحقًا بمهلة أطول في `--delay`، وأضف `--refresh`.",
            ),
            Some(Rule::WaitTooLong) => Text::new(
                "Come back with --refresh once that time has passed, or ask the owner for a shorter wait.",
                "عُد مع `--refresh` بعد انقضاء تلك المدة، أو اطلب من المالك انتظارًا أقصر.",
            ),
            Some(Rule::Address) => Text::new(
                "If the network is yours, open it with --allow-network.",
                "إن كانت الشبكة لك فاسمح بها بالخيار `--allow-network`.",
            ),
            Some(_) if self.failed_at == Some(Step::Tls) => text!(
                "For a private certificate add --ca-file; for a site without TLS give an http:// URL. Any other fault is the owner's to mend. {again}",
                "للشهادة الخاصة أضف `--ca-file`، وللموقع غير المشفّر ابدأ الرابط بـ`http://`. وما سوى ذلك يصلحه المالك. {again}",
                again
            ),
            Some(_) if self.failed_at == Some(Step::Dns) => text!(
                "Check the name's spelling and your network. {again}",
                "تحقق من كتابة الاسم ومن اتصالك بالشبكة. {again}",
                again
            ),
            Some(_) => text!(
                "Without robots.txt nothing may be fetched. {again}",
                "لا يجوز جلب شيء قبل قراءة robots.txt. {again}",
                again
            ),
            None => Text::new(
                "It has stopped answering. The same command asks for its URLs again.",
                "توقف المضيف عن الردّ. يعيد الأمر نفسه طلب روابطه.",
            ),
        }
    }
}
