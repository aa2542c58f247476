//! SPDX identifiers for the URLs of licences.

use url::Url;

const CC_TERMS: [&str; 6] = ["BY", "BY-SA", "BY-ND", "BY-NC", "BY-NC-SA", "BY-NC-ND"];
const CC_VERSIONS: [&str; 5] = ["1.0", "2.0", "2.5", "3.0", "4.0"];

/// The other identifiers that are known, among them the few national ports that have one.
const IDENTIFIERS: &str = "CC0-1.0 CC-PDM-1.0 CC-PDDC CC-SA-1.0 \
    CC-BY-2.5-AU CC-BY-3.0-AT CC-BY-3.0-AU CC-BY-3.0-DE CC-BY-3.0-IGO CC-BY-3.0-NL CC-BY-3.0-US \
    CC-BY-NC-3.0-DE CC-BY-NC-3.0-IGO CC-BY-NC-ND-3.0-DE CC-BY-NC-ND-3.0-IGO CC-BY-ND-3.0-DE \
    CC-BY-NC-SA-2.0-DE CC-BY-NC-SA-2.0-FR CC-BY-NC-SA-2.0-UK CC-BY-NC-SA-3.0-DE CC-BY-NC-SA-3.0-IGO \
    CC-BY-SA-2.0-UK CC-BY-SA-2.1-JP CC-BY-SA-3.0-AT CC-BY-SA-3.0-DE CC-BY-SA-3.0-IGO \
    MIT Apache-2.0 BSD-2-Clause BSD-3-Clause ISC MPL-2.0 Unlicense ODbL-1.0 ODC-By-1.0 PDDL-1.0 \
    GFDL-1.2-only GFDL-1.3-only GPL-2.0-only GPL-3.0-only OGL-UK-1.0 OGL-UK-2.0 OGL-UK-3.0";

/// A licence that a page names. It has an identifier, a URL or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct License {
    /// Its SPDX identifier, such as `CC-BY-SA-4.0`, where it is known to have one.
    pub spdx: Option<String>,
    /// Its URL, unless the page gave only an identifier.
    pub url: Option<String>,
}

impl License {
    /// The SPDX identifier or, for want of one, the URL.
    pub fn as_str(&self) -> &str {
        self.spdx.as_deref().or(self.url.as_deref()).unwrap_or_default()
    }

    /// Reads an SPDX identifier that is known, or an HTTP or HTTPS URL.
    pub fn parse(written: &str) -> Option<Self> {
        Self::named(written).or_else(|| crate::metadata::resolve(None, written).map(Self::at))
    }

    /// The identifier without any national port: `CC-BY-3.0` for `CC-BY-3.0-DE`, and for Egypt's port, which has no
    /// identifier of its own.
    pub fn family(&self) -> Option<String> {
        let name =
            self.spdx.clone().or_else(|| identifier_in(&Url::parse(self.url.as_ref()?).ok()?))?;
        let unported = name.rsplit_once('-').map(|(unported, _)| unported.replace("-2.1", "-2.0"));
        let unported = unported.filter(|unported| unported.starts_with("CC-"));
        unported.and_then(|unported| known(&unported)).or_else(|| self.spdx.clone())
    }

    pub(crate) fn at(url: Url) -> Self {
        License { spdx: identifier_in(&url).and_then(|name| known(&name)), url: Some(url.into()) }
    }

    /// Reads `CC-BY-4.0` or `CC BY 4.0`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(License { spdx: Some(known(&name.trim().replace(' ', "-"))?), url: None })
    }

    /// The licence that a sentence is, links to, or spells out with its version.
    pub(crate) fn in_sentence(sentence: &str) -> Option<Self> {
        let words = sentence.split(|c: char| c.is_whitespace() || "()<>\"".contains(c));
        let linked = words.filter_map(|word| {
            crate::metadata::resolve(None, word.trim_end_matches(['.', ',', ';']))
        });
        let known = linked.map(Self::at).filter(|license| license.family().is_some());
        Self::named(sentence)
            .or_else(|| super::strictest(known))
            .or_else(|| spelt_out(&sentence.to_lowercase())?.1)
    }

    /// How much it withholds. Terms that are not known may withhold anything.
    pub fn strictness(&self) -> u8 {
        let Some(spdx) = self.family() else { return u8::MAX };
        let conditions = [("-NC", 8), ("-ND", 4), ("-SA", 2), ("GFDL", 3), ("GPL", 3), ("ODbL", 2)];
        let is_public_domain = spdx.starts_with("CC0") || spdx.contains("PD");
        let weights =
            conditions.iter().filter(|(mark, _)| spdx.contains(mark)).map(|(_, weight)| weight);
        weights.sum::<u8>() + u8::from(!is_public_domain)
    }
}

