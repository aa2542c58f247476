//! A key, with the address at which others find its public half.

use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::{Error, KeyDirectory, PublicKey, SignatureAgentForm, SigningKey};

/// Signs requests, the directory's response and notes.
#[derive(Debug)]
pub struct Signer {
    pub(crate) key: SigningKey,
    pub(crate) identity: SigningIdentity,
    /// The directory's host, and its port unless that is 443.
    pub(crate) authority: String,
    pub(crate) form: SignatureAgentForm,
}

/// What may be said in public of a [`Signer`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SigningIdentity {
    /// The key's JWK thumbprint.
    pub key_id: String,
    /// The origin that serves the key directory.
    pub directory: String,
}

impl Signer {
    /// `directory` is an https origin, or the whole URL of the directory under it.
    pub fn new(key: SigningKey, directory: &str) -> Result<Self, Error> {
        let directory = directory.trim();
        let scheme = if directory.contains("://") { "" } else { "https://" };
        let url = Url::parse(&format!("{scheme}{directory}")).map_err(|_| Error::DirectoryUrl)?;
        let origin = url.origin().ascii_serialization();
        let is_usable = url.scheme() == "https"
            && url[..Position::BeforePath] == origin
            && ["", KeyDirectory::PATH].contains(&url[Position::BeforePath..].trim_matches('/'))
            // These would need escapes in a header or in a note's signature line.
            && !origin.contains(['"', '+']);
        if !is_usable {
            return Err(Error::DirectoryUrl);
        }
        Ok(Self {
            identity: SigningIdentity { key_id: key.public_key().id(), directory: origin },
            authority: url[Position::BeforeHost..Position::AfterPort].to_owned(),
            form: SignatureAgentForm::default(),
            key,
        })
    }

    /// The same signer, with `Signature-Agent` in this form.
    #[must_use]
    pub fn with_form(self, form: SignatureAgentForm) -> Self {
        Self { form, ..self }
    }

    /// Its key's id and its directory.
    pub fn identity(&self) -> &SigningIdentity {
        &self.identity
    }

    /// Its public key.
    pub fn public_key(&self) -> PublicKey {
        self.key.public_key()
    }
}
