//! Logs whose layout is given as nginx's `log_format` gives it: text with `$variables` in it.

use std::str::FromStr;
use std::sync::LazyLock;

use memchr::memmem;

use super::fields::{Field, Values};
use super::{Cause, Request, quoted};

/// Products whose lines look like the combined format and are not. Each has some text that gives it away.
const PRODUCTS: [(&str, &[&str], &str); 3] = [
    (
        "Nginx Proxy Manager",
        &["] [Sent-to "],
        r#"[$time_local] $cache $upstream $status - $method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [Gzip $gzip] [Sent-to $target] "$http_user_agent""#,
    ),
    (
        "Nginx Proxy Manager",
        &["] [Gzip "],
        r#"[$time_local] $status - $method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [Gzip $gzip] "$http_user_agent""#,
    ),
    (
        "S3",
        &[" REST.", " WEBSITE."],
        r#"$owner $bucket [$time_local] $remote_addr $requester $id $operation $key "$request" $status $error $body_bytes_sent $rest "$http_referer" "$http_user_agent""#,
    ),
];

/// The layout of a log's lines. It is parsed from the string of nginx's `log_format`, or from the whole directive.
#[derive(Clone, Debug)]
pub struct LogFormat {
    name: &'static str,
    /// The text before the first variable.
    start: String,
    variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
struct Variable {
    field: Option<Field>,
    /// How many spaces its value holds, which therefore do not end it.
    spaces: usize,
    /// The text up to the next variable.
    after: String,
}

/// Why a `log_format` is of no use.
#[derive(Debug, thiserror::Error)]
pub enum LogFormatError {
    /// The report cannot do without this variable.
    #[error(
        "the format has no {0}; give the string of nginx's log_format, in single quotes so that the shell keeps each $"
    )]
    Lacks(&'static str),
    /// Nothing tells where this variable ends.
    #[error("nothing separates ${0} from the variable after it")]
    Adjacent(String),
}

impl FromStr for LogFormat {
    type Err = LogFormatError;

    fn from_str(typed: &str) -> Result<Self, LogFormatError> {
        let layout = layout_of(typed.trim()).replace("$uri$is_args$args", "$request_uri");
        let format = Self::parse_layout("log_format", &layout)?;
        let needs: [(&[Field], &str); 3] = [
            (&[Field::Time], "$time_local, $time_iso8601 or $msec"),
            (&[Field::Target, Field::Path], "$request, $request_uri or $uri"),
            (&[Field::UserAgent], "$http_user_agent"),
        ];
        let has = |field: &Field| format.variables.iter().any(|it| it.field == Some(*field));
        match needs.into_iter().find(|(fields, _)| !fields.iter().any(has)) {
            Some((_, names)) => Err(LogFormatError::Lacks(names)),
            None => Ok(format),
        }
    }
}

/// nginx's configuration gives a layout as quoted strings, which are joined.
fn layout_of(typed: &str) -> String {
    if !typed.starts_with("log_format") && !typed.starts_with('\'') {
        return typed.replace("\\t", "\t");
    }
    let (mut layout, mut open_quote) = (String::new(), None);
    let mut characters = typed.chars();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, '\'' | '"') => open_quote = Some(character),
            (None, _) => {}
            (Some(quote), _) if quote == character => open_quote = None,
            (Some(_), '\\') => {
                layout.extend(characters.next().map(|it| if it == 't' { '\t' } else { it }))
            }
            (Some(_), _) => layout.push(character),
        }
    }
    layout
}

impl LogFormat {
    fn parse_layout(name: &'static str, layout: &str) -> Result<Self, LogFormatError> {
        let mut pieces = layout.split('$').peekable();
        let start = pieces.next().unwrap_or_default().to_owned();
        let mut variables = Vec::new();
        while let Some(piece) = pieces.next() {
            let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let end = piece.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            let (variable, after) = braced.unwrap_or(piece.split_at(end.unwrap_or(piece.len())));
            if after.is_empty() && pieces.peek().is_some() {
                return Err(LogFormatError::Adjacent(variable.into()));
            }
            let spaces = match variable {
                "request" => 2,
                "time_local" => 1,
                _ => 0,
            };
            variables.push(Variable {
                field: Field::named(variable.as_bytes()).0,
                spaces,
                after: after.into(),
            });
        }
        Ok(Self { name, start, variables })
    }

    /// The layout of the product that wrote this line.
    pub(super) fn usual_for(line: &[u8]) -> Option<&'static Self> {
        static FORMATS: LazyLock<[LogFormat; 3]> = LazyLock::new(|| {
            PRODUCTS.map(|(name, _, layout)| {
                LogFormat::parse_layout(name, layout).expect("a valid layout")
            })
        });
        // In the combined format, the request follows the time.
        if line[memchr::memchr(b']', line)?..].starts_with(b"] \"") {
            return None;
        }
        let holds = |mark: &&str| memmem::find(line, mark.as_bytes()).is_some();
        PRODUCTS
            .iter()
            .position(|(_, marks, _)| marks.iter().any(holds))
            .map(|index| &FORMATS[index])
    }

    /// What follows the layout's last text is passed over.
    pub(super) fn parse<'a>(&self, line: &'a [u8]) -> Result<(Request<'a>, &'static str), Cause> {
        let mut rest = line.strip_prefix(self.start.as_bytes()).ok_or(Cause::OtherFormat)?;
        let mut values = Values::default();
        for variable in &self.variables {
            let (value, after) = rest.split_at(variable.length_in(rest).ok_or(Cause::OtherFormat)?);
            rest = after.strip_prefix(variable.after.as_bytes()).ok_or(Cause::OtherFormat)?;
            if let Some(field) = variable.field {
                values.set(field, value.into());
            }
        }
        Ok((values.into_request(self.name)?, self.name))
    }
}

impl Variable {
    fn length_in(&self, text: &[u8]) -> Option<usize> {
        match self.after.as_bytes() {
            [] => Some(text.len()),
            [b'"', ..] => Some(quoted(text).0.len()),
            // A list, such as X-Forwarded-For, has a space after each comma.
            b" " => memchr::memchr_iter(b' ', text)
                .filter(|&at| !text[..at].ends_with(b","))
                .nth(self.spaces),
            after => memmem::find(text, after),
        }
    }
}
