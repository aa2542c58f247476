//! `User-agent: __usage_ai-training`, the opt-out from training that addresses every crawler.
//!
//! It comes from draft-kelley-aipref-training-preference-signal. Its group is matched as any other is, and holds
//! beside a crawler's own. It says nothing of crawling, search or AI answers.

use jiff::civil::{Date, date};

use crate::definition::{INDEX_ONLY, NONE};
use crate::{Definition, Group, Promise, SignalKind, Source, Tokens};

const SIGNAL: &str = "shared-token";

pub(super) const AI_TRAINING: Definition = Definition {
    name: "shared_token.ai_training",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "robots.txt refuses AI training to every crawler",
    arabic: "ملف robots.txt يرفض تدريب الذكاء الاصطناعي لكل الزواحف",
    written: "a group naming `__usage_ai-training` disallows the URL",
    example: "User-agent: __usage_ai-training",
    kind: Some(SignalKind { key: "shared_token", title: "__usage_ai-training", signals: &[] }),
    group: Some(Group { signal: SIGNAL, tokens: Tokens::Shared("__usage_ai-training") }),
    // Anthropic, Google and OpenAI have announced it too, but have named no day.
    promises: &[Promise { operator: "Microsoft", days: date(2027, 2, 1)..Date::MAX }],
    read: Some(|reader| reader.refuse_each(Source::Robots, SIGNAL)),
    ..Definition::DEFAULT
};
