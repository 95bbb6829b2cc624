//! Shades a primitive's pixels and writes them.
//!
//! Two short cuts change no probed pixel, and are not taken for a shader that writes to memory: quads that no probe
//! reads are skipped, and where every quad has the same inputs one is shaded for all.

use ir::{Attributes, Builtin, Channel, Interpolation, Mode, Op, Shader, Stage, Varyings};
use run::engine::{Pixel, Primitive, Quad};

use crate::command::Command;
use crate::player::Player;
use crate::program::Runnable;
use crate::raster::{self, Corner, Triangle};
use crate::script::Script;
use crate::state::{Capability, PolygonMode};
use crate::surface::Texel;
use crate::{Outcome, clip, fixed_function};

/// The quads of the window that some probe reads.
pub struct Watched {
    quads: Vec<bool>,
    columns: u32,
}

impl Watched {
    pub fn new(script: &Script) -> Self {
        let [columns, rows] = script.window.map(|extent| extent.div_ceil(2));
        let mut quads = vec![false; (columns * rows) as usize];
        let probes = script.commands.iter().filter_map(|(_, command)| match command {
            Command::Probe(probe) => probe.area(),
            _ => None,
        });
        for area in probes {
            let inside = area.pixels(script.window).filter(|&[x, y]| x / 2 < columns && y / 2 < rows);
            inside.for_each(|[x, y]| quads[(y / 2 * columns + x / 2) as usize] = true);
        }
        Self { quads, columns }
    }

    fn contains(&self, [x, y]: [u32; 2]) -> bool {
        self.quads[(y / 2 * self.columns + x / 2) as usize]
    }
}

fn writes_memory(shader: &Shader) -> bool {
    shader.function.any(|value| match shader.function[value].op {
        Op::store_deref => matches!(shader.pointee(shader.function.args(value)[0]).mode, Mode::Ssbo | Mode::Global),
        Op::terminate_if | Op::demote_if => false,
        op => op.is(Attributes::EFFECT),
    })
}

/// Whether a pixel can tell where it is, or which others run with it.
fn knows_its_place(shader: &Shader) -> bool {
    use Builtin::*;
    let inputs = shader.variables.values().filter(|variable| variable.mode == Mode::In);
    let is_of_primitive = |builtin| {
        matches!(
            builtin,
            FixedFunction | FrontFacing | PrimitiveId | Layer | ViewportIndex | ClipDistance | CullDistance
        )
    };
    let reads_others = |op: Op| op.is(Attributes::CONVERGENT) && !op.is(Attributes::QUAD);
    !inputs.filter_map(|variable| variable.decorations.builtin).all(is_of_primitive)
        || shader.function.any(|value| reads_others(shader.function[value].op))
}

/// What the shader gives for a pixel that it does not discard.
#[derive(Clone, Copy)]
struct Fragment {
    colour: Texel,
    depth: Option<f32>,
}

/// Serves one draw.
pub struct Painter<'a> {
    /// The last shader before the rasteriser.
    source: Option<&'a Runnable<'a>>,
    stage: &'a Runnable<'a>,
    writes_memory: bool,
    knows_its_place: bool,
    /// The inputs and the result of the last primitive that was shaded once for all.
    last_even: Option<(Vec<Option<u32>>, Option<Fragment>)>,
}

impl<'a> Painter<'a> {
    pub fn new(source: Option<&'a Runnable<'a>>, stage: &'a Runnable<'a>) -> Self {
        let writes_memory = writes_memory(stage.shader);
        let knows_its_place = knows_its_place(stage.shader);
        Self { source, stage, writes_memory, knows_its_place, last_even: None }
    }

