use adab_refine::{Signature, Words, originals};

use crate::words;

fn signature(words: &[String]) -> Signature {
    Words::of(&words.join(" ")).signature().unwrap()
}

fn originals_of(texts: &[Vec<String>]) -> Vec<u32> {
    let signatures: Vec<_> = texts.iter().map(|text| signature(text)).collect();
    originals(signatures.len() as u32, |text| &signatures[text as usize])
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

#[test]
fn a_copy_with_small_edits_gives_way_to_the_first() {
    let text = words(1, 400);
    let copies = (0..50).map(|seed| [text.clone(), words(100 + seed, 12)].concat());
    let texts: Vec<_> = [words(2, 400), text.clone()].into_iter().chain(copies).collect();
    assert_eq!(originals_of(&texts), [vec![0], vec![1; 51]].concat());
}

#[test]
fn pages_of_one_template_are_not_chained_together() {
    let texts: Vec<_> =
        (0..300).map(|seed| [words(1, 100), words(100 + seed, 55)].concat()).collect();
    assert_eq!(originals_of(&texts), (0..300).collect::<Vec<_>>());
}
