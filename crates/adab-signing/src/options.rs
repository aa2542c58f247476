//! What an operator sets. The field docs are also the help text of the commands that sign.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Error, SignatureAgentForm, Signer, SigningKey};

/// Whether to sign, and with what. The default does not sign.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct SigningOptions {
    /// The private key that signs requests, the log and releases; `adab key` makes one
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Signing"))]
    pub signing_key: Option<PathBuf>,
    /// The https origin where you serve the key directory that `adab policy` writes
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL", help_heading = "Signing"))]
    pub key_directory: Option<String>,
    /// The form of the Signature-Agent header
    #[cfg_attr(
        feature = "clap",
        arg(long, value_enum, default_value_t, value_name = "FORM", help_heading = "Signing")
    )]
    pub signature_agent: SignatureAgentForm,
    /// Go on without signing, although the crawl was signed
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Signing"))]
    #[serde(skip)]
    pub unsigned: bool,
}

impl SigningOptions {
    /// Reads the key, if there is one to sign with.
    pub fn signer(&self) -> Result<Option<Signer>, Error> {
        match (&self.signing_key, &self.key_directory) {
            _ if self.unsigned => Ok(None),
            (None, None) => Ok(None),
            (Some(path), Some(directory)) => {
                let signer = Signer::new(SigningKey::read(path)?, directory)?;
                Ok(Some(signer.with_form(self.signature_agent)))
            }
            _ => Err(Error::Incomplete),
        }
    }
}