    /// Takes one, two or three vertices, of which the first provokes.
    pub fn paint(&mut self, player: &mut Player, id: u32, mut vertices: Vec<Varyings>) -> Outcome {
        let count = vertices.len();
        let state = &player.state;
        let position = |index: usize| clip::vector(&vertices[index.min(count - 1)], Builtin::Position);
        let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(position) else { return Ok(()) };
        let corners = clip::clip(state, &vertices, &[a, b, c]).into_iter();
        let corners: Vec<_> = corners.filter_map(|at| Corner::project(at, &[a, b, c], player.script.window)).collect();
        let size =
            vertices[0].builtin(Builtin::PointSize, 0).filter(|_| state.is_enabled(Capability::ProgramPointSize));
        let size = size.map_or(1.0, |bits| f32::from_bits(bits).max(1.0).into());
        let is_back_facing = count == 3 && raster::is_clockwise(&corners);
        let polygons: Vec<_> = match (count, state.polygon_mode) {
            (1, _) | (3, PolygonMode::Point) => corners.iter().map(|corner| corner.square(size)).collect(),
            (2, _) => corners.windows(2).map(|ends| ends[0].line_to(ends[1])).collect(),
            (_, PolygonMode::Line) => {
                corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, &to)| from.line_to(to)).collect()
            }
            _ => vec![corners],
        };

        vertices.resize(3, vertices[count - 1].clone());
        let outputs = self.source.map(|source| &source.outputs[..]);
        fixed_function::choose_colours(state, outputs, &self.stage.inputs, is_back_facing, &mut vertices);
        if self.source.is_none_or(|source| source.shader.stage != Stage::Geometry) {
            vertices[0].set_builtin(Builtin::PrimitiveId, &[id]);
        }
        let [layer, _] = [Builtin::Layer, Builtin::ViewportIndex]
            .map(|builtin| *vertices[0].0.entry(Channel::at(Some(builtin), 0)).or_default());
        let primitive = Primitive { id, vertices, is_back_facing, layer, ..Primitive::default() };
        let even =
            self.even_inputs(&primitive).map(|inputs| self.shade_once(player, &primitive, inputs)).transpose()?;
        for triangle in polygons.iter().flat_map(|polygon| raster::triangles(polygon)) {
            match even {
                Some(Some(fragment)) => fill(player, &triangle, layer, fragment),
                Some(None) => {}
                None => self.shade_each(player, &primitive, &triangle, [a[3], b[3], c[3]])?,
            }
        }
        Ok(())
    }

    /// Everything that the shader can learn of a primitive, if that is the same at every pixel.
    fn even_inputs(&self, primitive: &Primitive) -> Option<Vec<Option<u32>>> {
        if self.writes_memory || self.knows_its_place || self.stage.shader.info.early_fragment_tests {
            return None;
        }
        let mut inputs = vec![Some(primitive.is_back_facing.into()), Some(primitive.layer)];
        for scalar in self.stage.inputs.iter().flat_map(|input| &input.scalars) {
            let is_flat = scalar.interpolation == Some(Interpolation::Flat) || !scalar.scalar.is_float();
            for channel in scalar.channels() {
                let [first, second, third] = [0, 1, 2].map(|vertex| primitive.vertices[vertex].get(channel));
                inputs.push((is_flat || first == second && first == third).then_some(first)?);
            }
        }
        Some(inputs)
    }

    fn shade_once(
        &mut self,
        player: &mut Player,
        primitive: &Primitive,
        inputs: Vec<Option<u32>>,
    ) -> Outcome<Option<Fragment>> {
        if let Some((_, fragment)) = self.last_even.as_ref().filter(|(known, _)| *known == inputs) {
            return Ok(*fragment);
        }
        let quad = [Pixel { is_covered: true, ..Pixel::default() }; 4];
        let fragment = self.shade(player, primitive, &[quad])?[0];
        self.last_even = Some((inputs, fragment));
        Ok(fragment)
    }

    fn shade(&self, player: &mut Player, primitive: &Primitive, quads: &[Quad]) -> Outcome<Vec<Option<Fragment>>> {
        let fragment = |outputs: Varyings| {
            let channel = |word| outputs.builtin(Builtin::FragColor, word).or(outputs.get(Channel::at(None, word)));
            let colour = player.target.format.encode([0, 1, 2, 3].map(|word| channel(word).map(f32::from_bits)));
            let depth = outputs.builtin(Builtin::FragDepth, 0).map(|bits| f32::from_bits(bits).clamp(0.0, 1.0));
            Fragment { colour, depth }
        };
        let outputs = self.stage.engine.shade_quads(&mut player.resources, primitive, quads)?;
        Ok(outputs.into_iter().map(|outputs| outputs.map(fragment)).collect())
    }

    fn shade_each(&self, player: &mut Player, primitive: &Primitive, triangle: &Triangle, ws: [f64; 3]) -> Outcome {
        let [width, height] = viewport(player);
        let info = &self.stage.shader.info;
        let rows = triangle.rows(height);
        let is_lazy = !self.writes_memory && player.draws_to_window();
        let mut places = Vec::new();
        let mut quads = Vec::new();
        for y in (rows.start & !1..rows.end).step_by(2) {
            let spans = [y, y + 1].map(|y| if y < height { triangle.span(y, width) } else { 0..0 });
            let Some(start) = spans.iter().filter_map(|span| span.clone().next()).min() else { continue };
            for x in (start & !1..spans[0].end.max(spans[1].end)).step_by(2) {
                if is_lazy && !player.watched.contains([x, y]) {
                    continue;
                }
                let corners = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
                let quad = corners.map(|at| {
                    let mut pixel = triangle.pixel(at, ws, spans[at[1] as usize % 2].contains(&at[0]));
                    if info.origin_upper_left {
                        pixel.position[1] = player.target.size()[1] as f32 - pixel.position[1];
                    }
                    if info.early_fragment_tests && pixel.is_covered {
                        pixel.is_covered = test_depth(player, at, pixel.position[2]);
                    }
                    pixel
                });
                if quad.iter().any(|pixel| pixel.is_covered) {
                    places.extend(corners);
                    quads.push(quad);
                }
            }
        }
        let fragments = if quads.is_empty() { Vec::new() } else { self.shade(player, primitive, &quads)? };
        for ((at, pixel), fragment) in places.into_iter().zip(quads.as_flattened()).zip(fragments) {
            let Some(Fragment { colour, depth }) = fragment else { continue };
            if info.early_fragment_tests || test_depth(player, at, depth.unwrap_or(pixel.position[2])) {
                row(player, primitive.layer, at[1])[at[0] as usize] = colour;
            }
        }
        Ok(())
    }
}

