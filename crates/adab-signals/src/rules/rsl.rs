//! Really Simple Licensing. `adab-policy` reads a licence into terms such as `train=payment search=allowed`.

use std::collections::BTreeSet;

use crate::definition::{INDEX_ONLY, SKIP};
use crate::reader::Reader;
use crate::{Definition, SignalKind, name};

pub(super) const RESTRICTED: Definition = Definition {
    name: "rsl.restricted",
    effects: [INDEX_ONLY, SKIP, INDEX_ONLY],
    english: "an RSL licence refuses the use, wants payment or cannot be read",
    arabic: "رخصة RSL ترفض الاستخدام، أو تشترط له مقابلًا، أو تعذّرت قراءتها",
    written: "an RSL licence refuses the use, wants payment for it, or cannot be read",
    example: "License: /license.xml",
    kind: Some(SignalKind { key: "rsl", title: "RSL", signals: &[name::RSL, name::RSL_TERMS] }),
    read: Some(read),
    ..Definition::DEFAULT
};

fn read(reader: &mut Reader<'_>) {
    for terms in reader.named(name::RSL_TERMS) {
        for (purpose, said) in terms.value.split(' ').filter_map(|pair| pair.split_once('=')) {
            if let Ok(purpose) = purpose.parse()
                && said != "allowed"
            {
                reader.state(terms, purpose, false);
            }
        }
    }
    // A licence that was named but not read may refuse anything.
    let read: BTreeSet<&str> =
        reader.named(name::RSL_TERMS).filter_map(|terms| terms.url.as_deref()).collect();
    for link in reader.named(name::RSL).filter(|link| !read.contains(&*link.value)) {
        reader.refuse(link);
    }
}
