//! Where a page has been painted, since white text shows only there.

use super::matrix::Matrix;

/// With more shapes than this, the whole page counts as painted.
const MOST_AREAS: usize = 1_000;
/// In points.
const THINNEST_BAR: f32 = 5.0;
const EVERYWHERE: Area = [f32::MIN, f32::MIN, f32::MAX, f32::MAX];

/// Its left, bottom, right and top.
type Area = [f32; 4];

/// It errs towards paint: a shape counts with the rectangle around it, and unclipped.
#[derive(Default)]
pub(super) struct Paint {
    areas: Vec<Area>,
    /// Around the path that is being built.
    path: Option<Area>,
}

/// Whether an operator sets the colour of fills to white. None if it sets no such colour.
pub(super) fn sets_white(operator: &str, numbers: &[f32]) -> Option<bool> {
    match (operator, numbers) {
        ("g", [_]) | ("rg" | "sc" | "scn", [_, _, _]) => Some(numbers.iter().all(|light| (0.99..=1.0).contains(light))),
        ("k", [_, _, _, _]) => Some(numbers.iter().all(|ink| *ink <= 0.01)),
        // In another colour space, 1 may be full ink.
        ("cs" | "sc" | "scn", _) => Some(false),
        _ => None,
    }
}

impl Paint {
    /// Follows the operators that build and paint paths.
    pub fn follow(&mut self, operator: &str, numbers: &[f32], to_page: Matrix, is_white: bool, line_width: f32) {
        match (operator, numbers) {
            ("re", &[x, y, width, height]) => self.extend_path(&rectangle(x, y, width, height), to_page),
            ("m" | "l" | "c" | "v" | "y", _) => self.extend_path(numbers.as_chunks().0, to_page),
            ("f" | "F" | "f*" | "B" | "B*" | "b" | "b*", _) if !is_white => self.paint_path(0.0),
            // Text does not show on a border, but it can on a line as thick as a bar.
            ("S" | "s" | "B" | "B*" | "b" | "b*", _) if line_width * to_page.height() < THINNEST_BAR => {
                self.path = None
            }
            ("S" | "s" | "B" | "B*" | "b" | "b*", _) => self.paint_path(line_width * to_page.height() / 2.0),
            ("n" | "f" | "F" | "f*", _) => self.path = None,
            ("sh", _) => self.areas = vec![EVERYWHERE],
            _ => {}
        }
    }

    pub fn add_picture(&mut self, to_page: Matrix) {
        self.extend_path(&rectangle(0.0, 0.0, 1.0, 1.0), to_page);
        self.paint_path(0.0);
    }

    pub fn covers(&self, x: f32, y: f32) -> bool {
        self.areas.iter().any(|&[left, bottom, right, top]| (left..=right).contains(&x) && (bottom..=top).contains(&y))
    }

    fn extend_path(&mut self, points: &[[f32; 2]], to_page: Matrix) {
        for (x, y) in points.iter().map(|&[x, y]| to_page.apply(x, y)) {
            let [left, bottom, right, top] = self.path.unwrap_or([x, y, x, y]);
            self.path = Some([left.min(x), bottom.min(y), right.max(x), top.max(y)]);
        }
    }

    fn paint_path(&mut self, margin: f32) {
        let Some([left, bottom, right, top]) = self.path.take() else { return };
        self.areas.push([left - margin, bottom - margin, right + margin, top + margin]);
        if self.areas.len() > MOST_AREAS {
            self.areas = vec![EVERYWHERE];
        }
    }
}

fn rectangle(x: f32, y: f32, width: f32, height: f32) -> [[f32; 2]; 4] {
    [[x, y], [x + width, y], [x, y + height], [x + width, y + height]]
}
