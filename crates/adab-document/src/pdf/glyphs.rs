//! Collects the glyphs that a page draws, each with its letters and its place.

use std::time::{Duration, Instant};

use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{alef, text_string};

/// Forms that draw each other can take exponential time, so the whole file has a limit of steps and of time.
const MAX_STEPS: usize = 10_000_000;
const MAX_TIME: Duration = Duration::from_secs(60);
const MAX_PAGE_GLYPHS: usize = 1_000_000;
/// A glyph's outline and advance are in thousandths of its font's size.
const EM: f64 = 1000.0;

/// One glyph, or several that stand for some letters together. Its place is turned so that its line is level.
#[derive(Clone, Debug)]
pub(super) struct Glyph {
    /// Its letters, in reading order.
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// It grows towards the top of the page.
    pub baseline: f32,
    pub size: f32,
    /// The direction of its line, in degrees.
    pub angle: i16,
}

impl Glyph {
    /// Whether it stands over or under a letter, as Arabic vowels do.
    pub fn is_mark(&self) -> bool {
        self.text.chars().all(is_combining_mark)
    }
}

/// An open stretch of marked content.
enum Marked {
    /// The glyphs from this index on stand for this text, whatever their fonts say.
    ActualText(usize, String),
    /// A running header or footer.
    Pagination(usize),
    Other,
}

pub(super) struct Collector {
    glyphs: Vec<Glyph>,
    marked: Vec<Marked>,
    /// The alef that was just drawn without a letter of its own.
    unnamed_alef: Option<char>,
    steps: usize,
    started: Instant,
    /// How many letters the glyphs stand for, and how many glyphs stand for none.
    pub mapped: usize,
    pub unmapped: usize,
    pub has_images: bool,
}

impl Collector {
    pub fn new() -> Self {
        Self {
            glyphs: Vec::new(),
            marked: Vec::new(),
            unnamed_alef: None,
            steps: 0,
            started: Instant::now(),
            mapped: 0,
            unmapped: 0,
            has_images: false,
        }
    }

