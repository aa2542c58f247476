//! Chooses the lines that are main text.
//!
//! 1. A few rules find the element that holds the most prose, and what around it belongs to it (`rules`).
//! 2. Each line is described by its own text, its markup, its surroundings and those rules' verdict (`features`).
//! 3. A small neural network gives each line a probability, with regard to the lines like it and around it
//!    (`model`), and the likeliest lines are kept.
//!
//! `bench/text/train.py` learns the weights, and must be run again whenever a feature changes.

mod cues;
mod features;
mod model;
mod rules;
mod sums;
mod table;
mod thread;
pub mod training;

pub(crate) use sums::Sums;

use crate::html::Tag;
use crate::metadata::Metadata;
use crate::outline::{Line, Outline};
use crate::repository;
use features::Features;
use model::Model;
use rules::Verdict;

/// On articles the rules are seldom wrong to leave a line out, so such a line loses this much of its log-odds.
const DOUBT_IN_ARTICLES: f32 = 1.0;
const DOUBT_IN_NEWS: f32 = 3.5;
/// The model has seen few small pages. On one of this many lines, the rules' verdict is worth a unit of log-odds, and
/// on a smaller one more.
const LINES_OF_A_SMALL_PAGE: f32 = 40.0;
/// A page whose text is missing or withheld gives nothing, rather than the best of its menus.
const LOWEST_THRESHOLD: f32 = 0.15;
/// About 5,000 words.
const LONG_TEXT_WEIGHT: u32 = 25_000;
/// How much of a line's probability comes from each line beside it.
const NEIGHBOUR_SHARE: f32 = 0.15;

/// For each line, whether it is main text.
pub(crate) fn main_lines(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    headline: Option<usize>,
) -> Vec<bool> {
    choose(outline, page, headline, Model::built_in())
}

fn choose(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    headline: Option<usize>,
    model: &Model,
) -> Vec<bool> {
    if outline.lines.is_empty() {
        return Vec::new();
    }
    if let Some(file) = repository::file(outline, page) {
        return (0..outline.lines.len()).map(|line| file.contains(&line)).collect();
    }
    let features = Features::new(outline, page, headline);
    let trust = LINES_OF_A_SMALL_PAGE / outline.lines.len() as f32;
    let doubt = match (page.is_news, page.is_article) {
        (true, _) => trust + DOUBT_IN_NEWS,
        (_, true) => trust + DOUBT_IN_ARTICLES,
        _ => trust,
    };
    let mut own = vec![0.0; outline.lines.len()];
    for (&at, log_odds) in
        features.table.rows.iter().zip(model.log_odds(&features.table, &features.groupings()))
    {
        let bias = if features.verdicts[at] == Verdict::Main { trust / 2.0 } else { -doubt };
        own[at] = sigmoid(log_odds + bias);
    }
    let smoothed = |at: usize| {
        let neighbours = own[at.saturating_sub(1)] + own[(at + 1).min(own.len() - 1)];
        // A line that is surely something else gains nothing by its company.
        let neighbours = neighbours.min(own[at] * 8.0);
        own[at] * (1.0 - 2.0 * NEIGHBOUR_SHARE) + neighbours * NEIGHBOUR_SHARE
    };
    let mut probabilities: Vec<f32> = (0..own.len()).map(smoothed).collect();
    even_out_lists(outline, &mut probabilities);
    let threshold = threshold(outline, &probabilities);
    let mut kept: Vec<bool> =
        probabilities.iter().map(|&probability| probability > threshold).collect();
    keep_documents_whole(outline, page, &features.verdicts, &mut kept);
    if page.is_article {
        drop_lone_teasers(&outline.lines, &features.verdicts, &mut kept);
    }
    if page.is_forum {
        thread::keep_posts(outline, &page.thread, &features.verdicts, &probabilities, &mut kept);
    }
    tidy(page, headline, &mut kept);
    kept
}

fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Gives the items of a list their mean probability, so that it has no gaps.
fn even_out_lists(outline: &Outline<'_>, probabilities: &mut [f32]) {
    let are_items_of_one_list = |one: &Line, next: &Line| {
        let [one_item, next_item] = [one, next].map(|line| &outline.elements[line.block]);
        one_item.tag == Tag::Li
            && next_item.tag == Tag::Li
            && one_item.parent == next_item.parent
            && one_item.marks == next_item.marks
    };
    let mut start = 0;
    for items in outline.lines.chunk_by(are_items_of_one_list) {
        let own = &mut probabilities[start..start + items.len()];
        let mean = own.iter().sum::<f32>() / items.len() as f32;
        own.fill(mean);
        start += items.len();
    }
}

/// The threshold with the best expected F1, which is lower on a page where nothing is sure.
fn threshold(outline: &Outline<'_>, probabilities: &[f32]) -> f32 {
    const STEPS: usize = 50;
    // For each step of probability, the weight of its lines and the part of that which is expected to be right.
    let mut steps = [(0.0f32, 0.0f32); STEPS + 1];
    for (line, probability) in outline.lines.iter().zip(probabilities) {
        let step = &mut steps[(probability * STEPS as f32) as usize];
        step.0 += line.counts.weight as f32;
        step.1 += line.counts.weight as f32 * probability;
    }
    let wanted: f32 = steps.iter().map(|step| step.1).sum();
    let (mut taken, mut right, mut best) = (0.0, 0.0, 0.0f32);
    for step in steps.iter().rev() {
        taken += step.0;
        right += step.1;
        best = best.max(2.0 * right / (taken + wanted).max(1.0));
    }
    // Half of the best F1 would be the threshold if the probabilities were exact. Cross-validation favours a little less.
    (best * 0.45).max(LOWEST_THRESHOLD)
}

/// A gap in a manual is worse than a stray line, and the model has seen few texts as long as a reference. In these it
/// may drop only lines that are all link.
fn keep_documents_whole(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    verdicts: &[Verdict],
    kept: &mut [bool],
) {
    let main = outline.lines.iter().zip(verdicts).filter(|(_, verdict)| **verdict == Verdict::Main);
    let prose: u32 =
        main.filter(|(line, _)| line.is_prose()).map(|(line, _)| line.counts.weight).sum();
    if page.is_forum || page.is_product || !(page.is_manual() || prose > LONG_TEXT_WEIGHT) {
        return;
    }
    for ((line, verdict), kept) in outline.lines.iter().zip(verdicts).zip(kept) {
        *kept |=
            *verdict == Verdict::Main && (line.linked < line.counts.weight || line.is_heading());
    }
}

/// A link on a line of its own, amid an article's text, leads to another story.
fn drop_lone_teasers(lines: &[Line], verdicts: &[Verdict], kept: &mut [bool]) {
    let chosen: Vec<usize> = (0..lines.len()).filter(|&at| kept[at]).collect();
    for &[before, at, after] in chosen.array_windows() {
        let is_link = lines[at].linked == lines[at].counts.weight && !lines[at].is_heading();
        let is_amid_text = lines[before].is_prose()
            && [before, after].iter().all(|&line| verdicts[line] == Verdict::Main);
        if is_link && is_amid_text && verdicts[at] == Verdict::Other {
            kept[at] = false;
        }
    }
}

/// What holds on every page, whatever the model says.
fn tidy(page: &Metadata<'_>, headline: Option<usize>, kept: &mut [bool]) {
    if let Some(headline) = headline {
        let opens_the_text = kept[headline..].iter().take(4).any(|&kept| kept);
        kept[headline] = false;
        // A news flash has nothing but its headline.
        kept[headline] = if page.is_article { !kept.contains(&true) } else { opens_the_text };
    }
}
