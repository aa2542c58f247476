//! Fonts such as Noto draw lam-alef as a lam and an alef without width, for which XeTeX names no letter.

use hayro_interpret::kurbo::{BezPath, PathEl, Rect, Shape};

/// An alef is at least this tall, in thousandths of the font's size. Dots and vowels are less than half of it.
const LEAST_HEIGHT: f64 = 380.0;

/// The alef that an outline shows, if it is one. A second contour is its hamza or its madda.
pub(super) fn of_outline(outline: &BezPath) -> Option<char> {
    let contours = outline.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let mut boxes: Vec<Rect> = contours.map(|contour| contour.bounding_box()).collect();
    boxes.sort_by(|one, other| other.height().total_cmp(&one.height()));
    let (stroke, signs) = boxes.split_first()?;
    if stroke.height() < LEAST_HEIGHT || !(0.0..LEAST_HEIGHT / 2.0).contains(&stroke.y0.abs()) {
        return None;
    }
    Some(match signs {
        [sign] if sign.y1 < stroke.y0 => 'إ',
        [sign] if sign.width() > 2.0 * sign.height() => 'آ',
        [_] => 'أ',
        _ => 'ا',
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alef_is_known_by_its_stroke_and_its_sign() {
        let read = |boxes: &[Rect]| {
            of_outline(&boxes.iter().flat_map(|it| it.path_elements(0.1)).collect())
        };
        let stroke = Rect::new(34.0, 100.0, 333.0, 534.0);
        let hamza = Rect::new(16.0, 566.0, 144.0, 746.0);
        assert_eq!(read(&[stroke]), Some('ا'));
        assert_eq!(read(&[hamza, stroke]), Some('أ'));
        assert_eq!(read(&[stroke, Rect::new(135.0, -246.0, 263.0, -67.0)]), Some('إ'));
        assert_eq!(read(&[stroke, Rect::new(-36.0, 588.0, 219.0, 658.0)]), Some('آ'));
        assert_eq!(read(&[hamza]), None);
    }
}
