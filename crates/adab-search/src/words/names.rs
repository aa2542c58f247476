//! The terms that stand for a whole title, heading, link text or site, so that a query which is one finds it at once.

use super::{fold, query_words, spelling};

/// What parts a title, as in `Slices - The Book`.
const SEPARATORS: [&str; 7] = [" - ", " | ", " – ", " — ", " · ", " :: ", " » "];
const LONGEST_NAME_BYTES: usize = 400;
const LONGEST_SUGGESTION_CHARS: usize = 100;

/// Where a name comes from. Its value is the first byte of its terms, and sorts before the letters.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Name {
    /// A title, or a part of one.
    Title = b'=',
    /// A heading or a defined term, without its arguments or its remark.
    Heading = b'#',
    /// The last part of such a name that is qualified, as `join` is of `str.join`.
    Member = b'.',
    /// Either of those in its own letter case, where it is ASCII, so that `Path` is not `path`.
    Verbatim = b'\'',
    /// The name of a function that a heading defines.
    Function = b')',
    /// An identifier that a line begins with, as a signature or a table's row does.
    Entry = b'(',
    /// The text of a link to the page.
    Link = b'>',
    /// The text of a link from the page's main text to another page.
    Reference = b'<',
}

impl Name {
    /// The one term for a text. A section's number does not count.
    pub fn of(self, text: &str) -> Option<String> {
        let words = query_words(text);
        let numbers =
            words.iter().take_while(|word| word.text.chars().all(char::is_numeric)).count();
        let words = &words[if numbers < words.len() { numbers } else { 0 }..];
        let name = match self {
            Self::Verbatim if !text.is_ascii() => return None,
            Self::Verbatim => text.trim().trim_end_matches("()").to_owned(),
            _ => Vec::from_iter(words.iter().map(|word| spelling(word.text))).join(" "),
        };
        // Names are many and long, and a term costs by its length.
        let hash = crc32fast::hash(name.as_bytes());
        let is_name = !words.is_empty() && name.len() <= LONGEST_NAME_BYTES;
        is_name.then(|| format!("{}{hash:08x}", char::from(self as u8)))
    }
}

/// The names that a page with this title goes by: the whole title, and each of its parts.
pub(crate) fn title_names(title: &str) -> Vec<String> {
    let parted = SEPARATORS.iter().fold(title.to_owned(), |title, it| title.replace(it, "\n"));
    parted.lines().chain([title]).filter_map(|text| Name::Title.of(without_label(text))).collect()
}

/// The names of a section. `class pathlib.Path(*parts)` goes by `pathlib.Path` and by `Path`.
pub(crate) fn heading_names(heading: &str) -> Vec<String> {
    let heading = without_label(heading);
    let head = heading.split(['(', '[', '=']).next().unwrap_or(heading);
    let is_call = heading[head.len()..].starts_with('(') && !head.ends_with(' ');
    let last_word =
        head.split_whitespace().next_back().filter(|word| is_call || word.contains(['.', '_']));
    let identifier = last_word.unwrap_or(head).trim_matches(|c: char| !c.is_alphanumeric());
    let member = identifier.rsplit_once(['.', ':']).map(|(_, member)| member);
    let written = last_word.unwrap_or(head);
    let written_member = last_word.and_then(|word| word.rsplit(['.', ':']).next());
    let mut names = Vec::from([heading, head, identifier].map(|text| Name::Heading.of(text)));
    names.push(member.and_then(|member| Name::Member.of(member)));
    for text in [head, written].into_iter().chain(written_member) {
        names.push(Name::Verbatim.of(text));
        if is_call {
            names.push(Name::Function.of(text));
        }
    }
    names.into_iter().flatten().collect()
}

/// The names of what a text defines outside its headings.
pub(crate) fn entry_names(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| {
        let end = line.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len());
        let (identifier, rest) = line.split_at(end);
        let is_entry = rest.is_empty()
            || identifier.contains('_')
            || rest.starts_with(['(', '\t', '='])
            || rest.starts_with(" (");
        if is_entry { Name::Entry.of(identifier) } else { None }
    })
}

/// A heading without a label such as `Chapter 11.` or `F.3.` before it.
pub(crate) fn without_label(heading: &str) -> &str {
    let mut words = heading.split_whitespace().take(2);
    let is_number = |word: &&str| {
        word.ends_with('.')
            && word
                .split_terminator('.')
                .all(|part| part.len() == 1 || part.chars().all(char::is_numeric))
    };
    let rest = words.find(is_number).and_then(|number| heading.split_once(number));
    rest.map(|(_, rest)| rest.trim_start()).filter(|rest| !rest.is_empty()).unwrap_or(heading)
}

/// The term of the pages that are on this host or under it, and under this path.
pub(crate) fn site_term(host: &str, path: &str) -> String {
    format!("@{}{}", host.trim_start_matches("www."), path.trim_end_matches('/'))
}

/// A title or heading that may complete a query.
pub(crate) struct Suggestion<'a> {
    pub text: &'a str,
    pub is_title: bool,
}

impl<'a> Suggestion<'a> {
    /// Its terms: a [key](suggestion_key), and then the text itself. A title is found from any of its first words.
    pub fn terms(&self) -> Vec<String> {
        let text = without_label(self.text).trim_end_matches(['¶', '#', ' ']);
        if text.chars().nth(LONGEST_SUGGESTION_CHARS).is_some() {
            return Vec::new();
        }
        let (starts, kind) = if self.is_title { (5, '\u{1}') } else { (1, '\u{2}') };
        let words = query_words(text).into_iter().take(starts);
        words.map(|word| format!("{}{kind}{text}", suggestion_key(&text[word.offset..]))).collect()
    }

    pub fn of_term(term: &'a str) -> Option<Self> {
        let (key, text) = term.split_once(['\u{1}', '\u{2}'])?;
        Some(Self { text, is_title: term.as_bytes()[key.len()] == 1 })
    }
}

/// The form in which typed text is compared with the start of a suggestion.
pub(crate) fn suggestion_key(text: &str) -> String {
    let words: Vec<String> = query_words(text).iter().map(|word| fold(word.text)).collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_goes_by_what_it_defines() {
        for (heading, kind, name) in [
            ("print(*objects, sep=' ')", Name::Heading, "print"),
            ("print(*objects, sep=' ')", Name::Function, "print()"),
            ("class pathlib.Path(*parts)", Name::Heading, "pathlib path"),
            ("class pathlib.Path(*parts)", Name::Member, "path"),
            ("class pathlib.Path(*parts)", Name::Verbatim, "Path"),
            ("object.__len__(self)", Name::Verbatim, "__len__()"),
            ("work_mem (integer)", Name::Heading, "work_mem"),
            ("Appendix B. Date Support", Name::Heading, "date support"),
            ("٣.٢. الشبكة", Name::Heading, "شبكه"),
        ] {
            assert!(heading_names(heading).contains(&kind.of(name).unwrap()), "{heading}: {name}");
        }
        assert!(!heading_names("class Path(*parts)").contains(&Name::Verbatim.of("path").unwrap()));
    }
}
