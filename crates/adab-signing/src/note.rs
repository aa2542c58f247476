//! Signed notes (c2sp.org/signed-note): a text, an empty line, and a line for each signature.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use crate::{KeyDirectory, PublicKey, Signer};

const SIGNATURE_START: &str = "— ";
/// The format's number for Ed25519.
const ED25519: u8 = 1;

/// A note whose signatures have not been checked.
#[derive(Clone, Copy, Debug)]
pub struct Note<'a> {
    /// What is signed. It ends in a line feed.
    pub text: &'a str,
    signatures: &'a str,
}

impl Signer {
    /// A signed note of this text, which must end in a line feed. The key goes by its directory's host.
    pub fn sign_note(&self, text: &str) -> String {
        debug_assert!(text.ends_with('\n'));
        let name = &self.authority;
        let signature = self.key.sign(text.as_bytes());
        let bytes = [&key_hint(name, &self.public_key())[..], signature.as_ref()].concat();
        format!("{text}\n{SIGNATURE_START}{name} {}\n", BASE64_STANDARD.encode(bytes))
    }
}

impl<'a> Note<'a> {
    /// `None` unless it has the form of a signed note.
    pub fn parse(note: &'a str) -> Option<Self> {
        let (text, signatures) = note.split_at(note.rfind("\n\n")? + 1);
        let signatures = &signatures[1..];
        signatures.starts_with(SIGNATURE_START).then_some(Self { text, signatures })
    }

    /// The directory's key that signed it, if one did.
    pub fn signer_in(&self, directory: &KeyDirectory) -> Option<PublicKey> {
        self.signatures.lines().find_map(|line| {
            let (name, encoded) = line.strip_prefix(SIGNATURE_START)?.split_once(' ')?;
            let bytes = BASE64_STANDARD.decode(encoded).ok()?;
            let (hint, signature) = bytes.split_first_chunk()?;
            let mut named = directory.keys().iter().filter(|key| key_hint(name, key) == *hint);
            named.find(|key| key.verifies(self.text.as_bytes(), signature)).copied()
        })
    }

    /// The rest of the line that starts with this word.
    pub fn field(&self, name: &str) -> Option<&'a str> {
        self.text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))
    }
}

/// The four bytes by which a signature says which key made it.
fn key_hint(name: &str, key: &PublicKey) -> [u8; 4] {
    let hash = Sha256::new().chain_update(name).chain_update([b'\n', ED25519]).chain_update(key.0);
    let hash = hash.finalize();
    std::array::from_fn(|index| hash[index])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SigningKey;

    /// The example of the format's specification, with its verifier key.
    #[test]
    fn the_specifications_example_verifies_and_an_edit_does_not() {
        let key = BASE64_STANDARD.decode("AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k").unwrap();
        let directory = KeyDirectory::of([PublicKey(key[1..].try_into().unwrap())]);
        let note = "This is an example message.\n\n— example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n";
        let is_signed = |note, directory| Note::parse(note).unwrap().signer_in(directory).is_some();
        assert!(is_signed(note, &directory));
        let edited = note.replace("an example", "another");
        assert!(!is_signed(&edited, &directory));
        let other = KeyDirectory::of([SigningKey::generate().public_key()]);
        assert!(!is_signed(note, &other));
    }
}
