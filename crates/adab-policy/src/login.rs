//! Recognises login and account pages by their URLs and by the text of links to them (S2, S8).

use percent_encoding::percent_decode_str;
use url::Url;

/// Names of a login page, without hyphens, underscores or spaces.
#[rustfmt::skip]
const LOGIN: &[&str] = &[
    "login", "logon", "signin", "signon", "sso", "wplogin", "userlogin", "servicelogin", "special:userlogin",
    "تسجيلالدخول", "تسجيلدخول", "لاگان", "התחברות",
    "anmelden", "einloggen", "seconnecter", "iniciarsesion", "iniciarsesión",
    "iniciarsessao", "iniciarsessão", "accedi", "inloggen", "loggain", "logowanie", "zaloguj",
    "prihlaseni", "girisyap", "dangnhap", "đăngnhập", "войти",
    "登录", "登入", "ログイン", "로그인", "लॉगिन", "เข้าสู่ระบบ",
];

/// Names of a login page that are everyday words too (`ورود` is also "roses"), so they count only where an
/// application puts them.
#[rustfmt::skip]
const EVERYDAY_LOGIN: &[&str] = &[
    "الدخول", "دخول", "ورود", "connexion", "anmeldung", "entrar", "giris", "giriş", "masuk", "вход", "vhod", "登陆",
];

/// Names that mean an account or admin page wherever they stand in a path.
#[rustfmt::skip]
const ACCOUNT: &[&str] = &[
    "signup", "logout", "signout", "myaccount", "createaccount", "wpadmin", "wpsignup", "forgotpassword",
    "lostpassword", "resetpassword", "passwordreset",
    "حسابي", "إنشاءحساب", "انشاءحساب", "تسجيلالخروج", "لوحةالتحكم", "ثبتنام",
    "registrieren", "meinkonto", "moncompte", "micuenta", "registrarse", "minhaconta", "регистрация", "注册",
];

/// Names that also head ordinary content (`/docs/admin/`), so they count only where an application puts them.
const AMBIGUOUS: &[&str] = &[
    "account",
    "accounts",
    "admin",
    "administrator",
    "register",
    "registration",
    "تسجيل",
    "التسجيل",
];
const APPLICATION_FOLDERS: &[&str] =
    &["user", "users", "auth", "customer", "member", "members", "index", "shop", "forum"];

/// MediaWiki's namespace for its own pages, in the languages above.
#[rustfmt::skip]
const WIKI_NAMESPACES: &[&str] = &[
    "special", "خاص", "ویژه", "מיוחד", "özel", "служебная", "спеціальна", "spezial", "spécial", "especial",
    "speciale", "speciaal", "specjalna", "speciální", "istimewa", "đặcbiệt", "特殊", "特別", "특수", "विशेष",
];

/// Titles in that namespace for logging in or for an account, beside the names above.
#[rustfmt::skip]
const WIKI_TITLES: &[&str] = &[
    "userlogout", "preferences", "watchlist",
    "دخولالمستخدم", "خروجالمستخدم", "إعادةضبطكلمةالسر", "تفضيلات", "قائمةالمراقبة", "دخولاليوزر", "ابتدىحساب",
    "ورودبهسامانه", "ایجادحسابکاربری", "داخلہوں", "تخلیقکھاتہ", "כניסהלחשבון", "הרשמהלחשבון",
    "kullanıcıoturumuaçma", "hesapoluştur", "создатьучётнуюзапись", "вхід", "створитиобліковийзапис",
    "benutzerkontoanlegen", "créeruncompte", "crearunacuenta", "criarconta", "entra", "creautenza", "aanmelden",
    "gebruikeraanmaken", "utwórzkonto", "inloggning", "skapakonto", "přihlásit", "vytvořitúčet", "masuklog",
    "buatakun", "mởtàikhoản", "用户登录", "创建账户", "使用者登入", "建立帳號", "アカウント作成", "계정만들기",
];

