//! Reads a job as people write it: a whole number may be spelt `1.0`, and a fault names its field in plain words.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_path_to_error::Segment;

use super::Job;

impl Job {
    /// As `Job::deserialize`, but the error says which field is wrong and what it takes.
    pub fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Self, String> {
        serde_path_to_error::deserialize(source).map_err(|fault| {
            let keys: Vec<_> = fault
                .path()
                .iter()
                .filter_map(|segment| match segment {
                    Segment::Map { key } => Some(key.as_str()),
                    _ => None,
                })
                .collect();
            match (keys.last(), what_it_takes(&keys)) {
                (Some(field), Some(taken)) => format!("`{}` is wrong: `{field}` takes {taken}", fault.path()),
                (Some(_), None) => format!("`{}` is wrong: {}", fault.path(), fault.inner()),
                (None, _) => r#"a job is an object, such as {"groups": [1, 1, 1]}"#.into(),
            }
        })
    }
}

/// `None` for a field that a job does not have.
fn what_it_takes(keys: &[&str]) -> Option<&'static str> {
    Some(match keys {
        ["stage"] => r#""vert", "tesc", "tese", "geom", "task", "mesh", "frag" or "comp""#,
        ["groups"] => "a list of three whole numbers",
        ["size"] => "a list of two whole numbers",
        ["vertices" | "steps" | "step_limit" | "pause_after" | "shading_rate" | "samples"]
        | ["textures", _, "levels" | "missing_levels"] => "a whole number from 0 to 4294967295",
        ["feedback", ..] => r#"an object such as {"position": "nextPosition"}"#,
        ["tess_coords"] => "a list of pairs of numbers",
        ["inputs" | "uniforms" | "buffers" | "textures" | "scenes"] => "an object with an entry for each name",
        ["inputs" | "uniforms", _, ..] | ["textures", _, "texels", ..] => "one flat list of numbers, such as [1, 0.5]",
        ["buffers", _] => r#"an object such as {"words": [1, 2]}"#,
        ["buffers", _, "words"] | ["coverage", ..] => "a list of whole numbers from 0 to 4294967295",
        ["textures", _] => r#"an object such as {"size": [1, 1], "texels": [1, 0, 0, 1]}"#,
        ["textures", _, "size"] => "a list of whole numbers",
        ["textures", _, "nearest" | "clamp"] => "true or false",
        ["scenes", _] => r#"an object such as {"triangles": [0, 0, 1, 1, 0, 1, 0, 1, 1]}"#,
        ["scenes", _, .., "triangles" | "boxes"] => "one flat list of numbers",
        ["scenes", _, .., "transform"] => "a list of twelve numbers",
        _ => return None,
    })
}

/// JSON has one kind of number, and many programs print every one with a fraction.
struct Whole(u32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(source)?;
        let whole = number as u32;
        if f64::from(whole) != number {
            return Err(D::Error::custom(format!("{number} is not a whole number from 0 to {}", u32::MAX)));
        }
        Ok(Self(whole))
    }
}

pub(super) fn whole<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u32>, D::Error> {
    Ok(Option::<Whole>::deserialize(source)?.map(|whole| whole.0))
}

pub(super) fn whole_list<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<u32>, D::Error> {
    Ok(Vec::<Whole>::deserialize(source)?.into_iter().map(|whole| whole.0).collect())
}

pub(super) fn whole_array<'de, D: Deserializer<'de>, const N: usize>(source: D) -> Result<Option<[u32; N]>, D::Error> {
    let Some(list) = Option::<Vec<Whole>>::deserialize(source)? else { return Ok(None) };
    let array = <[Whole; N]>::try_from(list).map_err(|_| D::Error::custom(format!("the list needs {N} numbers")))?;
    Ok(Some(array.map(|whole| whole.0)))
}
