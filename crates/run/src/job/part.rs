//! Runs a job one part at a time, for the profiler and the debugger.

use ir::{Shader, Stage};

use super::Setup;
use crate::engine::{Executor, Pixel, Stop};

/// Invocations that can run without the others of their job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A rectangle of whole quads. It may reach beyond the frame.
    Pixels {
        origin: [u32; 2],
        size: [u32; 2],
    },
    Workgroup([u32; 3]),
    /// All vertices, or the patch or the primitive.
    Whole,
}

/// Where to find one invocation.
pub struct Located {
    pub part: Part,
    /// Its number in that part.
    pub invocation: usize,
    /// Such as "pixel (3, 4)".
    pub description: String,
}

impl Setup {
    /// The job's step limit holds for each part by itself. What a part leaves in memory stays there.
    pub fn run_part(&mut self, engine: &dyn Executor, part: Part) -> Result<(), Stop> {
        let step_limit = self.resources.steps_left;
        let outcome = self.spend_steps_on(engine, part);
        self.resources.steps_left = step_limit;
        outcome
    }

    fn spend_steps_on(&mut self, engine: &dyn Executor, part: Part) -> Result<(), Stop> {
        match part {
            Part::Pixels { origin, size } => {
                engine.shade_quads(&mut self.resources, &self.primitive, &self.rectangle.quads_in(origin, size))?;
            }
            Part::Workgroup(id) => {
                self.resources.only_workgroup = Some(id);
                match self.stage {
                    Stage::Task => _ = engine.run_tasks(&mut self.resources, self.groups)?,
                    Stage::Mesh => _ = engine.shade_meshes(&mut self.resources, self.groups)?,
                    _ => engine.dispatch(&mut self.resources, self.groups)?,
                }
            }
            Part::Whole => self.resources = self.clone().run(engine)?.resources,
        }
        Ok(())
    }

    /// `None` unless the stage is a fragment shader.
    pub fn frame_size(&self) -> Option<[u32; 2]> {
        (self.stage == Stage::Fragment).then_some(self.rectangle.size)
    }

    /// `None` unless the stage has workgroups.
    pub fn dispatch_size(&self) -> Option<[u32; 3]> {
        self.stage.has_workgroups().then_some(self.groups)
    }

    pub fn workgroup_count(&self) -> u64 {
        self.groups.into_iter().fold(1, |product: u64, count| product.saturating_mul(count.into()))
    }

    /// The column and the row of each invocation of a part.
    pub fn pixels_of(&self, part: Part) -> Vec<[u32; 2]> {
        let Part::Pixels { origin, size } = part else { return Vec::new() };
        self.rectangle.quads_in(origin, size).as_flattened().iter().map(column_and_row).collect()
    }

    /// If the shader runs for each sample, this is the pixel's first that is covered.
    pub fn locate_pixel(&self, pixel: [u32; 2]) -> Result<Located, String> {
        let [width, height] = self.frame_size().ok_or("only a fragment shader has pixels")?;
        let [x, y] = pixel;
        let description = format!("pixel ({x}, {y})");
        if x >= width || y >= height {
            return Err(format!("{description} is outside the job's {width} by {height} pixels"));
        }
        let origin = pixel.map(|coordinate| coordinate & !1);
        let quads = self.rectangle.quads_in(origin, [2, 2]);
        let is_wanted = |candidate: &Pixel| candidate.is_covered && column_and_row(candidate) == pixel;
        let invocation = quads.as_flattened().iter().position(is_wanted);
        let invocation = invocation.ok_or_else(|| format!("{description} is not covered"))?;
        Ok(Located { part: Part::Pixels { origin, size: [2, 2] }, invocation, description })
    }

    /// Pixels are counted row by row, and the invocations of a dispatch by their global ids, x fastest.
    pub fn locate_invocation(&self, shader: &Shader, number: u32) -> Result<Located, String> {
        if let Some([width, _]) = self.frame_size() {
            return self.locate_pixel([number % width.max(1), number / width.max(1)]);
        }
        if let Some(groups) = self.dispatch_size() {
            return locate_in_dispatch(shader, groups, number);
        }
        let (kind, count) = match self.stage {
            Stage::Vertex => ("vertex", self.primitive.vertices.len() as u32),
            Stage::TessEval => ("vertex", self.tess_coords.len() as u32),
            Stage::TessControl => ("invocation", shader.info.output_vertices.unwrap_or(1)),
            _ => ("invocation", shader.info.invocations.unwrap_or(1)),
        };
        if number >= count {
            return Err(format!("there is no {kind} {number}: the job has {count}, counted from 0"));
        }
        Ok(Located { part: Part::Whole, invocation: number as usize, description: format!("{kind} {number}") })
    }
}

fn column_and_row(pixel: &Pixel) -> [u32; 2] {
    [pixel.position[0] as u32, pixel.position[1] as u32]
}

fn locate_in_dispatch(shader: &Shader, groups: [u32; 3], number: u32) -> Result<Located, String> {
    let size = shader.info.local_size();
    let extents = [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(size[axis]));
    let count = extents.into_iter().fold(1, u64::saturating_mul);
    if u64::from(number) >= count {
        return Err(format!("there is no invocation {number}: the job has {count}, counted from 0"));
    }
    let mut rest = u64::from(number);
    let global = extents.map(|extent| {
        let coordinate = rest % extent;
        rest /= extent;
        coordinate as u32
    });
    let local = [0, 1, 2].map(|axis| global[axis] % size[axis]);
    let lane = (0..size.iter().product()).position(|lane| shader.local_id_of_lane(lane) == local);
    let [x, y, z] = global;
    Ok(Located {
        part: Part::Workgroup([0, 1, 2].map(|axis| global[axis] / size[axis])),
        invocation: lane.expect("each local id has a lane"),
        description: format!("invocation ({x}, {y}, {z})"),
    })
}
