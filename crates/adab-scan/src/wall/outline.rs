//! What a short page offers its reader, in numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::vendors;
use crate::tokenizer::{Name, Tag, Token, Tokenizer, tag};

pub(super) const WIDGETS: [&str; 5] =
    ["g-recaptcha", "h-captcha", "cf-turnstile", "smart-captcha", "frc-captcha"];

const DIALOG: Name = Name::new(b"dialog");
const SECTION: Name = Name::new(b"section");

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
    /// Password fields that the visitor can see.
    pub passwords: usize,
    /// Other fields to fill in, apart from the CAPTCHA's own.
    pub fields: usize,
    pub captcha: Option<&'static str>,
    /// Whether a CAPTCHA stands in a form that has nothing else to fill in, and so guards the site.
    pub has_lone_captcha: bool,
    /// A vendor's marker that only walls have.
    pub marker: Option<&'static str>,
    /// The number on an error page of Cloudflare's.
    pub error_code: Option<u16>,
    /// A vendor's script or style sheet that ordinary pages have too.
    pub guard: Option<&'static str>,
    pub own_scripts: usize,
    /// What stands outside every form, and what stands in the open one.
    forms: [Form; 2],
    /// The outermost hidden element, and how many elements of its name are open in it, itself included.
    hidden: Option<(Name, usize)>,
}

#[derive(Default)]
struct Form {
    has_captcha: bool,
    has_fields: bool,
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
                        outline.enter(&start, &tokens);
                        outline.add_tag(&start, &tokens, open.any(&[tag::FORM]));
                    }
                }
                Token::End(name) => {
                    if let Some(count) = open.count(name) {
                        *count = count.saturating_sub(1);
                    }
                    if !open.any(&[tag::TEMPLATE]) {
                        outline.leave(name);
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
        outline.has_lone_captcha |= outline.forms.iter().any(Form::is_lone_captcha);
        outline.titled_login |= has_password && mentions(&outline.title, &LOGIN);
        Some(outline)
    }

    fn enter(&mut self, start: &Tag<'_>, tokens: &Tokenizer<'_>) {
        match &mut self.hidden {
            _ if start.closed => {}
            Some((name, depth)) => *depth += usize::from(*name == start.name),
            // Only these always have an end tag. A hidden `<body>` is shown by a script as soon as it loads.
            None if matches!(
                start.name,
                tag::DIV | tag::FORM | tag::ASIDE | tag::TABLE | SECTION
            ) =>
            {
                self.hidden = is_hidden(tokens).then_some((start.name, 1));
            }
            None if start.name == DIALOG && tokens.attribute("open").is_none() => {
                self.hidden = Some((DIALOG, 1));
            }
            None => {}
        }
    }

    fn leave(&mut self, closed: Name) {
        match self.hidden {
            Some((name, 1)) if name == closed => self.hidden = None,
            Some((name, depth)) if name == closed => self.hidden = Some((name, depth - 1)),
            _ => {}
        }
        if closed == tag::FORM {
            self.has_lone_captcha |= std::mem::take(&mut self.forms[1]).is_lone_captcha();
        }
    }

    fn add_tag(&mut self, start: &Tag<'_>, tokens: &Tokenizer<'_>, in_form: bool) {
        self.marker = self.marker.or_else(|| vendors::in_tag(start, tokens));
        if !tokens.lists("data-size", "invisible")
            && let Some(widget) = WIDGETS.into_iter().find(|it| tokens.lists("class", it))
        {
            self.add_captcha(widget, in_form);
        }
        let address = |name| tokens.attribute(name).map(vendors::beside_content);
        match start.name {
            tag::TITLE if self.title.is_empty() && !start.foreign => {
                self.title = readable(start.text)
            }
            tag::A if tokens.attribute("href").is_some() => self.links += 1,
            tag::IMG if address("src").flatten().is_none() => self.images += 1,
            tag::INPUT | tag::TEXTAREA | tag::SELECT => self.add_field(tokens, in_form),
            tag::LINK => self.guard = self.guard.or(address("href").flatten()),
            tag::SCRIPT => match address("src") {
                Some(Some(marker)) => self.guard = Some(marker),
                Some(None) => self.own_scripts += 1,
                None => {}
            },
            _ => {}
        }
    }

    fn add_captcha(&mut self, evidence: &'static str, in_form: bool) {
        self.captcha.get_or_insert(evidence);
        self.forms[usize::from(in_form)].has_captcha = true;
    }

    fn add_field(&mut self, tokens: &Tokenizer<'_>, in_form: bool) {
        let is_type = |kind| tokens.lists("type", kind);
        if ["hidden", "submit", "button", "image", "reset", "checkbox"].into_iter().any(is_type) {
            return;
        }
        let name = String::from_utf8_lossy(tokens.attribute("name").unwrap_or_default());
        if mentions(&name, &["captcha"]) && !is_type("password") {
            return self.add_captcha("a CAPTCHA field", in_form);
        }
        self.forms[usize::from(in_form)].has_fields = true;
        if is_type("password") && self.hidden.is_none() && !is_hidden(tokens) {
            self.passwords += 1;
        } else {
            self.fields += 1;
        }
    }

    fn add_text(&mut self, text: &str, open: &Open, classify: bool) {
        let weight = |letter: char| if letter >= '\u{2e80}' { 3 } else { 1 };
        let letters: usize = text.chars().filter(|it| it.is_alphanumeric()).map(weight).sum();
        self.letters += letters;
        if self.marker == Some(vendors::CLOUDFLARE_ERROR) && self.error_code.is_none() {
            self.error_code = text.rsplit(' ').next().and_then(|code| code.parse().ok());
        }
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

impl Form {
    fn is_lone_captcha(&self) -> bool {
        self.has_captcha && !self.has_fields
    }
}

/// Whether a tag hides its element, by itself or by a class that style sheets commonly define so.
fn is_hidden(tokens: &Tokenizer<'_>) -> bool {
    let mut style = tokens.attribute("style").unwrap_or_default().to_ascii_lowercase();
    style.retain(|byte| !byte.is_ascii_whitespace());
    let mut declarations = style.split(|&byte| byte == b';');
    tokens.attribute("hidden").is_some()
        || tokens.lists("aria-hidden", "true")
        || declarations
            .any(|it| it.starts_with(b"display:none") || it.starts_with(b"visibility:hidden"))
        || ["hidden", "hide", "d-none", "modal"].into_iter().any(|it| tokens.lists("class", it))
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
