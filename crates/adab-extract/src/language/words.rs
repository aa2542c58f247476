//! The commonest words of the languages that are written in Latin or Cyrillic letters.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt};

use crate::block::{Block, each_word, key_of};

/// Each language's tag, followed by its words.
const LANGUAGES: [&str; 70] = [
    "en the of and to in is that for it with as are this on be by you or not from at have can which was your will an we has they",
    "fr de la le et les des en un une du est que pour dans qui par sur pas au ce avec il sont vous ne plus ou être cette aux",
    "es de la el en y que los del las un una por con para se no es al lo como más su o este esta pero sus puede son hay",
    "pt de o a que e do da em um uma para com não os no na se por mais as dos das ao é como ou são foi pode você",
    "it di il la che e in un per non una del è della le con si da sono dei al nel alla come più gli questo anche essere può delle",
    "ca de la el i que en les per un una del amb no es els és al dels com més aquest aquesta són però pot hi ha també això seva",
    "gl de o a que e do da en un unha para con non os no na se por máis as dos das ao é como ou son foi pode cando",
    "ro de și în la a cu să nu este pe un o din care pentru că se mai sau sunt fi ca acest poate fost dacă ale şi prin această",
    "de der die und in den das ist zu von mit nicht ein eine für auf sich im dem des werden auch es sie wird oder als kann bei sind aus",
    "nl de het een van en in is dat op te voor niet met zijn die aan er worden als ook kan wordt bij om naar deze je dit uit maar",
    "af die van en in is nie te wat vir het op met om word dat aan kan sal hy was ook as deur hierdie ons jy moet sy na maar",
    "sv och att i det som en är av för på med till den inte har ett om kan från eller ska var men vid också när detta efter jag sig",
    "da og at i det som en er af for på med til den ikke har et om kan fra eller skal var men ved også når denne efter blev nogle",
    "nb og å i det som en er av for på med til den ikke har et om kan fra eller skal var men ved også når denne etter ble noen",
    "nn og å i det som ein er av for på med til den ikkje har eit om kan frå eller skal var men ved òg når dei etter vart ei",
    "is og að í á er sem til um ekki við með það fyrir var af en hann eru þetta eða frá hefur þess verið eftir því þar úr ef þegar",
    "fi ja on ei että se tai kun oli ovat myös mutta jos voi kuin ole sen joka tämä niin kanssa hän vain sekä mukaan ollut jälkeen olla jotka nyt tämän",
    "et ja on ei et see või kui oli ka aga mis ning selle oma kas siis ole saab kes seda mida nii tema võib kõik ainult pole olla jaoks veel",
    "hu a az és hogy nem is egy van meg de ez vagy csak már volt el ha mint még ki kell lehet azt fel akkor amely minden után között nincs",
    "pl w i z na się nie do to że jest o jak a po od przez dla są lub ale tym być może oraz czy tylko który które jego przy",
    "cs a se v na je že to s z do o pro jako ale nebo by k jsou při být které který také jen jsem není pokud může tak byl",
    "sk a sa v na je že to s z do o pre ako ale alebo by k sú pri byť ktoré ktorý aj len som nie ak môže tak bol",
    "sl in je v na se za da so z s ki ne pa tudi bo ali kot po iz pri lahko ni če sem bil tega kar med samo biti",
    "hr i je u na se za da su s od ne a to koji ili kao će što iz nije biti koje može ako samo sa te kako bi ali",
    "lt ir yra kad į su iš kaip ar bet tai buvo nėra jei arba apie taip tik nuo bus gali per po kai dėl jo būti kuris prie jų šis",
    "lv un ir ar no par ka uz kas nav vai lai to arī kā bet tiek ja var pēc tā bija tikai šo līdz pie tas būs kad jūs šī",
    "sq të e në dhe i për një me që nga është nuk se së më do ka janë si ose por kjo ky mund u pas duhet edhe këtë ishte",
    "tr ve bir bu için ile de da olarak daha çok ne en gibi olan veya ama kadar sonra her değil var ise ancak göre yok mi tüm olduğu tarafından eğer",
    "az və bir bu üçün ilə də da olaraq daha çox nə ən kimi olan ya amma qədər sonra hər deyil var isə ki görə yox edir bütün olub tərəfindən əgər",
    "uz va bir bu uchun bilan ham emas yoki kerak edi lekin bo keyin har mumkin esa shu deb uning barcha agar tomonidan ular bor eng siz haqida qilish faqat ushbu",
    "id yang dan di untuk dengan ini dari tidak dalam pada itu ke akan adalah atau juga dapat anda oleh ada sebagai telah bisa karena saya mereka jika sudah lebih tersebut",
    "ms yang dan di untuk dengan ini dari tidak dalam pada itu ke akan ialah atau juga boleh anda oleh ada sebagai telah kerana saya mereka jika tiada daripada bagi sila",
    "nds de dat en un is nich to mit vun för op ok warrt kann dor ut na sik hett sünd oder wenn bi keen düsse warrn hebbt ne as",
    "li de 't 'n van en in is dat op te veur neet mit zeen die aan d'r waere es ouch kin weurt bie óm nao dees doe dit oet mer",
    "an de a o en y que os as d'o d'a un una per con ta se no ye lo como mas suyo ista iste pero puet son bi tamién",
    "gd an na agus air a tha is gu le do ann chan seo sin no ach bha airson mar aig leis nach dhut urrainn eil nuair gach ri bheil",
    "ia le de e un in es non pro con del al que iste esser pote como plus su per ha si ma tote alcun ille nos anque esseva",
    "tl ang ng sa na mga at ay ito para hindi si ko kung may isang mo ni siya ako lang din rin nang pa naman kanyang dahil niya upang mula",
    "vi và của là có không được các trong cho một này với để những người đã khi bạn thể sẽ từ đến về như cũng tại ra nhiều đó bị",
    "sw na ya wa kwa ni za katika la kuwa cha hii kama au vya hiyo kwamba lakini huo baada pia watu sana hata yake ili zaidi kutoka hilo wakati kwenye",
    "so iyo oo ka ku u in ay ee ah la uu waa ayaa soo aan si waxaa waxay kale ugu ama mid sida loo kala laga aad waxa markii lagu",
    "ha da a na ta ya ba su ne ce ga wannan cikin za kuma don daga sun yi mai shi kan amma wanda ko zai suka wani yana domin aka",
    "yo ti ni àti tí ní sí àwọn awọn kò fún ó wọn lati láti náà pé kan jẹ yìí ṣe bí rẹ ati si fun naa ko yii wọ́n pẹ̀lú",
    "eu eta da ez du bat ere dira izan edo dute hau baina zen dago behar egin bere dela duen beste ahal hori den gabe zuen ditu diren honen bezala baino",
    "ga an na agus ar a i le is go ní ag sé tá do sa seo bhí nó mar leis sin ach chun atá níl bhfuil nach den féidir gach",
    "cy y yn a i o ar yr mae ac ei am gan ond wedi gyda bod yw neu ddim hyn fel eich os sy gyfer nid ydy hwn oedd mewn",
    "br an ar ha e a eo en da al ur ket ne evit gant hag eus bet war un pe ez he zo ma vo oa bezañ vez met ebet",
    "mt il ta li u fil tal ma għal minn biex jew dan din kien hu huwa fuq lil bil mill kif wara ukoll kull hemm qed jekk fl għall mhux",
    "ku û di de ku ji bi li ya yê ne jî bo ev ew re xwe yên an hat ser ber dike wê bû heye nav vê lê hatiye tê",
    "mg ny sy ary amin dia tsy ho fa izay an ireo ao ity na eo izany tamin io mba koa ihany raha azy izy kosa noho tao misy hoe efa",
    "eo la de kaj en estas al ne por kun ke tiu kiu aŭ sed da ĉi el mi vi pri per tio povas estis kiel ĝi se ankaŭ ĉu unu",
    "la et in est non ad ut cum quod qui sed quae si ex per de esse sunt enim aut etiam ab autem hoc quam nec atque vel eius quia quo",
    "oc de la lo e que en los las un una per amb pas es del dins al sus mai aquel aquesta son pòt èsser coma sa se dels tanben foguèt",
    "ast de la el en y que los del les un una por con pa se nun ye al lo como más so o esti esta pero nel pue son hai",
    "lb de an der den ass vun mat net fir op eng en dat et sinn ze och oder gëtt kann bei aus wéi hunn vum dem si awer nach ginn",
    "fy de it in fan en yn is dat op te foar net mei binne dy oan der wurde as ek kin wurdt by om nei dizze jo dit út mar",
    "ht nan ak pou yo li se ki yon pa sa te ou la mwen ap gen nou fè tout moun men kap sou lè epi paske ka pi anpil tou",
    "zu ukuthi futhi uma noma kodwa ngoba lapho kanye ukuze kakhulu lokhu nje ngesikhathi kusho kuhle kufanele wathi abantu khona yini lo le lokho kanti phakathi ngemuva kuphela yena bonke njengoba",
    "ru и в не на с что для по как это из к или от а о то при если быть но все так его может только также был уже чтобы",
    "uk і в не на з що для та як це із до або від а у про при якщо бути але всі так його може лише також було вже щоб",
    "be і ў не на з што для па як гэта да або ад а у пра пры калі быць але усе так яго можа толькі таксама быў ужо каб ці",
    "bg и в не на с че за по като това от да или се а е са при ако бъде но всички ще може само също със към този има",
    "mk и во не на со дека за по како ова од да или се а е ќе при ако биде но сите што може само исто го ги овој има",
    "sr и у не на са да за по као то од је или се а су ће при ако бити али све што може само који које из није би",
    "kk және бұл мен үшін бір деп да де бойынша немесе емес бар жоқ болып ол осы оның туралы керек мүмкін барлық кейін егер болады ғана сол пен бірақ арқылы қажет",
    "ky жана бул менен үчүн бир деп да боюнча же эмес бар жок болуп ал ушул анын тууралуу керек мүмкүн бардык кийин эгер болот гана ошол бирок аркылуу эле дагы болгон",
    "tg ва дар ба аз ки бо ин барои аст он як ё ҳам мешавад бояд шуд карда худ то на агар шумо аммо буд ҳамаи ҳар мекунад шуда пас нест",
    "mn нь ба бол энэ юм байна болон тухай гэж нэг байгаа эсвэл биш бүх дээр дээ их мөн хэрэв байх та тэр гэсэн үед зэрэг болно бөгөөд хийх байсан дараа",
    "tt һәм бу белән өчен бер дип да дә буенча яки түгел бар юк булып ул шул аның турында кирәк мөмкин барлык соң әгәр була гына ләкин аша иде генә исә",
    "ba һәм был менән өсөн бер тип ла лә буйынса йәки түгел бар юҡ булып ул шул уның тураһында кәрәк мөмкин бөтә һуң әгәр була ғына ләкин аша ине генә иһә",
];

