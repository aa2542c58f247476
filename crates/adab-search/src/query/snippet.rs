//! Cuts a snippet or a passage out of a page's text.

const ELLIPSIS: char = '…';
/// Below this, every character goes to the text.
const SHORTEST_WITH_ELLIPSES: usize = 16;

fn ends_sentence(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '؟' | '।')
}

/// The text around a byte offset, in at most `limit` characters, ellipses included (U8).
pub(super) fn cut(text: &str, focus: usize, limit: usize, keep_lines: bool) -> String {
    let fits = text.chars().nth(limit).is_none();
    let (start, is_clean) =
        if fits { (0, true) } else { opening(text, text.floor_char_boundary(focus), limit / 3) };
    let (rest, has_ellipses) = (text[start..].trim_start(), limit >= SHORTEST_WITH_ELLIPSES);
    let mut snippet = String::from_iter((has_ellipses && !is_clean).then_some(ELLIPSIS));
    let room = limit - snippet.chars().count();
    if rest.chars().nth(room).is_none() {
        snippet.push_str(rest);
    } else {
        let mut ends = rest.char_indices().map(|(at, _)| at);
        let end = ends.nth(room - usize::from(has_ellipses)).unwrap_or(rest.len());
        // Scripts without spaces are cut between any two characters.
        let space = rest[..rest.ceil_char_boundary(end + 1)].rfind(char::is_whitespace);
        snippet.push_str(rest[..space.filter(|&at| at > end / 2).unwrap_or(end)].trim_end());
        snippet.extend(has_ellipses.then_some(ELLIPSIS));
    }
    if keep_lines { snippet } else { snippet.split_whitespace().collect::<Vec<_>>().join(" ") }
}

/// Where to begin, up to `lead` characters before the focus, and whether a sentence or a line begins there.
fn opening(text: &str, focus: usize, lead: usize) -> (usize, bool) {
    let (mut word, mut after) = (focus, ' ');
    for (at, c) in text[..focus].char_indices().rev().take(lead) {
        if matches!(c, '\n' | '。' | '！' | '？')
            || (ends_sentence(c) && after == ' ' && at + 1 < focus)
        {
            return (at + c.len_utf8(), true);
        }
        if at == 0 {
            return (0, true);
        }
        word = if c.is_whitespace() { at } else { word };
        after = c;
    }
    (word, focus == 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_snippet_begins_with_its_sentence_and_ends_with_a_word() {
        let text =
            "First things first. Then green tea is poured into cups, slowly and with great care.";
        let focus = text.find("tea").unwrap();
        assert_eq!(cut(text, focus, 42, false), "Then green tea is poured into cups,…");
        assert_eq!(cut(text, focus, 21, false), "…green tea is poured…");
        assert_eq!(cut(text, focus, 200, false), text);
    }

    proptest! {
        #![proptest_config(adab_testkit::seeded(500))]

        #[test]
        fn u8_no_snippet_is_longer_than_its_limit(
            text in "[a-cع茶 .。\n]{0,120}",
            focus in 0usize..400,
            limit in 1usize..60,
            keep_lines: bool,
        ) {
            prop_assert!(cut(&text, focus, limit, keep_lines).chars().count() <= limit);
        }
    }
}
