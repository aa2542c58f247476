//! HTTP Message Signatures (RFC 9421), as Web Bot Auth profiles them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::key::random;
use crate::{KeyDirectory, Signer};

/// How long a request's signature is valid. It allows for clocks that differ, and leaves little time for a replay.
const REQUEST_LIFE_SECONDS: i64 = 300;
/// The name of the signature, and of its member of `Signature-Agent`.
const LABEL: &str = "sig1";

/// A header's name in lower case, and its value.
pub type Header = (&'static str, String);

/// How `Signature-Agent` is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum SignatureAgentForm {
    /// A bare string, which is all that Cloudflare accepts today
    #[default]
    String,
    /// A dictionary, as the newer drafts want it
    Dictionary,
}

/// What a signature says of itself.
struct Parameters<'a> {
    created: i64,
    expires: i64,
    nonce: Option<&'a str>,
    tag: &'a str,
}

impl Signer {
    /// The headers that sign a request. `authority` is the value of its `Host` header.
    pub fn sign_request(&self, authority: &str, now: Timestamp) -> [Header; 3] {
        let nonce = BASE64_STANDARD.encode(random::<64>());
        let created = now.as_second();
        self.request_headers(authority, LABEL, created, created + REQUEST_LIFE_SECONDS, &nonce)
    }

    fn request_headers(
        &self,
        authority: &str,
        member: &str,
        created: i64,
        expires: i64,
        nonce: &str,
    ) -> [Header; 3] {
        let directory = format!("\"{}\"", self.identity.directory);
        let (agent, component) = match self.form {
            SignatureAgentForm::String => (directory.clone(), "\"signature-agent\"".to_owned()),
            SignatureAgentForm::Dictionary => {
                (format!("{member}={directory}"), format!("\"signature-agent\";key=\"{member}\""))
            }
        };
        let covered = [("\"@authority\"", authority), (&component, &directory)];
        let parameters = Parameters { created, expires, nonce: Some(nonce), tag: "web-bot-auth" };
        let [input, signature] = self.sign_message(covered, &parameters);
        [("signature-agent", agent), input, signature]
    }

    /// The headers to serve a directory with, which show that its origin holds this key.
    pub fn sign_directory(
        &self,
        directory: &KeyDirectory,
        created: Timestamp,
        expires: Timestamp,
    ) -> [Header; 3] {
        let digest = BASE64_STANDARD.encode(Sha256::digest(directory.to_json()));
        let digest = format!("sha-256=:{digest}:");
        let covered = [("\"@authority\";req", &*self.authority), ("\"content-digest\"", &digest)];
        let parameters = Parameters {
            created: created.as_second(),
            expires: expires.as_second(),
            nonce: None,
            tag: "http-message-signatures-directory",
        };
        let [input, signature] = self.sign_message(covered, &parameters);
        [("content-digest", digest), input, signature]
    }

    /// Signs two components, each given by its identifier and its value.
    fn sign_message(&self, covered: [(&str, &str); 2], parameters: &Parameters<'_>) -> [Header; 2] {
        let [(first, first_value), (second, second_value)] = covered;
        let Parameters { created, expires, nonce, tag } = parameters;
        let key_id = &self.identity.key_id;
        let nonce = nonce.map(|nonce| format!(";nonce=\"{nonce}\"")).unwrap_or_default();
        let input = format!(
            "({first} {second});created={created};keyid=\"{key_id}\";alg=\"ed25519\";expires={expires}{nonce};tag=\"{tag}\""
        );
        let base = format!(
            "{first}: {first_value}\n{second}: {second_value}\n\"@signature-params\": {input}"
        );
        let signature = BASE64_STANDARD.encode(self.key.sign(base.as_bytes()));
        [
            ("signature-input", format!("{LABEL}={input}")),
            ("signature", format!("{LABEL}=:{signature}:")),
        ]
    }
}

/// The vectors are those that the draft and cloudflare/web-bot-auth publish for the Ed25519 test key of RFC 9421.
#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_URL_SAFE_NO_PAD;

    use super::*;
    use crate::SigningKey;

    const CREATED: i64 = 1_735_689_600;
    const FAR_OFF: i64 = 4_889_289_600;

    fn signer() -> Signer {
        let seed = BASE64_URL_SAFE_NO_PAD.decode("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU");
        let key = SigningKey::from_seed(&seed.unwrap().try_into().unwrap());
        Signer::new(key, "https://signature-agent.test").unwrap()
    }

    #[test]
    fn i8_the_public_vector_for_the_string_form_is_reproduced() {
        let nonce = "e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==";
        let [agent, _, signature] =
            signer().request_headers("example.com", LABEL, CREATED, CREATED + 3600, nonce);
        assert_eq!(signer().identity.key_id, "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U");
        assert_eq!(agent.1, "\"https://signature-agent.test\"");
        assert_eq!(
            signature.1,
            "sig1=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==:"
        );
    }

    #[test]
    fn i8_the_public_vector_for_the_dictionary_form_is_reproduced() {
        let nonce = "n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==";
        let signer = signer().with_form(SignatureAgentForm::Dictionary);
        let [agent, _, signature] =
            signer.request_headers("example.com", "agent2", CREATED, FAR_OFF, nonce);
        assert_eq!(agent.1, "agent2=\"https://signature-agent.test\"");
        assert_eq!(
            signature.1,
            "sig1=:RdNFx5Bj6au3YgAMQL/RzmUlZE8QZLIaXGRpw985hWnwPfMxT228NMk6ehRS1PSl4e8PhbNZACSanGdhEwYCCg==:"
        );
    }

    #[test]
    fn i8_the_public_vector_for_a_directorys_response_is_reproduced() {
        let [created, expires] = [CREATED, FAR_OFF].map(|it| Timestamp::from_second(it).unwrap());
        let directory = KeyDirectory::of([signer().public_key()]);
        let [digest, _, signature] = signer().sign_directory(&directory, created, expires);
        assert_eq!(digest.1, "sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:");
        assert_eq!(
            signature.1,
            "sig1=:yiHq0TXrbpzbmlttAQMpYoAufitFJUWuNsakB7QQMoN0EHbo5o51bZRVR8az/ptTWCwllix9clrKXfGKwdPzBg==:"
        );
    }
}
