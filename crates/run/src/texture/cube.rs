//! Directions to and from places on the faces of a cube.

pub const FACES: u32 = 6;

/// The face that a direction points at. Ties go to z, then y.
pub fn face([x, y, z]: [f32; 3]) -> u32 {
    let (positive_face, major) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (4, z)
    } else if y.abs() >= x.abs() {
        (2, y)
    } else {
        (0, x)
    };
    if major < 0.0 { positive_face + 1 } else { positive_face }
}

/// For each face, the axis and sign of s, of t and of the outward normal.
const FRAMES: [[(usize, f32); 3]; FACES as usize] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// A direction's components along a face's s, t and normal.
pub fn to_face_frame(direction: [f32; 3], face: u32) -> [f32; 3] {
    FRAMES[face as usize].map(|(axis, sign)| direction[axis] * sign)
}

/// Where a direction meets the plane of a face, on which the face spans 0 to 1.
pub fn project(direction: [f32; 3], face: u32) -> [f32; 2] {
    let [s, t, normal] = to_face_frame(direction, face);
    [s, t].map(|coordinate| 0.5 * coordinate / normal.abs() + 0.5)
}

/// The direction of a place on the plane of a face.
pub fn direction([s, t]: [f32; 2], face: u32) -> [f32; 3] {
    let mut direction = [0.0; 3];
    for ((axis, sign), component) in FRAMES[face as usize].into_iter().zip([2.0 * s - 1.0, 2.0 * t - 1.0, 1.0]) {
        direction[axis] = component * sign;
    }
    direction
}

/// How fast the place on a face moves when its direction moves `along` a vector.
pub fn gradient(direction: [f32; 3], along: [f32; 3], face: u32) -> [f32; 3] {
    let [s, t, normal] = to_face_frame(direction, face);
    let [ds, dt, growth] = to_face_frame(along, face);
    let quotient_rule = |at: f32, change: f32| 0.5 * (change - at * growth / normal) / normal;
    [quotient_rule(s, ds), quotient_rule(t, dt), 0.0]
}
