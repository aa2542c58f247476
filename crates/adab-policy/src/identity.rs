//! Who the crawler says that it is (I1).

use serde::{Deserialize, Serialize};
use url::Url;

use crate::parse_url;

/// The operator's token, contact and one User-Agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    token: String,
    contact: Option<String>,
    user_agent: String,
}

/// Why an identity cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum IdentityError {
    /// The token could not be named in a robots.txt file.
    #[error(
        "the token {0:?} must be letters, digits, dots, hyphens and underscores, starting with a letter"
    )]
    Token(String),
    /// The contact is missing or unusable.
    #[error(
        "a crawl needs a --contact where site owners can reach you: a URL or an e-mail address"
    )]
    Contact,
    /// The custom User-Agent lacks the token.
    #[error(
        "the User-Agent must contain the token {0:?}, so that owners can address it in robots.txt"
    )]
    TokenMissing(String),
    /// The custom User-Agent cannot be sent as a header.
    #[error("the User-Agent must be one line of printable ASCII")]
    UserAgent,
}

impl Identity {
    /// The token of a crawl that sets none.
    pub const DEFAULT_TOKEN: &str = "adab";

    /// Checks the parts. The User-Agent is `TOKEN/VERSION (+CONTACT)` unless one is given.
    pub fn new(
        token: &str,
        contact: &str,
        user_agent: Option<&str>,
    ) -> Result<Self, IdentityError> {
        Self::check_token(token)?;
        let contact = ascii_contact(contact.trim()).ok_or(IdentityError::Contact)?;
        let user_agent = match user_agent.map(str::trim) {
            None => format!("{} (+{contact})", product(token)),
            Some(custom) if !custom.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                return Err(IdentityError::UserAgent);
            }
            Some(custom) if !custom.to_ascii_lowercase().contains(&token.to_ascii_lowercase()) => {
                return Err(IdentityError::TokenMissing(token.to_owned()));
            }
            Some(custom) => custom.to_owned(),
        };
        Ok(Self { token: token.to_owned(), contact: Some(contact), user_agent })
    }

    /// The identity of an owner's look at their own site, which needs no contact (I7).
    pub fn for_audit() -> Self {
        let user_agent = format!("{} (site audit)", product(Self::DEFAULT_TOKEN));
        Self { token: Self::DEFAULT_TOKEN.to_owned(), contact: None, user_agent }
    }

    /// An identity that only reads signals. It has no contact, so no crawl accepts it.
    pub fn for_reading(token: &str) -> Result<Self, IdentityError> {
        Self::check_token(token)?;
        Ok(Self { token: token.to_owned(), contact: None, user_agent: product(token) })
    }

    /// Fails unless a robots.txt group could name this token.
    pub fn check_token(token: &str) -> Result<(), IdentityError> {
        let usable = token.starts_with(|c: char| c.is_ascii_alphabetic())
            && token.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
        if usable { Ok(()) } else { Err(IdentityError::Token(token.to_owned())) }
    }

    /// The robots.txt token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Where owners reach the operator.
    pub fn contact(&self) -> Option<&str> {
        self.contact.as_deref()
    }

    /// The User-Agent of every request.
    pub fn user_agent(&self) -> &str {
        &self.user_agent
    }
}

fn product(token: &str) -> String {
    format!("{token}/{}", env!("CARGO_PKG_VERSION"))
}

/// The contact in a form that a header can carry.
fn ascii_contact(contact: &str) -> Option<String> {
    if contact.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return None;
    }
    if let Some((mailbox, domain)) = contact.split_once('@').filter(|_| !contact.contains('/')) {
        let domain = url::Host::parse(domain).ok()?;
        return (mailbox.is_ascii() && !mailbox.is_empty()).then(|| format!("{mailbox}@{domain}"));
    }
    let mut url = parse_url(contact).ok()?;
    if contact.is_ascii() && contact.contains("://") && !contact.contains('@') {
        return Some(contact.to_owned());
    }
    url.set_fragment(Url::parse(contact).ok().as_ref().and_then(Url::fragment));
    Some(url.into())
}
