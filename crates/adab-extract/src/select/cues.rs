//! Words that give away a line's purpose. They only add to the evidence of the markup, which needs no language.

use std::sync::LazyLock;

use foldhash::HashMap;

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

/// The cues among the first words of a line, which is given in pieces.
pub(super) fn of<'a>(pieces: impl Iterator<Item = &'a str>) -> u8 {
    static BY_WORD: LazyLock<HashMap<u64, u8>> = LazyLock::new(|| {
        let words =
            CUES.iter().flat_map(|&(cue, words)| words.split(' ').map(move |word| (word, cue)));
        words.map(|(word, cue)| (key(word.as_bytes()), cue)).collect()
    });
    let by_word = &*BY_WORD;
    let starts = pieces.map(|text| &text.as_bytes()[..text.len().min(240)]);
    let (mut cues, mut count) = (0, 0);
    for start in starts {
        for word in start.split(|&byte| byte < b'A').filter(|word| word.len() > 1) {
            cues |= by_word.get(&key(word)).unwrap_or(&0);
            count += 1;
            if count == WORDS_READ {
                return cues;
            }
        }
    }
    cues
}

/// A hash that ignores the case of ASCII letters.
fn key(word: &[u8]) -> u64 {
    let folded = |byte: u8| u64::from(byte.to_ascii_lowercase());
    word.iter().fold(0, |key: u64, &byte| key.rotate_left(7) ^ folded(byte))
}
