//! One Ed25519 key signs a crawler's requests, its log and its releases, so that others can tell who made them.
//!
//! - A [`Signer`] gives the headers of Web Bot Auth (RFC 9421), and signs [`Note`]s (C2SP's signed-note format).
//! - A [`KeyDirectory`] is the public half, which sites and auditors check both with.
//!
//! ```
//! use adab_signing::{KeyDirectory, Note, Signer, SigningKey};
//!
//! let key = SigningKey::generate();
//! let directory = KeyDirectory::of([key.public_key()]);
//! let signer = Signer::new(key, "https://bot.example.org")?;
//!
//! let signed = signer.sign_note("the log ends here\n");
//! assert!(Note::parse(&signed).unwrap().signer_in(&directory).is_some());
//! # Ok::<(), adab_signing::Error>(())
//! ```

mod directory;
mod key;
mod messages;
mod note;
mod options;
mod signer;

use std::io;
use std::path::PathBuf;

pub use directory::KeyDirectory;
pub use key::{PublicKey, SigningKey};
pub use messages::{Header, SignatureAgentForm};
pub use note::Note;
pub use options::SigningOptions;
pub use signer::{Signer, SigningIdentity};

/// Why nothing can be signed or checked. No message holds any of a private key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A key file or a key directory cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A new key would replace a file.
    #[error("{} is there already, and a key is never overwritten; choose another name", .0.display())]
    Exists(PathBuf),
    /// The file holds something else.
    #[error("{} is not an unencrypted Ed25519 private key in PKCS#8 PEM; `adab key FILE` makes one", .0.display())]
    NotAKey(PathBuf),
    /// The file holds something else.
    #[error("{} is not a key directory with an Ed25519 key; `adab policy` writes one as {}", .0.display(), KeyDirectory::PATH)]
    NotADirectory(PathBuf),
    /// The directory's address is not one that verifiers use.
    #[error(
        "--key-directory must be an https origin such as https://bot.example.org, under which /{} is served",
        KeyDirectory::PATH
    )]
    DirectoryUrl,
    /// One option needs the other.
    #[error(
        "--signing-key and --key-directory go together: sites look the key up in the directory"
    )]
    Incomplete,
}

/// A small text file, however an editor saved it.
fn read_text(path: &std::path::Path) -> Result<String, Error> {
    use io::Read;
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
