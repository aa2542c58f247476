//! Refines JSON Lines of `{"text": …, "language": …}` from standard input, for `bench/refine/compare.py`.

use std::hint::black_box;
use std::io;

use adab_refine::{Language, Words, find_flaw, find_personal, mask};
use serde::Deserialize;

#[derive(Deserialize)]
struct Document {
    text: String,
    language: String,
}

fn main() -> io::Result<()> {
    for line in io::stdin().lines() {
        let Document { text, language } = serde_json::from_str(&line?)?;
        let flaw = find_flaw(&text, Language::named(&language));
        black_box(Words::of(&text).signature());
        let mut personal = Vec::new();
        if !mask(&text).found.is_empty() {
            let found = find_personal(&text).into_iter();
            personal.extend(found.map(|(range, kind)| (kind, range.start, range.end)));
        }
        println!("{}", serde_json::json!({"flaw": flaw, "personal": personal}));
    }
    Ok(())
}
