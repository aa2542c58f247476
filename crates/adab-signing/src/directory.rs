//! The JWK set in which an operator publishes its keys.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, PublicKey, read_text};

/// An operator's public keys, the newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyDirectory {
    keys: Vec<PublicKey>,
}

#[derive(Serialize, Deserialize)]
struct JwkSet {
    keys: Vec<Jwk>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Jwk {
    kty: String,
    crv: String,
    kid: String,
    x: String,
    #[serde(rename = "use")]
    intended_use: String,
}

impl KeyDirectory {
    /// Where it is served, under an origin.
    pub const PATH: &str = ".well-known/http-message-signatures-directory";
    /// The type that it is served as.
    pub const MEDIA_TYPE: &str = "application/http-message-signatures-directory+json";

    /// A directory of these keys, without repeats.
    pub fn of(keys: impl IntoIterator<Item = PublicKey>) -> Self {
        let mut directory = Self::default();
        for key in keys {
            if !directory.keys.contains(&key) {
                directory.keys.push(key);
            }
        }
        directory
    }

    /// Reads the Ed25519 keys of a directory's file, or of the one under a folder that `adab policy` wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = if path.is_dir() { path.join(Self::PATH) } else { path.to_owned() };
        let set = serde_json::from_str::<JwkSet>(&read_text(&path)?).ok();
        let jwks = set.into_iter().flat_map(|set| set.keys).filter(|jwk| jwk.crv == "Ed25519");
        let directory = Self::of(jwks.filter_map(|jwk| PublicKey::from_x(&jwk.x)));
        if directory.keys.is_empty() { Err(Error::NotADirectory(path)) } else { Ok(directory) }
    }

    /// Its keys.
    pub fn keys(&self) -> &[PublicKey] {
        &self.keys
    }

    /// The body to serve. A signed response covers these very bytes.
    pub fn to_json(&self) -> String {
        let jwk = |key: &PublicKey| Jwk {
            kty: "OKP".into(),
            crv: "Ed25519".into(),
            kid: key.id(),
            x: key.x(),
            intended_use: "sig".into(),
        };
        let set = JwkSet { keys: self.keys.iter().map(jwk).collect() };
        serde_json::to_string(&set).expect("a JWK has only string keys")
    }
}