    /// Draws a page. It unwinds at a limit, since the interpreter has no other way to be stopped.
    pub fn draw<'a>(&mut self, page: &Page<'a>, cache: &InterpreterCache<'a>) {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let settings = InterpreterSettings {
            render_content: RenderContent::PAGE,
            ..InterpreterSettings::default()
        };
        let transform = page.initial_transform(false).to_kurbo();
        self.step(1);
        interpret_page(
            page,
            &mut Context::new(transform, area, cache, page.xref(), settings),
            self,
        );
    }

    /// The page's glyphs that have letters, in the order in which they were drawn.
    pub fn take_glyphs(&mut self) -> Vec<Glyph> {
        self.marked.clear();
        let mut glyphs = std::mem::take(&mut self.glyphs);
        // A glyph with no letters and no width, such as a letter's separate dots, loses nothing.
        self.unmapped +=
            glyphs.iter().filter(|it| it.text.is_empty() && it.right > it.left).count();
        self.mapped += glyphs.iter().map(|it| it.text.chars().count()).sum::<usize>();
        glyphs.retain(|glyph| !glyph.text.is_empty() || glyph.right > glyph.left);
        glyphs
    }

    fn step(&mut self, steps: usize) {
        self.steps += steps;
        if self.steps > MAX_STEPS
            || self.glyphs.len() > MAX_PAGE_GLYPHS
            || self.started.elapsed() > MAX_TIME
        {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    /// Replaces the glyphs from `first` on by one that covers them all.
    fn join(&mut self, first: usize, text: &str) {
        let parts = self.glyphs.split_off(first.min(self.glyphs.len()));
        let has_width = |it: &&Glyph| it.right > it.left;
        let Some(base) = parts.iter().find(has_width).or(parts.first()) else { return };
        let mut joined = Glyph { text: plain_letters(text), ..base.clone() };
        for part in parts.iter().filter(has_width) {
            joined.left = joined.left.min(part.left);
            joined.right = joined.right.max(part.right);
        }
        self.glyphs.push(joined);
    }
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.step(run.glyphs().len());
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        for glyph in run.glyphs() {
            let mut placed = place(glyph, props.transform * glyph.transform(), is_vertical);
            if !placed.size.is_normal() || !placed.right.is_finite() {
                continue;
            }
            if !placed.is_mark() {
                // Glyphs are drawn from the left, so the alef comes before its lam.
                let alef = self.unnamed_alef.take();
                if placed.text == "ل" {
                    placed.text.extend(alef);
                }
            } else if let font::Glyph::Outline(glyph) = &**glyph
                && placed.text.is_empty()
                && placed.right == placed.left
            {
                self.unnamed_alef = alef::of_outline(&glyph.outline()).or(self.unnamed_alef);
            }
            self.glyphs.push(placed);
        }
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        self.step(1);
        let actual = properties.and_then(|it| it.get::<object::String<'_>>(b"ActualText"));
        let kind = properties.and_then(|it| it.get::<object::Name<'_>>(b"Type"));
        let is_pagination =
            tag == b"Artifact" && kind.is_some_and(|it| it.as_str() == "Pagination");
        self.marked.push(match actual {
            Some(text) => Marked::ActualText(self.glyphs.len(), text_string(text.as_bytes())),
            None if is_pagination => Marked::Pagination(self.glyphs.len()),
            None => Marked::Other,
        });
    }

    fn end_marked_content(&mut self) {
        match self.marked.pop() {
            Some(Marked::ActualText(first, text)) => self.join(first, &text),
            Some(Marked::Pagination(first)) => self.glyphs.truncate(first),
            Some(Marked::Other) | None => {}
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.step(1);
        self.has_images = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.step(1);
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.step(1);
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.step(1);
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}

fn place(glyph: &font::Glyph<'_>, transform: Affine, is_vertical: bool) -> Glyph {
    let text = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => plain_letters(letter.encode_utf8(&mut [0; 4])),
        Some(BfString::String(letters)) => plain_letters(&letters),
        None => String::new(),
    };
    let advance = match glyph {
        _ if is_vertical => None,
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let origin = transform * Point::ZERO;
    let along = transform * Point::new(EM, 0.0) - origin;
    let up = transform * Point::new(0.0, EM) - origin;
    let direction = if is_vertical { -up } else { along }.normalize();
    let on_line = |point: Point| point.to_vec2().dot(direction) as f32;
    let mut placed = Glyph {
        text,
        left: on_line(origin),
        right: on_line(origin) + (advance.map_or(EM, f64::from) / EM * along.hypot()) as f32,
        baseline: direction.cross(origin.to_vec2()) as f32,
        size: up.hypot() as f32,
        angle: Vec2::atan2(direction).to_degrees().round() as i16,
    };
    // A mark's origin may lie outside its letter, but its ink does not.
    if let font::Glyph::Outline(glyph) = glyph
        && placed.is_mark()
        && !placed.text.is_empty()
    {
        placed.left = on_line(transform * glyph.outline().bounding_box().center());
        placed.right = placed.left;
    }
    placed
}

/// Replaces ligatures and the joined forms of Arabic letters by the letters themselves, and drops controls.
fn plain_letters(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            // The forms of a vowel alone decompose to a space and the vowel.
            '\u{fc5e}'..='\u{fc63}' | '\u{fe70}'..='\u{fe7f}' => {
                plain.extend(letter.nfkc().filter(|&part| is_combining_mark(part)));
            }
            '\u{fb00}'..='\u{fdf2}' | '\u{fe80}'..='\u{fefc}' => plain.extend(letter.nfkc()),
            _ if letter.is_whitespace() => plain.push(' '),
            '\u{200e}'
            | '\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{feff}'
            | '\u{fffd}'
            | '\u{ffff}' => {}
            _ if letter.is_control() => {}
            _ => plain.push(letter),
        }
    }
    plain
}
