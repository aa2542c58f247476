//! The `--frontier` URL, which may hold a password and so is never shown.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The parameters that are read here. The driver reads the others.
const OWN: [&str; 5] = ["schema", "sslmode", "sslrootcert", "sslcert", "sslkey"];

/// A PostgreSQL URL as libpq takes it. `schema=NAME` keeps several crawls apart in one database.
#[derive(Clone)]
pub struct Database(String);

impl FromStr for Database {
    type Err = std::convert::Infallible;

    /// Any text is taken, and checked on connecting: an argument parser would repeat a bad one, password and all.
    fn from_str(url: &str) -> Result<Self, Self::Err> {
        Ok(Self(url.to_owned()))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Database")
    }
}

impl Database {
    fn parts(&self) -> (&str, impl Iterator<Item = &str>) {
        let (base, query) = self.0.split_once('?').unwrap_or((&self.0, ""));
        (base, query.split('&').filter(|pair| !pair.is_empty()))
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<String> {
        let value = self.parts().1.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned())
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let schema = self.schema();
        let is_word = schema.starts_with(|c: char| c.is_ascii_lowercase())
            && schema.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        let modes = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
        if !["postgres://", "postgresql://"].iter().any(|scheme| self.0.starts_with(scheme)) {
            Err(Error::input("--frontier takes a URL such as postgres://user@host/database"))
        } else if !is_word || schema.len() > 63 {
            Err(Error::input(
                "--frontier: a schema's name is lower-case letters, digits and underscores",
            ))
        } else if self.parameter("sslmode").is_some_and(|mode| !modes.contains(&&*mode)) {
            Err(Error::Input(format!("--frontier: sslmode is one of {}", modes.join(", "))))
        } else {
            Ok(())
        }
    }

    pub(crate) fn schema(&self) -> String {
        self.parameter("schema").unwrap_or_else(|| "adab".to_owned())
    }

    pub(crate) fn libpq_url(&self) -> String {
        let (base, pairs) = self.parts();
        let others: Vec<&str> = pairs
            .filter(|pair| !OWN.contains(&pair.split('=').next().unwrap_or_default()))
            .collect();
        if others.is_empty() { base.to_owned() } else { format!("{base}?{}", others.join("&")) }
    }
}
