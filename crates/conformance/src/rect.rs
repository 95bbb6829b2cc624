//! Sizes and rectangles. As everywhere in OpenGL, y runs upwards.

/// In pixels.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A lower left corner and a size.
#[derive(Clone, Copy)]
pub struct Rect<T> {
    pub x: T,
    pub y: T,
    pub width: T,
    pub height: T,
}

impl<T> Rect<T> {
    /// Takes the numbers in the order that scripts give them.
    pub fn new([x, y, width, height]: [T; 4]) -> Self {
        Self { x, y, width, height }
    }
}

impl Rect<u32> {
    pub fn one_pixel([x, y]: [u32; 2]) -> Self {
        Self { x, y, width: 1, height: 1 }
    }

    /// Row by row, from the bottom.
    pub fn pixels(self) -> impl Iterator<Item = [u32; 2]> {
        let Self { x, y, width, height } = self;
        (y..y + height).flat_map(move |y| (x..x + width).map(move |x| [x, y]))
    }
}
