//! The file is public, so a rule about a backup or a key points the way to it.

use adab_i18n::Text;
use adab_robots::Field;

use super::Lint;
use crate::Check;

const NAMES: [&str; 11] = [
    "backup",
    "backups",
    "db_backup",
    "db-backup",
    "dump",
    "dumps",
    "secret",
    "secrets",
    "credentials",
    "id_rsa",
    ".git",
];
const ENDINGS: [&str; 9] =
    [".sql", ".sql.gz", ".bak", ".env", ".pem", ".key", ".htpasswd", ".sqlite", ".dump"];

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.fields(Field::Disallow) {
        let value = lint.value(line);
        let path = value.split(|&byte| byte == b'?').next().unwrap_or_default();
        let segments = || path.strip_suffix(b"$").unwrap_or(path).split(|&byte| byte == b'/');
        let is_sensitive = |segment: &[u8]| {
            let ends_in = |end: &&str| {
                segment.len() >= end.len()
                    && segment[segment.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
            };
            NAMES.iter().any(|name| segment.eq_ignore_ascii_case(name.as_bytes()))
                || ENDINGS.iter().any(ends_in)
        };
        let is_unguessable = |segment: &[u8]| {
            segment.len() >= 24
                && segment.iter().all(u8::is_ascii_hexdigit)
                && !segment.iter().all(u8::is_ascii_digit)
        };
        // A wildcard such as `/*.sql` gives away no address.
        let is_hidden = segments().rfind(|segment| !segment.is_empty()).is_some_and(is_unguessable);
        if (is_hidden || segments().any(is_sensitive)) && !path[..path.len() - 1].contains(&b'*') {
            lint.report_value(
                Check::SecretListed,
                Some(line),
                Text::new(
                    "anyone can read this file, and this rule shows them where to look",
                    "هذا الملف علني، وهذه القاعدة تدل قارئه على موضع شيء خاص",
                ),
            );
        }
    }
}