/// The strictness of the Creative Commons licence that a lower-case text names, and the licence if it has a version.
pub(super) fn spelt_out(text: &str) -> Option<(u8, Option<License>)> {
    const NAMES: [&str; 5] =
        ["cc by", "cc-by", "creative commons attribution", "المشاع الإبداعي", "المشاع الابداعي"];
    const CONDITIONS: [(&str, &[&str]); 3] = [
        (
            "-NC",
            &[
                "-nc",
                " nc ",
                "noncommercial",
                "non-commercial",
                "non commercial",
                "غير تجاري",
                "غير التجاري",
            ],
        ),
        ("-SA", &["-sa", "sharealike", "share-alike", "share alike", "بالمثل"]),
        ("-ND", &["-nd", " nd ", "noderiv", "no deriv", "no-deriv", "منع الاشتقاق", "بلا اشتقاق"]),
    ];
    let named = NAMES.iter().flat_map(|name| text.match_indices(name)).map(|(at, _)| {
        let name = &text[at..text.floor_char_boundary(at + 140)];
        let version =
            CC_VERSIONS.iter().filter_map(|version| Some((name.find(version)?, version))).min();
        let name = &name[..version.map_or(name.len(), |(at, _)| at)];
        let conditions =
            CONDITIONS.iter().filter(|(_, words)| words.iter().any(|word| name.contains(word)));
        let terms: String = conditions.map(|(condition, _)| *condition).collect();
        let of_version = |version: &str| License::named(&format!("CC-BY{terms}-{version}"));
        (
            of_version("4.0").map_or(u8::MAX, |license| license.strictness()),
            version.and_then(|(_, it)| of_version(it)),
        )
    });
    named.max_by_key(|(strictness, _)| *strictness)
}

/// The identifier in its proper case.
fn known(name: &str) -> Option<String> {
    let upper = name.to_ascii_uppercase();
    let parts = upper.strip_prefix("CC-").and_then(|rest| rest.rsplit_once('-'));
    if parts
        .is_some_and(|(terms, version)| CC_TERMS.contains(&terms) && CC_VERSIONS.contains(&version))
    {
        return Some(upper);
    }
    IDENTIFIERS.split(' ').find(|known| known.eq_ignore_ascii_case(name)).map(str::to_owned)
}

/// The identifier that a URL would have, if there is such an identifier.
fn identifier_in(url: &Url) -> Option<String> {
    let path = url.path().to_ascii_lowercase();
    let path = [".html", ".txt", ".php", ".en"]
        .iter()
        .fold(path.as_str(), |path, ending| path.trim_end_matches(ending));
    let is_rendering = |part: &str| part.starts_with("deed") || part.starts_with("legalcode");
    let parts: Vec<&str> =
        path.split('/').filter(|part| !part.is_empty() && !is_rendering(part)).collect();
    Some(match (url.host_str()?.trim_start_matches("www."), &parts[..]) {
        ("creativecommons.org", ["licenses", "publicdomain"]) => "CC-PDDC".into(),
        ("creativecommons.org", ["publicdomain", "zero", version]) => format!("CC0-{version}"),
        ("creativecommons.org", ["publicdomain", "mark", version]) => format!("CC-PDM-{version}"),
        ("creativecommons.org", ["licenses", rest @ ..]) => {
            format!("CC-{}", rest.join("-").replace("nd-nc", "nc-nd"))
        }
        ("spdx.org" | "opensource.org", ["licenses" | "license", name]) => (*name).into(),
        ("apache.org", ["licenses", "license-2.0"]) => "Apache-2.0".into(),
        ("gnu.org", ["licenses", .., name]) => format!("{}-only", name.replace("fdl", "gfdl")),
        ("opendatacommons.org", ["licenses", name, "1.0" | "1-0"]) => {
            format!("{}-1.0", name.replace("by", "odc-by"))
        }
        ("nationalarchives.gov.uk", ["doc", "open-government-licence", "version", version]) => {
            format!("OGL-UK-{version}.0")
        }
        _ => return None,
    })
}
