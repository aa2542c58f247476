//! Ed25519 keys, and the file that holds a private one.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use rustls_pki_types::PrivatePkcs8KeyDer;
use rustls_pki_types::pem::PemObject;
use sha2::{Digest, Sha256};

use crate::{Error, read_text};

/// What precedes the seed in version 1 of PKCS#8 (RFC 8410), which OpenSSL and other libraries all read.
const PKCS8_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// A private key. It cannot be printed or serialised.
pub struct SigningKey(Ed25519KeyPair);

/// A public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub(crate) [u8; 32]);

impl SigningKey {
    /// A new key that is kept nowhere.
    pub fn generate() -> Self {
        Self::from_seed(&random())
    }

    /// The key with this seed, which a JWK calls `d`.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(Ed25519KeyPair::from_seed_unchecked(seed).expect("any 32 bytes are a seed"))
    }

    /// Makes a new key in a new file, which only its owner can read.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let seed = random();
        let body = BASE64_STANDARD.encode([PKCS8_PREFIX, &seed].concat());
        let write = || {
            // A temporary file is its owner's alone from the start, and is given its name only once it is whole.
            let path = std::path::absolute(path)?;
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            writeln!(file, "-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----")?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path).map_err(|failure| failure.error)
        };
        match write() {
            Ok(_) => Ok(Self::from_seed(&seed)),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                Err(Error::Exists(path.to_owned()))
            }
            Err(cause) => Err(Error::Io { path: path.to_owned(), cause: cause.kind().into() }),
        }
    }

    /// Reads a key in PKCS#8 PEM.
    pub fn read(path: &Path) -> Result<Self, Error> {
        // Secret stores hand out the key itself, and a message about a missing file would repeat it.
        if path.to_string_lossy().contains("PRIVATE KEY-----") {
            return Err(Error::NotAKey("the value of --signing-key names no file, and so".into()));
        }
        let der = PrivatePkcs8KeyDer::from_pem_slice(read_text(path)?.as_bytes()).ok();
        der.and_then(|der| Ed25519KeyPair::from_pkcs8_maybe_unchecked(der.secret_pkcs8_der()).ok())
            .map(Self)
            .ok_or_else(|| Error::NotAKey(path.to_owned()))
    }

    /// Its public half.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes"))
    }

    pub(crate) fn sign(&self, message: &[u8]) -> impl AsRef<[u8]> + use<> {
        self.0.sign(message)
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "SigningKey({})", self.public_key().id())
    }
}

impl PublicKey {
    /// Its JWK thumbprint (RFC 7638), which signatures name it by.
    pub fn id(&self) -> String {
        let jwk = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, self.x());
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(jwk))
    }

    pub(crate) fn x(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.0)
    }

    pub(crate) fn from_x(x: &str) -> Option<Self> {
        BASE64_URL_SAFE_NO_PAD.decode(x.trim_end_matches('=')).ok()?.try_into().ok().map(Self)
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ED25519, self.0).verify(message, signature).is_ok()
    }
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system has random numbers");
    bytes
}
