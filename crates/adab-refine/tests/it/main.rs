//! Tests of near duplicates, personal data, quality and languages.

mod duplicates;
mod languages;
mod personal;
mod quality;

/// Words that do not repeat, from a seed.
fn words(seed: u64, count: usize) -> Vec<String> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    let mut letter = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(b'a' + ((state >> 33) % 26) as u8)
    };
    (0..count).map(|_| (0..6).map(|_| letter()).collect()).collect()
}
