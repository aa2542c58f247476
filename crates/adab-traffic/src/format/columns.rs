//! Logs whose fields go by position: W3C extended (IIS, CloudFront) and AWS load balancers.

use std::sync::LazyLock;

use super::fields::{Field, Values};
use super::{Cause, Request, next_field};

/// What CloudFront writes, for a file that has lost its header.
static CLOUDFRONT: LazyLock<Columns> = LazyLock::new(|| {
    Columns::named(
        b"date time x-edge-location sc-bytes c-ip - cs(Host) cs-uri-stem sc-status - cs(User-Agent) \
          cs-uri-query - - - x-host-header - - - x-forwarded-for",
    )
});

static LOAD_BALANCER: LazyLock<Columns> = LazyLock::new(|| Columns {
    format: "ALB",
    ..Columns::named(b"- time - c-ip - - - - status - - bytes request user-agent")
});

const BALANCER_PROTOCOLS: [&[u8]; 6] = [b"http ", b"https ", b"h2 ", b"grpcs ", b"ws ", b"wss "];

pub struct Columns {
    format: &'static str,
    /// Up to the last one that is of use.
    fields: Vec<Option<Field>>,
}

impl Columns {
    /// From names with blanks between them.
    pub fn named(names: &[u8]) -> Self {
        let names = names.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty());
        let (mut fields, products): (Vec<_>, Vec<_>) = names.map(Field::named).unzip();
        fields.truncate(fields.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        Self { format: products.into_iter().flatten().next().unwrap_or("W3C"), fields }
    }

    /// The columns of the product whose lines start as this one does.
    pub fn usual_for(line: &[u8]) -> Option<&'static Self> {
        if matches!(line, [_, _, _, _, b'-', _, _, b'-', _, _, b'\t', ..]) {
            return Some(&CLOUDFRONT);
        }
        BALANCER_PROTOCOLS.iter().any(|start| line.starts_with(start)).then(|| &*LOAD_BALANCER)
    }

    pub fn parse<'a>(&self, line: &'a [u8]) -> Result<(Request<'a>, &'static str), Cause> {
        let mut tabbed = memchr::memchr(b'\t', line).map(|_| line.split(|&byte| byte == b'\t'));
        let (mut values, mut rest) = (Values::default(), line);
        for field in &self.fields {
            let next = match &mut tabbed {
                Some(cells) => cells.next().map(|cell| (cell, rest)),
                None => next_field(rest),
            };
            let value;
            (value, rest) = next.ok_or(Cause::TooFewFields)?;
            if let Some(field) = field {
                values.set(*field, value.into());
            }
        }
        Ok((values.into_request(self.format)?, self.format))
    }
}
