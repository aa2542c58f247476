//! What a short page offers its reader, in numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::vendors;
use crate::tokenizer::{Name, Tag, Token, Tokenizer, tag};

pub(super) const WIDGETS: [&str; 5] =
    ["g-recaptcha", "h-captcha", "cf-turnstile", "smart-captcha", "frc-captcha"];

static PASSWORD_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)type\s*=[\s"']*password"#).expect("valid"));

/// Ways to say "log in", in lower case.
const LOGIN: [&str; 37] = [
    "login",
    "log in",
    "log-in",
    "logged in",
    "log on",
    "logon",
    "sign in",
    "sign-in",
    "signin",
    "signed in",
    "sign on",
    "authenticat",
    "members only",
    "الدخول",
    "دخول",
    "ورود",
    "لاگ ان",
    "התחבר",
    "giriş",
    "войти",
    "вход",
    "увійти",
    "anmeld",
    "einloggen",
    "connexion",
    "connecter",
    "iniciar sesión",
    "inicia sesión",
    "entrar",
    "accedi",
    "inloggen",
    "zaloguj",
    "登录",
    "登入",
    "ログイン",
    "로그인",
    "लॉग इन",
];
/// What else a login form says.
const FORM_WORDS: [&str; 22] = [
    "password",
    "username",
    "user name",
    "e-mail",
    "email",
    "account",
    "sign up",
    "register",
    "remember",
    "©",
    "المرور",
    "كلمة السر",
    "المستخدم",
    "حساب",
    "رمز",
    "парол",
    "passwort",
    "mot de passe",
    "contraseña",
    "密码",
    "パスワード",
    "비밀번호",
];

/// Text is measured in letters, of which a Chinese, Japanese or Korean character is worth three.
#[derive(Default)]
pub(super) struct Outline {
    pub title: String,
    /// The beginning of the visible text.
    pub text: String,
    /// All visible text.
    pub letters: usize,
    /// Text that is no heading, link, label or footer, and is not about logging in.
    pub prose: usize,
    /// The text of links outside the form and the footer that are not about logging in.
    pub link_text: usize,
    /// Whether the title or the main heading says "log in".
    pub titled_login: bool,
    pub links: usize,
    pub images: usize,
    pub passwords: usize,
    /// Fields to fill in, other than passwords and the CAPTCHA's own.
    pub fields: usize,
    pub captcha: Option<&'static str>,
    /// A vendor's marker that only walls have.
    pub marker: Option<&'static str>,
    /// A vendor's script that ordinary pages have too.
    pub guard_script: Option<&'static str>,
    pub own_scripts: usize,
}

/// The elements that change what their text counts as.
const CONTEXTS: [Name; 16] = {
    use tag::*;
    [
        NOSCRIPT, TEMPLATE, SVG, SELECT, OPTION, H1, H2, H3, A, LABEL, BUTTON, FOOTER, NAV, ASIDE,
        FORM, MATH,
    ]
};

#[derive(Default)]
struct Open([usize; CONTEXTS.len()]);

impl Open {
    fn count(&mut self, name: Name) -> Option<&mut usize> {
        CONTEXTS.iter().position(|&it| it == name).map(|index| &mut self.0[index])
    }

    fn any(&self, names: &[Name]) -> bool {
        CONTEXTS.iter().zip(self.0).any(|(name, open)| open > 0 && names.contains(name))
    }
}

impl Outline {
    /// `None` as soon as the page proves to have more than `max_letters` of text.
    pub fn of(html: &str, max_letters: usize) -> Option<Self> {
        let mut outline = Self::default();
        let mut open = Open::default();
        // Telling prose from a form's words is the costly part, and only login forms need it.
        let has_password = PASSWORD_FIELD.is_match(html);
        let mut tokens = Tokenizer::new(html.as_bytes(), html.starts_with("<?xml"));
        while let Some(token) = tokens.next() {
            match token {
                Token::Start(start) => {
                    if let Some(count) = open.count(start.name).filter(|_| !start.closed) {
                        *count += 1;
                    }
                    if !open.any(&[tag::TEMPLATE]) {
                        outline.add_tag(&start, &tokens);
                    }
                }
                Token::End(name) => {
                    if let Some(count) = open.count(name) {
                        *count = count.saturating_sub(1);
                    }
                }
                Token::Text(text) if text.trim_ascii().is_empty() => {}
                Token::Text(_)
                    if open.any(&[tag::NOSCRIPT, tag::TEMPLATE, tag::SVG, tag::SELECT]) => {}
                Token::Text(text) => outline.add_text(&readable(text), &open, has_password),
            }
            if outline.letters > max_letters {
                return None;
            }
        }
        outline.titled_login |= has_password && mentions(&outline.title, &LOGIN);
        Some(outline)
    }

    fn add_tag(&mut self, start: &Tag<'_>, tokens: &Tokenizer<'_>) {
        self.marker = self.marker.or_else(|| vendors::in_tag(start, tokens));
        if !tokens.lists("data-size", "invisible") {
            self.captcha =
                self.captcha.or_else(|| WIDGETS.into_iter().find(|it| tokens.lists("class", it)));
        }
        match start.name {
            tag::TITLE if self.title.is_empty() && !start.foreign => {
                self.title = readable(start.text)
            }
            tag::A if tokens.attribute("href").is_some() => self.links += 1,
            tag::IMG => self.images += 1,
            tag::INPUT | tag::TEXTAREA | tag::SELECT => self.add_field(tokens),
            tag::SCRIPT => match tokens.attribute("src").map(vendors::in_script_address) {
                Some(Some(marker)) => self.guard_script = Some(marker),
                Some(None) => self.own_scripts += 1,
                None => {}
            },
            _ => {}
        }
    }

    fn add_field(&mut self, tokens: &Tokenizer<'_>) {
        let is_type = |kind| tokens.lists("type", kind);
        let name = String::from_utf8_lossy(tokens.attribute("name").unwrap_or_default());
        if is_type("password") {
            self.passwords += 1;
        } else if ["hidden", "submit", "button", "image", "reset", "checkbox"]
            .into_iter()
            .any(is_type)
        {
        } else if mentions(&name, &["captcha"]) {
            self.captcha = self.captcha.or(Some("a CAPTCHA field"));
        } else {
            self.fields += 1;
        }
    }

    fn add_text(&mut self, text: &str, open: &Open, classify: bool) {
        let weight = |letter: char| if letter >= '\u{2e80}' { 3 } else { 1 };
        let letters: usize = text.chars().filter(|it| it.is_alphanumeric()).map(weight).sum();
        self.letters += letters;
        if self.text.len() < super::WORDY_BYTES {
            self.text.extend([text, " "]);
        }
        let could_be_bare = classify && letters > 0 && self.letters <= super::VENDOR_LETTERS;
        if !could_be_bare || open.any(&[tag::LABEL, tag::BUTTON, tag::FOOTER]) {
            return;
        }
        if open.any(&[tag::H1]) && !open.any(&[tag::FORM, tag::ASIDE, tag::NAV]) {
            self.titled_login |= mentions(text, &LOGIN);
        }
        let is_form_text = letters < 80 && (mentions(text, &LOGIN) || mentions(text, &FORM_WORDS))
            || letters < 16 && open.any(&[tag::FORM]);
        if is_form_text || open.any(&[tag::H1, tag::H2, tag::H3]) {
            return;
        }
        *(if open.any(&[tag::A]) { &mut self.link_text } else { &mut self.prose }) += letters;
    }
}

fn readable(text: &[u8]) -> String {
    htmlize::unescape(String::from_utf8_lossy(text.trim_ascii())).into_owned()
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| {
        // "Catalog index" does not say "log in".
        let begins_word = |at: usize| !text[..at].ends_with(|it: char| it.is_ascii_alphabetic());
        text.match_indices(word)
            .any(|(at, _)| !word.starts_with(['l', 's', 'e']) || begins_word(at))
    })
}
