//! Words that give away a line's purpose. They only add to the evidence of the markup, which needs no language.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::block::{each_word, key_of};
use crate::outline::{Line, Outline};

/// A call to action.
pub(super) const ACTION: u8 = 1;
pub(super) const SMALL_PRINT: u8 = 1 << 1;
/// A pointer to other pages.
pub(super) const POINTER: u8 = 1 << 2;
/// Readers' comments.
pub(super) const COMMENT: u8 = 1 << 3;
/// A byline, a date or a credit.
pub(super) const BYLINE: u8 = 1 << 4;
/// A shop's controls.
pub(super) const SHOP: u8 = 1 << 5;

const CUES: [(u8, &str); 6] = [
    (
        ACTION,
        "share subscribe subscribing newsletter follow sign signup login log register join click download contact \
     email inbox facebook twitter linkedin instagram pinterest whatsapp print donate \
     شارك مشاركة اشترك الاشتراك تابعونا تابعنا سجل تسجيل اضغط انقر فيسبوك تويتر واتساب طباعة البريدية \
     teilen abonnieren anmelden partager abonnez compartir suscríbete compartilhar condividi",
    ),
    (
        SMALL_PRINT,
        "cookie cookies privacy copyright © reserved terms disclaimer disclosure affiliate advertisement sponsored \
     javascript browser commission الحقوق محفوظة الخصوصية إعلان الارتباط datenschutz anzeige publicité publicidad",
    ),
    (
        POINTER,
        "related also more recent popular latest next previous recommended similar trending read view see explore back \
     اقرأ إقرأ أيضا أيضاً أيضًا المزيد صلة متعلقة الأكثر التالي السابق يعجبك يهمك شاهد انظر مرتبط پیشنهادی بیشتر بخوانید \
     ähnliche weiterlesen aussi lire también relacionadas relacionados leia",
    ),
    (
        COMMENT,
        "comment comments reply replies says said wrote responses reviews تعليق تعليقات التعليقات تعليقك رد \
     kommentar kommentare commentaire commentaires comentarios comentários",
    ),
    (
        BYLINE,
        "posted published updated ago min author tags tagged category categories filed joined posts photo image credit \
     getty edited بقلم كتب نشر تحديث منذ الكاتب الوسوم وسوم تصوير foto autor auteur",
    ),
    (
        SHOP,
        "cart shipping stock checkout wishlist quantity sort filter sale buy shop compare السلة الشحن الكمية",
    ),
];

const WORDS_READ: usize = 10;

/// The cues of a line that is short enough to be a label. A long heading has such words by chance.
pub(super) fn of_label(line: &Line, cues: u8) -> u8 {
    if line.counts.weight < 32 { cues } else { 0 }
}

/// Whether a line is a label such as "Related stories".
pub(super) fn points_elsewhere(outline: &Outline<'_>, line: &Line) -> bool {
    of_label(line, of(outline, line)) & POINTER != 0
}

/// The cues among the first words of a line.
pub(super) fn of(outline: &Outline<'_>, line: &Line) -> u8 {
    static BY_WORD: LazyLock<HashMap<u64, u8>> = LazyLock::new(|| {
        let words =
            CUES.iter().flat_map(|&(cue, words)| words.split(' ').map(move |word| (word, cue)));
        words.map(|(word, cue)| (key_of(word), cue)).collect()
    });
    let by_word = &*BY_WORD;
    let (mut cues, mut count) = (0, 0);
    for run in outline.runs[line.runs.clone()].iter().take(4) {
        let start = &run.text.as_bytes()[..run.text.len().min(240)];
        each_word(
            start,
            |block| block.between(b'A', 0xFF),
            |block, word| {
                count += usize::from(word.len() > 1);
                cues |= by_word.get(&block.key(word)).unwrap_or(&0);
                count < WORDS_READ
            },
        );
        if count == WORDS_READ {
            break;
        }
    }
    cues
}
