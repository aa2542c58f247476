//! Takes pieces from all over a text, and tells the script of each.

/// Only this much of a long text is looked at.
const WINDOWS: usize = 10;
const WINDOW_BYTES: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Script {
    Latin,
    Cyrillic,
    Arabic,
    /// Chinese characters, kana and hangul.
    EastAsian,
    Other,
}

const SCRIPTS: [Script; 5] =
    [Script::Latin, Script::Cyrillic, Script::Arabic, Script::EastAsian, Script::Other];

/// A line, or a part of one.
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub script: Script,
    /// How much it says, in Latin letters.
    pub weight: usize,
}

/// Evenly spaced pieces of a text, without its code and figures unless it has nothing else.
pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let stride = text.len() / WINDOWS;
    let window = |number: usize| {
        let start = text.floor_char_boundary(number * stride);
        let window = &text[start..text.floor_char_boundary(start + WINDOW_BYTES)];
        // The words at its ends are cut.
        let inner = window
            .split_once(' ')
            .and_then(|(_, rest)| rest.rsplit_once(' '))
            .map(|(inner, _)| inner);
        match inner {
            _ if number == 0 => window,
            Some(inner) if inner.len() > WINDOW_BYTES / 2 => inner,
            _ => window,
        }
    };
    let windows: Vec<&str> =
        if stride > WINDOW_BYTES { (0..WINDOWS).map(window).collect() } else { vec![text] };
    let lines = || windows.iter().flat_map(|window| window.lines());
    let prose: Vec<Piece<'_>> = lines().filter(|line| !is_code(line)).filter_map(weigh).collect();
    if prose.iter().any(|piece| piece.weight >= 30) {
        prose
    } else {
        lines().filter_map(weigh).collect()
    }
}

fn is_code(line: &str) -> bool {
    let symbols = count(line, |byte| byte.is_ascii_graphic() & !byte.is_ascii_alphabetic());
    symbols * 7 > line.len() || line.starts_with([' ', '\t']) || line.ends_with([';', '{'])
}

/// How many bytes of a text pass a test. Sums of one byte let the compiler test many at once.
fn count(text: &str, test: impl Fn(u8) -> bool) -> usize {
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(test(byte))).sum::<u8>();
    text.as_bytes().chunks(128).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

pub(super) fn script_of(c: char) -> Option<Script> {
    match c {
        'a'..='z' | 'A'..='Z' | 'À'..='ɏ' | 'ə' | 'Ḁ'..='ỿ' => Some(Script::Latin),
        '\0'..='\u{36F}' => None,
        '\u{400}'..='\u{52F}' => Some(Script::Cyrillic),
        '\u{620}'..='\u{65F}'
        | '\u{66E}'..='\u{6D5}'
        | '\u{750}'..='\u{77F}'
        | '\u{FB50}'..='\u{FDFF}'
        | '\u{FE70}'..='\u{FEFC}' => Some(Script::Arabic),
        '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' => {
            Some(Script::EastAsian)
        }
        _ => c.is_alphabetic().then_some(Script::Other),
    }
}

/// Text in other scripts is strewn with Latin names, commands and URLs, so a line goes to another script as
/// soon as that has a fair part of it.
fn weigh(text: &str) -> Option<Piece<'_>> {
    let mut weights = [0; SCRIPTS.len()];
    if text.is_ascii() {
        weights[0] = count(text, |byte| byte.is_ascii_alphabetic());
    } else {
        for script in text.chars().filter_map(script_of) {
            weights[script as usize] += if script == Script::EastAsian { 3 } else { 1 };
        }
    }
    let weight: usize = weights.iter().sum();
    let other = SCRIPTS[1..].iter().copied().max_by_key(|&script| weights[script as usize])?;
    let script = if weights[other as usize] * 3 > weight { other } else { Script::Latin };
    (weight > 0).then_some(Piece { text, script, weight })
}

pub(super) fn main_script(pieces: &[Piece<'_>]) -> Option<Script> {
    let weight = |script: Script| {
        pieces.iter().filter(|it| it.script == script).map(|it| it.weight).sum::<usize>()
    };
    SCRIPTS.into_iter().max_by_key(|&script| weight(script)).filter(|_| !pieces.is_empty())
}