/// The viewport keeps the window's size, whatever is drawn to.
fn viewport(player: &Player) -> [u32; 2] {
    [0, 1].map(|axis| player.script.window[axis].min(player.target.size()[axis]))
}

/// A layer that the target lacks stands for the first.
fn row<'a>(player: &'a mut Player, layer: u32, y: u32) -> &'a mut [Texel] {
    let [width, height] = player.target.size();
    let layers = player.target.image.layout.layers;
    let start = (if layer < layers { layer } else { 0 } * height + y) * width;
    &mut player.target.texels_mut(&mut player.resources)[start as usize..][..width as usize]
}

fn tests_depth(player: &Player) -> bool {
    player.state.is_enabled(Capability::DepthTest) && player.draws_to_window()
}

/// Whether a fragment is nearer than what is there, in which case its depth is kept.
fn test_depth(player: &mut Player, [x, y]: [u32; 2], depth: f32) -> bool {
    if !tests_depth(player) {
        return true;
    }
    let stored = &mut player.depths[(y * player.script.window[0] + x) as usize];
    let is_nearer = depth < *stored;
    *stored = stored.min(depth);
    is_nearer
}

fn fill(player: &mut Player, triangle: &Triangle, layer: u32, Fragment { colour, depth }: Fragment) {
    let [width, height] = viewport(player);
    for y in triangle.rows(height) {
        let span = triangle.span(y, width);
        if !tests_depth(player) {
            row(player, layer, y)[span.start as usize..span.end as usize].fill(colour);
            continue;
        }
        for x in span {
            if test_depth(player, [x, y], depth.unwrap_or(triangle.pixel([x, y], [1.0; 3], true).position[2])) {
                row(player, layer, y)[x as usize] = colour;
            }
        }
    }
}