/// How many words of a text each language has among its commonest.
#[derive(Clone)]
pub(super) struct Tally {
    pub words: u32,
    hits: [u32; LANGUAGES.len()],
    /// For each language, a bit for each of its words that was found. A few words share one.
    found: [u64; LANGUAGES.len()],
}

/// What a text has of one language's words.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    language: usize,
    pub hits: u32,
    pub distinct: u32,
}

impl Evidence {
    pub fn tag(self) -> &'static str {
        LANGUAGES[self.language].split(' ').next().unwrap_or_default()
    }
}

impl Tally {
    /// The evidence here for the same language.
    pub fn like(&self, other: Evidence) -> Evidence {
        self.evidence(other.language)
    }

    pub fn new() -> Self {
        Tally { words: 0, hits: [0; _], found: [0; _] }
    }

    pub fn of(text: &str) -> Self {
        /// For each word, its languages and its bit in `found`.
        static BY_WORD: LazyLock<HashMap<u64, (u128, u64)>> = LazyLock::new(|| {
            let mut by_word = HashMap::with_capacity(1700);
            for (language, words) in LANGUAGES.iter().enumerate() {
                for word in words.split_ascii_whitespace().skip(1) {
                    let bit = 1 << (by_word.len() % 64);
                    by_word.entry(key_of(word)).or_insert((0, bit)).0 |= 1 << language;
                }
            }
            by_word
        });
        let letters = |block: &Block| {
            block.among([(b'\'', b'\''), (b'0', b'9'), (b'A', b'Z'), (b'a', b'z'), (0x80, 0xFF)])
        };
        let (mut tally, by_word) = (Tally::new(), &*BY_WORD);
        each_word(text.as_bytes(), letters, |block, word| {
            tally.words += 1;
            // Words in capitals are mostly names.
            let is_name = block.byte(word.end - 1).is_ascii_uppercase();
            let known = if is_name { None } else { by_word.get(&block.key(word)) };
            let (mut languages, bit) = known.copied().unwrap_or_default();
            while languages != 0 {
                let language = languages.trailing_zeros() as usize;
                tally.hits[language] += 1;
                tally.found[language] |= bit;
                languages &= languages - 1;
            }
            true
        });
        tally
    }

    pub fn add(&mut self, other: &Tally) {
        self.words += other.words;
        for language in 0..LANGUAGES.len() {
            self.hits[language] += other.hits[language];
            self.found[language] |= other.found[language];
        }
    }

    fn evidence(&self, language: usize) -> Evidence {
        Evidence {
            language,
            hits: self.hits[language],
            distinct: self.found[language].count_ones(),
        }
    }

    /// `None` for a language whose words are not known.
    pub fn of_language(&self, tag: &str) -> Option<Evidence> {
        let is_named =
            |words: &&str| words.strip_prefix(tag).is_some_and(|rest| rest.starts_with(' '));
        LANGUAGES.iter().position(is_named).map(|language| self.evidence(language))
    }

    /// The language with the most evidence, and the next. Of equals, the earlier and larger comes first.
    pub fn leaders(&self) -> [Evidence; 2] {
        let worth = |language: usize| self.hits[language] + 2 * self.found[language].count_ones();
        let best = |except: Option<usize>| {
            (0..LANGUAGES.len())
                .rev()
                .filter(|&it| Some(it) != except)
                .max_by_key(|&it| worth(it))
                .unwrap_or(0)
        };
        let first = best(None);
        [first, best(Some(first))].map(|language| self.evidence(language))
    }
}
