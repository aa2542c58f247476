use adab_refine::{Language, LanguageFilter, LanguageModel};
use fasttext::FastText;
use fasttext::args::{Args, LossName, ModelName};

#[test]
fn a_language_goes_by_its_tag_its_code_or_its_name() {
    for typed in ["ar", "AR-eg", "ara", "arb", "arb_Arab", " arb-arab"] {
        assert_eq!(Language::named(typed).map(Language::name), Some("arb_Arab"), "{typed}");
    }
    for (name, tag) in
        [("eng_Latn", "en"), ("zh-Hant", "zh"), ("arz_Arab", "arz"), ("ckb_Arab", "ckb")]
    {
        assert_eq!(Language::named(name).map(Language::tag), Some(tag));
    }
    for unknown in ["arabic", "xx", "", "arb_Cyrl"] {
        assert_eq!(Language::named(unknown), None, "{unknown}");
    }
    assert_eq!(Language::of("sr", "Dobar dan").unwrap().name(), "srp_Latn");
    assert_eq!(Language::of("sr", "Добар дан").unwrap().name(), "srp_Cyrl");
}

#[test]
fn a_tag_takes_dialects_and_a_name_does_not() {
    let takes =
        |typed, name| LanguageFilter::parse(typed).unwrap().matches(Language::named(name).unwrap());
    assert!(takes("ar", "ary_Arab") && takes("ary", "ary_Arab") && takes("arb_Arab", "ar"));
    assert!(!takes("arb_Arab", "ary_Arab") && !takes("ary", "ar") && !takes("ar", "fa"));
}

#[test]
fn a_model_tells_dialects_and_their_share() {
    let (egyptian, moroccan) =
        ("انا عايز اروح دلوقتي ازاي كده مش عارف ", "بغيت نمشي دابا كيفاش بزاف واش ديال ");
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("train.txt");
    let lines = format!("__label__arz_Arab {egyptian}\n__label__ary_Arab {moroccan}\n");
    std::fs::write(&input, lines.repeat(50)).unwrap();
    let (model, loss) = (ModelName::Supervised, LossName::Softmax);
    let args = Args {
        input,
        model,
        loss,
        dim: 8,
        bucket: 0,
        maxn: 0,
        min_count: 1,
        lr: 1.0,
        thread: 1,
        verbose: 0,
        ..Args::default()
    };
    let mut bytes = Vec::new();
    FastText::train(args).unwrap().save(&mut bytes).unwrap();

    let model = LanguageModel::read(&bytes[..]).unwrap();
    let detect = |text: &str| model.detect(text).map(|(language, share)| (language.tag(), share));
    assert_eq!(detect("دابا\nبغيت بزاف"), Some(("ary", 1.0)));
    assert_eq!(detect(&(egyptian.repeat(90) + &moroccan.repeat(30))), Some(("arz", 0.75)));
    assert_eq!(detect("12 34"), None);
    for damaged in [&bytes[..bytes.len() / 2], b"not a model", b""] {
        assert!(LanguageModel::read(damaged).is_err());
    }
}
