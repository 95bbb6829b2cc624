//! Takes a primitive through clipping, the rasteriser and the fragment shader, into the framebuffer.

use std::array::from_fn;

use ir::{Builtin, Channel, Stage, Varyings};
use run::engine::{Pixel, Primitive, Quad};

use crate::clip::{self, Positions};
use crate::fault::Outcome;
use crate::fixed_function;
use crate::framebuffer::Fragment;
use crate::player::Player;
use crate::program::Runnable;
use crate::raster::{self, Corner, Polygon, Triangle};
use crate::shortcuts::{self, ConstantInputs};
use crate::state::{Capability, PolygonMode, State};
use crate::surface::Format;

/// Paints the primitives of one draw.
pub struct Painter<'a> {
    /// The last shader before the rasteriser.
    last_vertex_stage: Option<&'a Runnable<'a>>,
    fragment_stage: &'a Runnable<'a>,
    writes_memory: bool,
    /// A primitive with constant inputs may be shaded once for all its pixels.
    may_shade_once: bool,
    last_shaded_once: Option<ShadedOnce>,
}

struct ShadedOnce {
    inputs: ConstantInputs,
    /// `None` if it was discarded.
    fragment: Option<Fragment>,
}

/// The quads of a triangle that are to be shaded.
#[derive(Default)]
struct Coverage {
    quads: Vec<Quad>,
    /// Where each of their pixels is in the target.
    places: Vec<[u32; 2]>,
}

impl<'a> Painter<'a> {
    pub fn new(last_vertex_stage: Option<&'a Runnable<'a>>, fragment_stage: &'a Runnable<'a>) -> Self {
        let shader = fragment_stage.shader;
        let writes_memory = shortcuts::writes_memory(shader);
        let may_shade_once =
            !writes_memory && !shortcuts::depends_on_pixel(shader) && !shader.info.early_fragment_tests;
        Self { last_vertex_stage, fragment_stage, writes_memory, may_shade_once, last_shaded_once: None }
    }

    /// Takes one, two or three vertices, of which the first provokes.
    pub fn paint(&mut self, player: &mut Player, id: u32, vertices: Vec<Varyings>) -> Outcome {
        let Some(positions) = clip::positions(&vertices) else { return Ok(()) };
        let clipped = clip::clip(&player.state, &vertices, &positions);
        let project = |weights| Corner::project(weights, &positions, player.script.window);
        let corners: Polygon = clipped.into_iter().filter_map(project).collect();
        let is_back_facing = vertices.len() == 3 && raster::is_clockwise(&corners);
        let polygons = polygons_to_fill(&player.state, &vertices, corners);
        let triangles = polygons.iter().flat_map(|polygon| raster::triangles(polygon));

        let mut primitive = Primitive { id, vertices, is_back_facing, ..Primitive::default() };
        self.complete_inputs(&player.state, &mut primitive);

        if let Some(inputs) = self.constant_inputs(&primitive) {
            let Some(fragment) = self.shade_once(player, &primitive, inputs)? else { return Ok(()) };
            for triangle in triangles {
                player.fill_triangle(&triangle, primitive.layer, fragment);
            }
        } else {
            for triangle in triangles {
                let coverage = self.rasterise(player, &triangle, &positions);
                self.shade_each(player, &primitive, coverage)?;
            }
        }
        Ok(())
    }

    /// Gives a primitive three vertices, and the inputs of the fragment shader that OpenGL itself supplies.
    fn complete_inputs(&self, state: &State, primitive: &mut Primitive) {
        let last_vertex = primitive.vertices[primitive.vertices.len() - 1].clone();
        primitive.vertices.resize(3, last_vertex);

        let outputs = self.last_vertex_stage.map(|stage| stage.outputs.as_slice());
        fixed_function::choose_colours(state, outputs, &self.fragment_stage.inputs, primitive);

        let provoking = &mut primitive.vertices[0];
        let has_geometry_shader = self.last_vertex_stage.is_some_and(|stage| stage.shader.stage == Stage::Geometry);
        if !has_geometry_shader {
            provoking.set_builtin(Builtin::PrimitiveId, &[primitive.id]);
        }
        for builtin in [Builtin::Layer, Builtin::ViewportIndex] {
            if provoking.builtin(builtin, 0).is_none() {
                provoking.set_builtin(builtin, &[0]);
            }
        }
        primitive.layer = provoking.builtin(Builtin::Layer, 0).unwrap_or(0);
    }

    fn constant_inputs(&self, primitive: &Primitive) -> Option<ConstantInputs> {
        if self.may_shade_once { ConstantInputs::of(primitive, &self.fragment_stage.inputs) } else { None }
    }

