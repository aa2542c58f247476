use adab_extract::language;

use crate::PROSE;

#[test]
fn the_text_decides_and_not_the_label() {
    for (text, expected) in [
        (PROSE, "en"),
        ("ارتفع منسوب النهر طوال الليل، وفي الصباح كانت الحقول تحت الماء.", "ar"),
        ("يثبّت الأمر apt install الحزمة مع اعتمادياتها", "ar"),
        ("آب رودخانه تمام شب بالا آمد و صبح کشتزارهای پایین زیر آب بودند.", "fa"),
        ("رات بھر دریا کا پانی چڑھتا رہا اور صبح تک کھیت ڈوب چکے تھے۔", "ur"),
        ("ټوله شپه د سیند اوبه لوړې شوې او سهار ځمکې تر اوبو لاندې وې.", "ps"),
        ("使用 apt install 命令可以安装软件包及其依赖。", "zh"),
        ("川は一晩中増水し、朝には畑が水に沈んでいた。", "ja"),
        ("강물이 밤새 불어나 아침에는 밭이 물에 잠겼다.", "ko"),
        (
            "Река поднималась всю ночь, и к утру нижние поля полностью оказались под водой, чего никто не ожидал.",
            "ru",
        ),
        (
            "Der Fluss stieg die ganze Nacht, und am Morgen standen die unteren Felder unter Wasser.",
            "de",
        ),
    ] {
        for label in [None, Some("en-US"), Some("ar-MA"), Some("fa"), Some("fr")] {
            assert_eq!(language(text, label), Some(expected), "{text} as {label:?}");
        }
    }
}

#[test]
fn code_does_not_outvote_the_prose_around_it() {
    let code = "    let total = items.iter().map(|item| item.price).sum();\n".repeat(30);
    assert_eq!(
        language(
            &format!("يجمع هذا المثال أسعار العناصر كلها، ثم يحفظ الناتج في متغير جديد.\n{code}"),
            None
        ),
        Some("ar")
    );
}

#[test]
fn the_label_settles_what_the_text_cannot() {
    let malay = "Air sungai naik sepanjang malam dan pada waktu pagi semua ladang yang rendah telah ditenggelami air.";
    assert_eq!(language(malay, Some("ms_MY")), Some("ms"));
    assert_eq!(language("Nos horaires", Some("fr")), Some("fr"));
}

#[test]
fn text_without_letters_has_no_language() {
    assert_eq!(language("", Some("en")), None);
    assert_eq!(language("12:30 — ١٢٣", None), None);
}

#[test]
fn a_language_that_cannot_be_told_is_the_declared_one_or_none() {
    let albanian = "Dy anije janë nisur sot nga porti, pas një jave me erë të fortë. Sipas raportit të drejtorisë, udhëtarët e parë arritën në ishull.";
    for label in [None, Some("en"), Some("sq")] {
        assert_eq!(language(albanian, label), Some("sq"));
    }
    let maori = "I piki te awa i te pō katoa, ā, i te ata kua ngaro ngā māra katoa ki raro i te wai, kāore he tangata i mōhio.";
    assert_eq!(language(maori, Some("mi")), Some("mi"));
    assert_eq!(language(maori, None), None);
}

#[test]
fn the_score_is_the_share_of_the_text_in_the_language() {
    let german =
        "Der Fluss stieg die ganze Nacht, und am Morgen standen die unteren Felder unter Wasser.";
    let score = |text: &str| adab_extract::detect_language(text, Some("en")).unwrap().score;
    assert_eq!(score(PROSE), 1.0);
    assert!((0.7..0.8).contains(&score(&[PROSE, PROSE, german, PROSE].join("\n"))));
}

#[test]
fn a_close_relative_is_never_given_its_neighbour_s_name() {
    for (text, own, undeclared) in [
        (
            "Tokom prošle sedmice je rijeka porasla, a hiljade ljudi su ostale bez struje, što se nije desilo od rata, ali niko ne zna da li će biti bolje.",
            "bs",
            None,
        ),
        (
            "Tijekom prošlog tjedna je rijeka porasla, a tisuće ljudi su ostale bez struje, što se nije dogodilo od rata, ali nitko ne zna hoće li biti bolje.",
            "hr",
            Some("hr"),
        ),
        (
            "राति भरि नदीक पानि बढ़ैत रहल आ भोर धरि सभ खेत डूबि गेल छल, मुदा लोक सभ केँ कोनो खबरि नहि अछि।",
            "mai",
            None,
        ),
        (
            "रात भर नदी का पानी बढ़ता रहा और सुबह तक सभी खेत डूब गए थे, लेकिन लोगों को इसकी कोई खबर नहीं है।",
            "hi",
            Some("hi"),
        ),
    ] {
        assert_eq!(language(text, None), undeclared, "{text}");
        assert_eq!(language(text, Some(own)), Some(own), "{text}");
    }
    let malay = "Air sungai naik sepanjang malam kerana hujan, dan semua ladang yang rendah telah ditenggelami air pada pagi itu.";
    assert!(matches!(language(malay, None), None | Some("ms")));
    let low_german = "Die Datei kann nich opmaakt warrn, weil se nich in de List is und das Programm sie nich finnen kann.";
    assert_eq!(language(low_german, Some("nds")), Some("nds"));
}
