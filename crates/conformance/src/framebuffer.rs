//! Clears the target, tests depth, and writes pixels. Only the window has a depth buffer.

use crate::player::Player;
use crate::raster::Triangle;
use crate::rect::Size;
use crate::state::Capability;
use crate::surface::Texel;

/// What the fragment shader gives for a pixel that it does not discard.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub colour: Texel,
    /// `None` unless the shader writes it.
    pub depth: Option<f32>,
}

impl Player<'_> {
    pub fn draws_to_window(&self) -> bool {
        self.target.image.address == self.window.image.address
    }

    /// The viewport keeps the window's size whatever is drawn to, so this is where the window and the target overlap.
    pub fn drawable_size(&self) -> Size {
        let window = self.script.window;
        let target = self.target.size();
        Size { width: window.width.min(target.width), height: window.height.min(target.height) }
    }

    pub fn clear(&mut self) {
        if let Some(colour) = self.state.clear_colour {
            let texel = self.target.format.encode(colour.map(Some));
            self.target.texels_mut(&mut self.resources).fill(texel);
        }
        if !self.draws_to_window() {
            return;
        }
        if let Some(depth) = self.state.clear_depth {
            self.depths.fill(depth);
        }
    }

    fn tests_depth(&self) -> bool {
        self.state.is_enabled(Capability::DepthTest) && self.draws_to_window()
    }

    /// Whether a fragment passes the depth test, which is `GL_LESS`. If it does, its depth is stored.
    pub fn test_depth(&mut self, [x, y]: [u32; 2], depth: f32) -> bool {
        if !self.tests_depth() {
            return true;
        }
        let stored = &mut self.depths[(y * self.script.window.width + x) as usize];
        let is_nearer = depth < *stored;
        *stored = stored.min(depth);
        is_nearer
    }

    pub fn write_pixel(&mut self, layer: u32, [x, y]: [u32; 2], colour: Texel) {
        self.target_row(layer, y)[x as usize] = colour;
    }

    /// Gives the same fragment to every pixel of a triangle.
    pub fn fill_triangle(&mut self, triangle: &Triangle, layer: u32, fragment: Fragment) {
        let size = self.drawable_size();
        for y in triangle.rows(size.height) {
            let span = triangle.span(y, size.width);
            if !self.tests_depth() {
                self.target_row(layer, y)[span.start as usize..span.end as usize].fill(fragment.colour);
                continue;
            }
            for x in span {
                let depth = fragment.depth.unwrap_or_else(|| triangle.depth([x, y]));
                if self.test_depth([x, y], depth) {
                    self.write_pixel(layer, [x, y], fragment.colour);
                }
            }
        }
    }

    /// A layer that the target lacks stands for the first.
    fn target_row(&mut self, layer: u32, y: u32) -> &mut [Texel] {
        let Size { width, height } = self.target.size();
        let layer = if layer < self.target.image.layout.layers { layer } else { 0 };
        let start = (layer * height + y) * width;
        &mut self.target.texels_mut(&mut self.resources)[start as usize..][..width as usize]
    }
}