    /// Shades one quad for a whole primitive, unless the last such primitive had the same inputs.
    fn shade_once(
        &mut self,
        player: &mut Player,
        primitive: &Primitive,
        inputs: ConstantInputs,
    ) -> Outcome<Option<Fragment>> {
        if let Some(last) = self.last_shaded_once.as_ref().filter(|last| last.inputs == inputs) {
            return Ok(last.fragment);
        }
        // Some chips divide by w to interpolate.
        let quad = [Pixel { is_covered: true, position: [0.0, 0.0, 0.0, 1.0], ..Pixel::default() }; 4];
        let fragment = self.shade(player, primitive, &[quad])?[0];
        self.last_shaded_once = Some(ShadedOnce { inputs, fragment });
        Ok(fragment)
    }

    /// Also makes the depth test, if the shader asks for early tests.
    fn rasterise(&self, player: &mut Player, triangle: &Triangle, positions: &Positions) -> Coverage {
        let info = &self.fragment_stage.shader.info;
        let size = player.drawable_size();
        let skips_unprobed = !self.writes_memory && player.draws_to_window();
        let mut coverage = Coverage::default();
        let rows = triangle.rows(size.height);
        // Quads start at even coordinates.
        for bottom in (rows.start & !1..rows.end).step_by(2) {
            let spans = [bottom, bottom + 1].map(|y| if y < size.height { triangle.span(y, size.width) } else { 0..0 });
            let starts = spans.iter().filter(|span| !span.is_empty()).map(|span| span.start);
            let Some(start) = starts.min() else { continue };
            let end = spans[0].end.max(spans[1].end);
            for left in (start & !1..end).step_by(2) {
                if skips_unprobed && !player.probed_quads.contains([left, bottom]) {
                    continue;
                }
                let places = [[left, bottom], [left + 1, bottom], [left, bottom + 1], [left + 1, bottom + 1]];
                let mut quad = places.map(|place| triangle.pixel(place, positions));
                for (pixel, [x, y]) in quad.iter_mut().zip(places) {
                    pixel.is_covered = spans[(y - bottom) as usize].contains(&x);
                    if info.origin_upper_left {
                        pixel.position[1] = player.target.size().height as f32 - pixel.position[1];
                    }
                    if info.early_fragment_tests && pixel.is_covered {
                        pixel.is_covered = player.test_depth([x, y], pixel.position[2]);
                    }
                }
                if quad.iter().any(|pixel| pixel.is_covered) {
                    coverage.quads.push(quad);
                    coverage.places.extend(places);
                }
            }
        }
        coverage
    }

    fn shade_each(&self, player: &mut Player, primitive: &Primitive, Coverage { quads, places }: Coverage) -> Outcome {
        if quads.is_empty() {
            return Ok(());
        }
        let is_tested_already = self.fragment_stage.shader.info.early_fragment_tests;
        let fragments = self.shade(player, primitive, &quads)?;
        for (index, pixel) in quads.as_flattened().iter().enumerate() {
            let Some(fragment) = fragments[index] else { continue };
            let depth = fragment.depth.unwrap_or(pixel.position[2]);
            if is_tested_already || player.test_depth(places[index], depth) {
                player.write_pixel(primitive.layer, places[index], fragment.colour);
            }
        }
        Ok(())
    }

    /// Gives `None` for each pixel that is not covered, or is discarded.
    fn shade(&self, player: &mut Player, primitive: &Primitive, quads: &[Quad]) -> Outcome<Vec<Option<Fragment>>> {
        let format = player.target.format;
        let pixels = self.fragment_stage.engine.shade_quads(&mut player.resources, primitive, quads)?;
        Ok(pixels.into_iter().map(|outputs| Some(read_fragment(&outputs?, format))).collect())
    }
}

/// The colour is `gl_FragColor`, or else the output at location 0.
fn read_fragment(outputs: &Varyings, format: Format) -> Fragment {
    let channel = |word| outputs.builtin(Builtin::FragColor, word).or(outputs.get(Channel::at(None, word)));
    let colour = from_fn(|index| channel(index as u32).map(f32::from_bits));
    let depth = outputs.builtin(Builtin::FragDepth, 0).map(|bits| f32::from_bits(bits).clamp(0.0, 1.0));
    Fragment { colour: format.encode(colour), depth }
}

/// The convex polygons that cover a primitive's pixels, given the `corners` that clipping left of it.
fn polygons_to_fill(state: &State, vertices: &[Varyings], corners: Polygon) -> Vec<Polygon> {
    match (vertices.len(), state.polygon_mode) {
        (1, _) | (3, PolygonMode::Point) => {
            let size = point_size(state, &vertices[0]);
            corners.iter().map(|corner| corner.square(size)).collect()
        }
        (2, _) => corners.windows(2).map(|ends| ends[0].line_to(ends[1])).collect(),
        (_, PolygonMode::Line) => {
            let edge = |index: usize| corners[index].line_to(corners[(index + 1) % corners.len()]);
            (0..corners.len()).map(edge).collect()
        }
        _ => vec![corners],
    }
}

fn point_size(state: &State, vertex: &Varyings) -> f64 {
    match vertex.builtin(Builtin::PointSize, 0) {
        Some(bits) if state.is_enabled(Capability::ProgramPointSize) => f32::from_bits(bits).max(1.0).into(),
        _ => 1.0,
    }
}
