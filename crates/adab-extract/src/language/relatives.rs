//! Tells a language from the close relatives that its commonest words and its trigrams share.

use super::sample::Piece;

/// A language, the beginnings of words that are its own, and those that its relatives use in their place.
/// A full stop ends a whole word.
const RELATIVES: [(&str, &str, &str); 6] = [
    (
        "de",
        "der. die. das. und. ist. nicht. von. für. ein. eine. auf. den. wird. zu. im. mit. sich.",
        "nich. vun. för. warrt. düsse. keen. sünd. hett. dat. un. ok. ut.",
    ),
    (
        "tr",
        "için. değil veya. yok çok. olarak. olan. ancak. kadar. sonra. gibi. kullan kay daha. ama.",
        "içün. degil yaki. yoq çoq. olaraq. qadar. soñra. kibi. qullan qay üçün. deyil",
    ),
    (
        "hr",
        "tko. netko. nitko. tisuć tjed uvjet sustav računal točk točn suradnj europ tijekom obitelj opći. općenit \
         povijes razin sučelj inačic zaslon izbornik poslužitelj mrežn tvrtk glazb kazališ sveučiliš znanstv \
         siječnj veljač ožujk travnj svibnj lipnj srpnj kolovoz rujn listopad studenog prosinc kruh zrakoplov vlak \
         milijun posto. kuna. priopć izvješć osobn unatoč obran tajnik gospodarst nogomet zahtijeva. pogrešk",
        "ko. neko. niko. šta. hiljad sedmic uslov sistem računar tačk tačn saradnj evrop tokom. porodic opšt \
         histori istori nivo. nivou. interfejs ekran meni. server kompanij muzik pozoriš univerzitet naučn januar \
         februar april august septemb oktob novemb decemb hljeb hleb voz. milion odsto. saopć saopšt lahko fajl \
         vreme gde. ovde. uvek. posle. deo. odbran fudbal greš",
    ),
    (
        "id",
        "karena. bisa. saja. uang. yaitu. bahwa. berkas galat kesalahan mau. butuh dibutuhkan membutuhkan \
         silakan. coba. mencoba. pemerintah kantor. polisi. universitas. kualitas. aktivitas. informasi. perangkat \
         persen. senin. kamis. jumat. maret. agustus. desember. tampil ditampilkan. menampilkan. berbeda nomor. \
         sandi. tombol. jendela. layar. pengaturan. opsi. versi. terjadi. tersedia. sejak. miliar. ponsel. warga.",
        "kerana. sahaja. wang. iaitu. bahawa. fail. ralat. mahu. sila. cuba. mencuba. kerajaan. pejabat. polis. \
         universiti. kualiti. aktiviti. maklumat. peranti. perisian. peratus. isnin. khamis. jumaat. ogos. disember. \
         papar dipaparkan. memaparkan. berbeza nombor. laluan. butang. tetingkap. skrin. tetapan. tiada. ialah. \
         boleh. semula. sekiranya. daripada. sebarang. sesuatu. pakej. senarai. mesej. kekunci.",
    ),
    (
        "hi",
        "है. हैं. और. नहीं. था. थी. थे. किया. गया. लिए.",
        "अछि. छथि. छल. छैक. नहि. केँ. सँ. लेल. कएल. सकैत. बा. बाटे. खातिर. नइखे. रहल. भइल.",
    ),
    (
        "ne",
        "छ. छन्. छैन. गर्न गरेको. भएको. हो. पनि. लागि. थियो.",
        "अछि. छथि. छल. छैक. नहि. केँ. सँ. लेल. कएल. सकैत.",
    ),
];

/// Whether a text that seems to be in this language has more of its own words than of its relatives'.
pub(super) fn is_told_apart(tag: &str, pieces: &[Piece<'_>]) -> bool {
    let Some((_, own, others)) = RELATIVES.iter().find(|(language, ..)| *language == tag) else {
        return true;
    };
    let words =
        pieces.iter().flat_map(|piece| piece.text.split([' ', ',', '.', ':', '।', '(', ')']));
    let words: Vec<String> = words.map(|word| word.to_lowercase() + ".").collect();
    let count = |stems: &str| {
        let is_used = |stem: &&str| words.iter().any(|word| word.starts_with(stem));
        stems.split_ascii_whitespace().filter(is_used).count()
    };
    count(own) > 2 * count(others)
}
