use adab_refine::{Signature, Words};

use crate::words;

fn signature(words: &[String]) -> Signature {
    Words::of(&words.join(" ")).signature().unwrap()
}

#[test]
fn spelling_digits_and_punctuation_make_no_difference() {
    let same = |one, other| Words::of(one).signature() == Words::of(other).signature();
    assert!(same("إِلَى المدرسـة، في ٢٠٢٤ ذهب أحمد!", "الي المدرسه في 2024 ذهب احمد"));
    assert!(same("Café CRÈME, s'il vous plaît", "cafe creme s’il vous plai\u{302}t."));
    assert!(!same("the price in May was 12", "the price in May was 13"));
    assert_eq!(Words::of(" — … ").signature(), None);
}

#[test]
fn words_are_counted_as_a_reader_would() {
    assert_eq!(Words::of("A well-known value — 3.14, كَتَبَ it's").count(), 6);
    assert_eq!(Words::of("你好世界").count(), 4);
}

#[test]
fn the_estimate_is_close_to_the_true_similarity() {
    let estimates = (0..40).map(|seed| {
        let text = words(seed, 304);
        signature(&text[..204]).similarity(&signature(&text[100..]))
    });
    let mean = estimates.sum::<f64>() / 40.0;
    assert!((mean - 1.0 / 3.0).abs() < 0.03, "{mean}");
}
