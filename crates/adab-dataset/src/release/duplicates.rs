//! Which rows give way to another with the same bytes, or with nearly the same text.

use adab_folder::ContentKey;
use adab_refine::{Signature, originals};

use super::LeftOut;

/// A row that may be a duplicate.
pub(super) struct Candidate {
    pub(super) preference: Preference,
    pub(super) url: Box<str>,
    pub(super) content: Option<ContentKey>,
    pub(super) signature: Option<Signature>,
}

/// Of duplicates the least stays, and then the one with the shortest URL, whatever order the crawl took.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Preference {
    pub(super) lacks_annotations: bool,
    /// Whether it names another page as its canonical one.
    pub(super) defers_to_another: bool,
    /// Whether it fails to name its very own URL as the canonical one.
    pub(super) is_not_canonical: bool,
}

/// For each candidate that gives way, why, and the index of the one that stays in its place.
pub(super) fn find(candidates: &[Candidate]) -> Vec<Option<(LeftOut, usize)>> {
    let mut ranked: Vec<usize> = (0..candidates.len()).collect();
    ranked.sort_by_key(|&index| {
        let Candidate { preference, url, .. } = &candidates[index];
        (preference, url.len(), url)
    });
    let mut fates = vec![None; candidates.len()];

    let mut by_content = ranked.clone();
    by_content.retain(|&index| candidates[index].content.is_some());
    by_content.sort_by_key(|&index| candidates[index].content);
    for same in by_content.chunk_by(|&a, &b| candidates[a].content == candidates[b].content) {
        for &index in &same[1..] {
            fates[index] = Some((LeftOut::Duplicate, same[0]));
        }
    }

    let signed = ranked.into_iter().filter(|&index| fates[index].is_none());
    let signed: Vec<(usize, &Signature)> =
        signed.filter_map(|index| Some((index, candidates[index].signature.as_ref()?))).collect();
    let stays = originals(signed.len() as u32, |text| signed[text as usize].1);
    for (&(index, _), original) in signed.iter().zip(stays) {
        let (original, _) = signed[original as usize];
        if original != index {
            fates[index] = Some((LeftOut::NearDuplicate, original));
        }
    }

    // The first of several exact copies may itself have given way.
    for index in by_content {
        if let Some((reason, original)) = fates[index]
            && let Some((_, stays)) = fates[original]
        {
            fates[index] = Some((reason, stays));
        }
    }
    fates
}
