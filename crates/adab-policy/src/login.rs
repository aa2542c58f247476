//! Recognises login and account pages by their URLs (S2, S8).

use percent_encoding::percent_decode_str;
use url::Url;

/// Names of a login page, without hyphens, underscores or spaces.
#[rustfmt::skip]
const LOGIN: &[&str] = &[
    "login", "logon", "signin", "signon", "sso", "wplogin", "userlogin", "servicelogin", "special:userlogin",
    "تسجيلالدخول", "تسجيلدخول", "الدخول", "دخول", "ورود", "لاگان", "התחברות",
    "anmelden", "anmeldung", "einloggen", "connexion", "seconnecter", "iniciarsesion", "iniciarsesión",
    "iniciarsessao", "iniciarsessão", "entrar", "accedi", "inloggen", "loggain", "logowanie", "zaloguj",
    "prihlaseni", "giris", "giriş", "girisyap", "masuk", "dangnhap", "đăngnhập", "вход", "войти", "vhod",
    "登录", "登入", "登陆", "ログイン", "로그인", "लॉगिन", "เข้าสู่ระบบ",
];

/// Names that mean an account or admin page wherever they stand in a path.
#[rustfmt::skip]
const ACCOUNT: &[&str] = &[
    "signup", "logout", "signout", "myaccount", "createaccount", "wpadmin", "wpsignup", "forgotpassword",
    "lostpassword", "resetpassword", "passwordreset", "special:createaccount",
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

/// Query parameters through which one script serves many pages.
const DISPATCHERS: &[&str] = &["action", "do", "mode", "route", "title"];

/// Whether a whole path segment names a login page, so that a redirect there is a wall (S2).
pub fn is_login_page(url: &Url) -> bool {
    url.path().split('/').any(|segment| LOGIN.contains(&&*plain_name(segment)))
}

/// Whether a link plainly leads to a login, sign-up, account or admin page (S8).
pub fn leads_to_login(url: &Url) -> bool {
    let is_account = |name: &str| LOGIN.contains(&name) || ACCOUNT.contains(&name);
    let mut in_application = true;
    for (index, segment) in url.path().split('/').skip(1).enumerate() {
        let name = plain_name(segment);
        if is_account(&name) || (in_application && AMBIGUOUS.contains(&&*name)) {
            return true;
        }
        in_application =
            APPLICATION_FOLDERS.contains(&&*name) || (index == 0 && is_locale(segment));
    }
    url.query_pairs().filter(|(key, _)| DISPATCHERS.contains(&&**key)).any(|(key, value)| {
        // A wiki's `title=Login` is an article; its own pages have a namespace.
        (key != "title" || value.contains(':'))
            && value.split('/').map(plain_name).any(|name| is_account(&name) || name == "register")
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
