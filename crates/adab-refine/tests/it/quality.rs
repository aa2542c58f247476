use adab_refine::{Flaw, Language, find_flaw};

use crate::words;

fn lines(count: u64, line: impl Fn(String) -> String) -> String {
    (0..count).map(|seed| line(words(seed, 12).join(" "))).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_rule_names_its_flaw() {
    let good = lines(10, |words| format!("the {words} and more."));
    let cases = [
        (good.clone(), None),
        (format!("{good}\n{good}"), Some(Flaw::RepeatedLines)),
        (format!("{good} {}", "buy now ".repeat(60)), Some(Flaw::TopNgram)),
        (format!("{good} {}", good.replace('\n', " ")), Some(Flaw::RepeatedNgrams)),
        (lines(10, |words| words), Some(Flaw::FewSentences)),
        (
            good.replace(' ', "\n")
                .replace("the\n", "")
                .replace("\nand\nmore.", "")
                .replace('\n', ".\n"),
            Some(Flaw::List),
        ),
        (lines(3, |words| words + "."), Some(Flaw::Short)),
        (lines(10, |words| format!("- {words}.")), Some(Flaw::Bullets)),
        (lines(10, |words| words + "..."), Some(Flaw::Ellipses)),
        (lines(10, |words| words.replace(' ', ", ") + "."), Some(Flaw::FewLetters)),
        (lines(10, |words| words + "."), Some(Flaw::FewStopWords)),
    ];
    for (text, flaw) in cases {
        assert_eq!(find_flaw(&text, Language::named("en")), flaw, "{text}");
    }
}

#[test]
fn each_language_has_its_own_stop_words() {
    let text = lines(10, |words| format!("في {words} من."));
    assert_eq!(find_flaw(&text.replace("من.", "من هنا."), Language::named("ar")), None);
    assert_eq!(find_flaw(&text, Language::named("fr")), Some(Flaw::FewStopWords));
}
