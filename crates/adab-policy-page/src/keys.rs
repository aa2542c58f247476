//! The key directory, and the lines that make nginx serve it as verifiers expect.

use std::fmt::Write;
use std::path::Path;

use adab_signing::{Error, KeyDirectory, Signer};
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

pub(crate) const NGINX: &str = "key-directory.nginx.conf";
/// How long the directory's signed headers hold. They are fixed text, so a server needs no key.
const HEADERS_LIFE: SignedDuration = SignedDuration::from_hours(365 * 24);

/// The signer's key, and then those that were published before, unless they are retired.
pub(crate) fn directory(
    out: &Path,
    signer: &Signer,
    retired: &[String],
) -> Result<KeyDirectory, Error> {
    let path = out.join(KeyDirectory::PATH);
    let earlier = if path.exists() { KeyDirectory::read(&path)? } else { KeyDirectory::default() };
    let kept = earlier.keys().iter().copied().filter(|key| !retired.contains(&key.id()));
    Ok(KeyDirectory::of([signer.public_key()].into_iter().chain(kept)))
}

/// The `location` block, and the day on which its signature expires.
pub(crate) fn nginx_lines(
    directory: &KeyDirectory,
    signer: &Signer,
    today: Date,
) -> (String, Date) {
    let created = Offset::UTC.to_timestamp(today.into()).unwrap_or(Timestamp::UNIX_EPOCH);
    let expires = created + HEADERS_LIFE;
    let last_day = Offset::UTC.to_datetime(expires).date();
    let (origin, path) = (&signer.identity().directory, KeyDirectory::PATH);
    let mut lines = format!(
        "# Include this in the server block of {origin}, whose root is this folder.\n\
         # The signature expires on {last_day}. Run `adab policy` again before then, and reload nginx.\n\
         location = /{path} {{\n    types {{ }}\n    default_type {};\n    gzip off;\n    \
         add_header cache-control 'max-age=86400';\n",
        KeyDirectory::MEDIA_TYPE
    );
    for (name, value) in signer.sign_directory(directory, created, expires) {
        _ = writeln!(lines, "    add_header {name} '{value}';");
    }
    (lines + "}\n", last_day)
}
