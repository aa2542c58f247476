//! Turns extracted text into a corpus: finds near duplicates, masks personal data and judges quality. There is no I/O.
//!
//! ```
//! use adab_refine::{Flaw, Language, Words, find_flaw, mask};
//!
//! let text = "Write to huda@example.org, or call ٠٥٠ ١٢٣ ٤٥٦٧, before 2031.";
//! assert_eq!(mask(text).text, "Write to [email], or call [phone], before 2031.");
//! assert_eq!(Words::of("Tides, twice a day").signature(), Words::of("tides twice a day.").signature());
//! assert_eq!(find_flaw("Too short to learn from.", Language::of("en", text)), Some(Flaw::TopNgram));
//! ```

mod chars;
mod language;
mod minhash;
mod model;
mod personal;
mod quality;
mod words;

pub use language::{Language, LanguageFilter};
pub use minhash::Signature;
pub use model::LanguageModel;
pub use personal::{Masked, Personal, find_personal, mask};
pub use quality::{Flaw, find_flaw};
pub use words::Words;
