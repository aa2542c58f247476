use proptest::prelude::*;

use super::*;

fn terms(language: &str, text: &str) -> Vec<String> {
    let stemmer = Stemmer::of(language.parse().ok());
    query_words(text).iter().map(|word| stemmer.stem(word.text)).collect()
}

fn assert_one_term(language: &str, spellings: &str) {
    let mut terms = terms(language, spellings);
    assert_eq!(terms.len(), spellings.split(' ').count(), "{spellings}");
    terms.dedup();
    assert_eq!(terms.len(), 1, "{spellings}: {terms:?}");
}

#[test]
fn arabic_matches_across_diacritics_hamza_ta_marbuta_and_articles() {
    for spellings in [
        "مكتبة المَكْتَبَةُ مكتبه والمكتبة بالمكتبة للمكتبة وللمكتبات مكتـــبة ﻣﻜﺘﺒﺔ",
        "إدارة ادارة الإدارة الاداره أدارة ٱدارة",
        "مسؤول مسئول المسؤولون",
        "التزام الالتزام بالإلتزام",
        "وصول الوصول للوصول",
        "لغة اللغة للغة اللغات",
        "مستشفى مستشفي المستشفى",
        "شيء شئ الشيء",
        "قرآن القران",
        "٢٠٢٤ 2024 ۲۰۲۴",
    ] {
        assert_one_term("ar", spellings);
        assert_one_term("fr", spellings);
    }
    assert_ne!(terms("ar", "بطاقة"), terms("ar", "طاقة"));
}

#[test]
fn other_languages_have_their_own_stemmers() {
    assert_one_term("en", "Connects connected CONNECTION ｃｏｎｎｅｃｔ");
    assert_one_term("de", "Häuser Haus");
    assert_one_term("fr", "installée installer");
    assert_one_term("ru", "книга книгами");
    assert_one_term("ru", "packages package");
    assert_one_term("pl", "pakiet pakietami");
    assert_one_term("nb", "pakke pakkene");
    assert_one_term("tr", "İstanbul istanbul");
}

#[test]
fn a_word_with_accents_is_also_found_without_them() {
    let french = Stemmer::of("fr".parse().ok());
    assert!(french.stems("sécurité").contains(&french.stem("securite")));
}

#[test]
fn unspaced_scripts_give_pairs_and_scripts_are_split_apart() {
    let words = |text| query_words(text).iter().map(|word| word.text).collect::<Vec<_>>();
    assert_eq!(words("软件包apt。茶"), ["软件", "件包", "apt", "茶"]);
    assert_eq!(words("وDebian हिन्दी"), ["و", "Debian", "हिन्दी"]);
    assert_eq!(terms("ja", "ｻｰﾊﾞｰ"), terms("ja", "サーバー"));
}

proptest! {
    #![proptest_config(adab_testkit::seeded(300))]

    #[test]
    fn words_come_in_order_and_any_can_be_stemmed(text in "\\PC{0,40}", stemmer in 0u8..32) {
        let mut offsets = Vec::new();
        index_words(&text, |word| {
            assert!(text[word.offset..].starts_with(word.text));
            assert!(!Stemmer(stemmer).stems(word.text).is_empty());
            offsets.push(word.offset);
        });
        prop_assert!(offsets.is_sorted());
    }

    #[test]
    fn the_article_never_changes_an_arabic_stem(word in "[ابتدرسعفقكلمنهوي]{2,7}") {
        prop_assert_eq!(terms("ar", &word), terms("ar", &format!("ال{word}")));
    }
}
