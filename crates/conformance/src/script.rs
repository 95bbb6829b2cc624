//! A script's sections.

use shaderlens::Source;

use crate::attributes::Table;
use crate::command::Command;
use crate::{Fault, Outcome, words};

const PASSTHROUGH: &str = "
#if __VERSION__ < 130
#define in attribute
#endif
in vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

pub struct Script {
    pub window: [u32; 2],
    pub sources: Vec<Source>,
    pub vertex_data: Table,
    /// With their line numbers. Display lists are written out where they are called.
    pub commands: Vec<(usize, Command)>,
}

struct Section<'a> {
    title: &'a str,
    /// With their numbers.
    lines: Vec<(usize, &'a str)>,
}

impl Script {
    pub fn parse(text: &str) -> Outcome<Self> {
        let mut script =
            Self { window: [250, 250], sources: Vec::new(), vertex_data: Table::default(), commands: Vec::new() };
        let mut version = String::new();
        for Section { title, lines } in sections(text) {
            let rows = lines.iter().map(|&(number, line)| (number, words::split(line))).filter(|row| !row.1.is_empty());
            match title {
                "require" => rows.into_iter().try_for_each(|(_, row)| script.require(&row, &mut version))?,
                "vertex data" => script.vertex_data = Table::parse(rows.map(|(_, row)| row))?,
                "test" => script.commands = commands(rows)?,
                "vertex shader passthrough" => script.add_source("vert", &version, PASSTHROUGH),
                _ => {
                    let text: String = lines.iter().flat_map(|&(_, line)| [line, "\n"]).collect();
                    script.add_source(extension(title)?, &version, &text);
                }
            }
        }
        Ok(script)
    }

    /// Versions, extensions and limits are taken to be there: a script that needs more than the compiler has fails.
    fn require(&mut self, row: &[&str], version: &mut String) -> Outcome {
        match row {
            ["SIZE", size @ ..] => self.window = words::counts(size)?,
            ["SSO" | "SEPARABLE" | "SPIRV", ..] => return Err(Fault::Lacks(format!("the requirement {}", row[0]))),
            ["GLSL", rest @ .., number] if !rest.contains(&"<") => {
                let number = (words::float(number.trim_start_matches(['>', '=']))? * 100.0).round();
                let profile = if rest.contains(&"ES") && number > 100.0 { " es" } else { "" };
                *version = format!("#version {number}{profile}\n");
            }
            _ => {}
        }
        Ok(())
    }

    fn add_source(&mut self, extension: &str, version: &str, text: &str) {
        let version = if text.contains("#version ") { "" } else { version };
        self.sources.push(Source::new(format!("{}.{extension}", self.sources.len()), [version, text].concat()));
    }
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::<Section>::new();
    for (number, line) in (1..).zip(text.lines()) {
        match line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((title, _)) => sections.push(Section { title, lines: Vec::new() }),
            None => sections.last_mut().into_iter().for_each(|section| section.lines.push((number, line))),
        }
    }
    sections
}

fn extension(title: &str) -> Outcome<&'static str> {
    Ok(match title {
        "vertex shader" => "vert",
        "tessellation control shader" => "tesc",
        "tessellation evaluation shader" => "tese",
        "geometry shader" => "geom",
        "fragment shader" => "frag",
        "compute shader" => "comp",
        _ => return Err(Fault::Lacks(format!("the section [{title}]"))),
    })
}

fn commands<'a>(rows: impl Iterator<Item = (usize, Vec<&'a str>)>) -> Outcome<Vec<(usize, Command)>> {
    let mut commands = Vec::new();
    let mut list = Vec::new();
    let mut records = false;
    let mut executes = true;
    for (number, row) in rows {
        match row[..] {
            ["newlist", mode] => (list, records, executes) = (Vec::new(), true, mode == "GL_COMPILE_AND_EXECUTE"),
            ["endlist"] => (records, executes) = (false, true),
            ["calllist"] => commands.extend(list.iter().cloned()),
            ["deletelist"] => list.clear(),
            _ => {
                let command = Command::parse(&row).map_err(|fault| fault.on_line(number))?;
                let is_recorded = records && !matches!(command, Command::Probe(_));
                list.extend(is_recorded.then(|| (number, command.clone())));
                commands.extend((executes || !is_recorded).then_some((number, command)));
            }
        }
    }
    Ok(commands)
}
