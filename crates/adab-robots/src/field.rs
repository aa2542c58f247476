//! What keys and `User-agent` values mean.

use crate::Dialect;
use crate::text::{is_blank, shared_length};

/// The kind of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// `User-agent`
    UserAgent,
    /// `Allow`
    Allow,
    /// `Disallow`
    Disallow,
    /// `Sitemap`
    Sitemap,
    /// `Crawl-delay`
    CrawlDelay,
    /// `Content-Signal`
    ContentSignal,
    /// `Content-Usage`
    ContentUsage,
    /// `License`, from RSL.
    License,
    /// A key that this engine does not know, with its colon.
    Unknown,
    /// Text that is not a key and a value.
    Invalid,
    /// Nothing but blanks or a comment.
    Empty,
}

/// Google knows a key by how it starts.
const GOOGLE_PREFIXES: [(&str, Field); 12] = [
    ("user-agent", Field::UserAgent),
    ("useragent", Field::UserAgent),
    ("user agent", Field::UserAgent),
    ("allow", Field::Allow),
    ("disallow", Field::Disallow),
    ("dissallow", Field::Disallow),
    ("dissalow", Field::Disallow),
    ("disalow", Field::Disallow),
    ("diasllow", Field::Disallow),
    ("disallaw", Field::Disallow),
    ("sitemap", Field::Sitemap),
    ("site-map", Field::Sitemap),
];

impl Field {
    /// The key as it is properly spelt. Empty for the kinds that have none.
    pub fn name(self) -> &'static str {
        match self {
            Self::UserAgent => "User-agent",
            Self::Allow => "Allow",
            Self::Disallow => "Disallow",
            Self::Sitemap => "Sitemap",
            Self::CrawlDelay => "Crawl-delay",
            Self::ContentSignal => "Content-Signal",
            Self::ContentUsage => "Content-Usage",
            Self::License => "License",
            Self::Unknown | Self::Invalid | Self::Empty => "",
        }
    }

    /// Whether this is `Allow` or `Disallow`, the only lines that end a run of `User-agent` lines.
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Allow | Self::Disallow)
    }

    /// Whether the engine reads lines of this kind.
    pub fn is_known(self) -> bool {
        !matches!(self, Self::Unknown | Self::Invalid | Self::Empty)
    }

    /// The field that a key names, misspelt or not.
    pub fn of_key(key: &[u8], dialect: Dialect) -> Self {
        let meant = Self::meant_by(key);
        if dialect == Dialect::Rfc {
            return meant;
        }
        let starts_with = |prefix: &str| {
            key.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix.as_bytes()))
        };
        match GOOGLE_PREFIXES.iter().find(|(prefix, _)| starts_with(prefix)) {
            Some(&(_, field)) => field,
            None if matches!(
                meant,
                Self::UserAgent | Self::Allow | Self::Disallow | Self::Sitemap
            ) =>
            {
                Self::Unknown
            }
            None => meant,
        }
    }

    /// Only whole keys count, so that prose which starts with "Allow" is no rule.
    fn meant_by(key: &[u8]) -> Self {
        let mut letters = [0; 16];
        let mut length = 0;
        for byte in key.iter().filter(|&&byte| !matches!(byte, b'-' | b'_') && !is_blank(byte)) {
            let Some(letter) = letters.get_mut(length) else { return Self::Unknown };
            *letter = byte.to_ascii_lowercase();
            length += 1;
        }
        match &letters[..length] {
            b"useragent" | b"useragents" | b"useragnet" | b"usersagent" | b"useagent"
            | b"usegagent" => Self::UserAgent,
            b"allow" | b"allows" | b"allowed" => Self::Allow,
            b"disallow" | b"disallows" | b"disallowed" | b"dissallow" | b"dissalow"
            | b"disalow" | b"diasllow" | b"disallaw" | b"disllow" | b"diallow" | b"dsallow"
            | b"disalllow" | b"disallo" | b"desallow" => Self::Disallow,
            b"sitemap" | b"sitemaps" => Self::Sitemap,
            b"crawldelay" | b"crawlerdelay" | b"crawdelay" => Self::CrawlDelay,
            b"contentsignal" | b"contentsignals" => Self::ContentSignal,
            b"contentusage" => Self::ContentUsage,
            b"license" | b"licence" => Self::License,
            _ => Self::Unknown,
        }
    }
}

/// Tells most prose and markup from every spelling of every key by the first letter.
#[inline]
pub(crate) fn may_start_with_key(content: &[u8]) -> bool {
    // Markup is deeply indented.
    let indent = shared_length(content, &[b' '; 128]);
    let first = content[indent..].iter().find(|&&byte| !is_blank(byte)).map(u8::to_ascii_lowercase);
    matches!(first, Some(b'a' | b'c' | b'd' | b'l' | b's' | b'u' | b'-' | b'_' | 0x80..))
}

/// Whom a `User-agent` line addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent<'a> {
    /// Every crawler that no group names.
    Star,
    /// The crawler with this token, in any letter case.
    Token(&'a str),
    /// Nobody: the value does not start with a token.
    Nobody,
}

impl<'a> Agent<'a> {
    /// Reads a value up to the first character that a token cannot hold, so `Foo/1.2` is `Foo`.
    pub fn of_value(value: &'a [u8], dialect: Dialect) -> Self {
        if value.first() == Some(&b'*') && value.get(1).is_none_or(|&next| is_blank(next)) {
            return Self::Star;
        }
        let length = value.iter().take_while(|&&byte| in_token(byte, dialect)).count();
        match str::from_utf8(&value[..length]).unwrap_or_default().trim_end_matches('.') {
            "" => Self::Nobody,
            token => Self::Token(token),
        }
    }

    /// Whether `value` addresses `token` by name. Most values are told apart without being read to their end.
    #[inline]
    pub(crate) fn names(value: &[u8], token: &str, dialect: Dialect) -> bool {
        value.first().map(|first| first | 0x20) == token.bytes().next().map(|first| first | 0x20)
            && value
                .get(..token.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(token.as_bytes()))
            && matches!(Agent::of_value(value, dialect), Agent::Token(found) if found.len() == token.len())
    }
}

fn in_token(byte: u8, dialect: Dialect) -> bool {
    byte.is_ascii_alphabetic()
        || matches!(byte, b'-' | b'_')
        || (dialect == Dialect::Rfc && (byte.is_ascii_digit() || byte == b'.'))
}