/// Whole link texts that mean logging in, signing up or one's own account, and never name an article's subject.
#[rustfmt::skip]
const LINK_TEXTS: &[&str] = &[
    "login", "logon", "signin", "signup", "logout", "signout", "myaccount", "youraccount", "createaccount",
    "createanaccount", "memberlogin", "customerlogin", "forgotpassword", "forgotyourpassword", "lostyourpassword",
    "تسجيلالدخول", "تسجيلدخول", "سجلالدخول", "دخولالأعضاء", "حسابي", "إنشاءحساب", "انشاءحساب", "أنشئحسابا",
    "إنشاءحسابجديد", "حسابجديد", "تسجيلالخروج", "نسيتكلمةالمرور", "ورودبهحساب", "ورودکاربران", "ثبتنام", "لاگان",
    "התחברות", "girişyap", "üyeol", "войти", "личныйкабинет", "увійти", "anmelden", "einloggen", "registrieren",
    "meinkonto", "seconnecter", "créeruncompte", "moncompte", "iniciarsesión", "registrarse", "micuenta",
    "iniciarsessão", "minhaconta", "accedi", "inloggen", "zalogujsię", "đăngnhập",
    "登录", "登入", "ログイン", "로그인", "회원가입",
];
/// No such text is longer, even where it offers both to log in and to sign up.
const LONGEST_LINK_TEXT: usize = 96;

/// Query parameters through which one script serves many pages.
const DISPATCHERS: &[&str] = &["action", "do", "mode", "route", "title"];

/// Whether a whole path segment names a login page, so that a redirect there is a wall (S2).
pub fn is_login_page(url: &Url) -> bool {
    names(url).any(|(name, in_application)| {
        LOGIN.contains(&&*name) || (in_application && EVERYDAY_LOGIN.contains(&&*name))
    })
}

/// Whether a link plainly leads to a login, sign-up, account or admin page (S8).
pub fn leads_to_login(url: &Url) -> bool {
    let is_placed = |name: &str| AMBIGUOUS.contains(&name) || EVERYDAY_LOGIN.contains(&name);
    if names(url)
        .any(|(name, in_application)| is_account(&name) || (in_application && is_placed(&name)))
    {
        return true;
    }
    url.query_pairs().any(|(key, value)| match &*key {
        // MediaWiki adds this to its links for logging in and signing up, in every language.
        "returnto" => url.path().ends_with("index.php") || url.path().contains(':'),
        // A wiki's `title=Login` is an article; its own pages have a namespace.
        "title" if !value.contains(':') => false,
        key if DISPATCHERS.contains(&key) => {
            value.split('/').map(plain_name).any(|name| is_account(&name) || name == "register")
        }
        _ => false,
    })
}

/// Whether a link's whole text says that it is for logging in, signing up or one's own account (S8).
pub fn is_login_text(text: &str) -> bool {
    let is_listed = |part: &str| {
        let letters = part.chars().filter(|&it| it.is_alphabetic() && !is_arabic_vowel(it));
        LINK_TEXTS.contains(&&*letters.flat_map(char::to_lowercase).collect::<String>())
    };
    // "Log in / Register" is known by either part.
    text.len() <= LONGEST_LINK_TEXT && text.split(['/', '|']).any(is_listed)
}

fn is_arabic_vowel(letter: char) -> bool {
    ('\u{64b}'..='\u{652}').contains(&letter)
}

fn is_account(name: &str) -> bool {
    let is_among = |lists: &[&[&str]], name| lists.iter().any(|list| list.contains(&name));
    match name.split_once(':') {
        Some((namespace, title)) => {
            WIKI_NAMESPACES.contains(&namespace)
                && is_among(&[LOGIN, EVERYDAY_LOGIN, ACCOUNT, WIKI_TITLES], title)
        }
        None => is_among(&[LOGIN, ACCOUNT], name),
    }
}

/// The name of each path segment, and whether it stands where an application puts its own pages.
fn names(url: &Url) -> impl Iterator<Item = (String, bool)> {
    url.path().split('/').skip(1).enumerate().scan(true, |in_application, (index, segment)| {
        let name = plain_name(segment);
        let next = APPLICATION_FOLDERS.contains(&&*name)
            || AMBIGUOUS.contains(&&*name)
            || (index == 0 && is_locale(segment));
        Some((name, std::mem::replace(in_application, next)))
    })
}

fn is_locale(segment: &str) -> bool {
    let language = segment.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2 && segment.len() <= 5
}

/// A decoded segment in lower case, without separators, parameters or a script's extension.
fn plain_name(segment: &str) -> String {
    const EXTENSIONS: &[&str] =
        &["php", "html", "htm", "asp", "aspx", "jsp", "cgi", "do", "action", "cfm"];
    let segment = segment.split(';').next().unwrap_or_default();
    let mut name = percent_decode_str(segment).decode_utf8_lossy().to_lowercase();
    if let Some((stem, _)) =
        name.rsplit_once('.').filter(|(_, extension)| EXTENSIONS.contains(extension))
    {
        name.truncate(stem.len());
    }
    name.retain(|c| !matches!(c, '-' | '_' | ' ' | '+' | '\u{200c}'));
    name
}
