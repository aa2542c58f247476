//! Why a line could not be read.

use adab_i18n::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    TooLong,
    UnknownFormat,
    OtherFormat,
    BrokenJson,
    NotUtf8,
    TooFewFields,
    NoTime,
    NoRequest,
    NoStatus,
    NoSize,
}

impl Cause {
    pub fn text(self) -> Text {
        match self {
            Self::TooLong => {
                Text::new("longer than the limit of 1 MiB", "أطول من الحد، وهو ميبيبايت واحد")
            }
            Self::UnknownFormat => Text::new("not in a known format", "ليس بصيغة معروفة"),
            Self::OtherFormat => Text::new("does not fit --log-format", "لا يطابق `--log-format`"),
            Self::BrokenJson => Text::new("broken JSON", "صيغة JSON فيه معطوبة"),
            Self::NotUtf8 => Text::new("JSON that is not in UTF-8", "نص JSON بغير ترميز UTF-8"),
            Self::TooFewFields => Text::new("too few fields", "حقوله ناقصة"),
            Self::NoTime => Text::new("no readable time", "ليس فيه وقت مقروء"),
            Self::NoRequest => Text::new("no request", "ليس فيه طلب"),
            Self::NoStatus => Text::new("no readable status", "ليس فيه رمز حالة مقروء"),
            Self::NoSize => Text::new("no readable size", "ليس فيه حجم مقروء"),
        }
    }
}
