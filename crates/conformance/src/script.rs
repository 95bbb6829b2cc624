//! Cuts a script into its sections, and parses each.

use shaderlens::Source;

use crate::attributes::Table;
use crate::command::Command;
use crate::fault::{Fault, Outcome};
use crate::rect::Size;
use crate::words;

const DEFAULT_WINDOW: Size = Size { width: 250, height: 250 };

/// What `[vertex shader passthrough]` stands for.
const PASSTHROUGH: &str = "
#if __VERSION__ < 130
#define in attribute
#endif
in vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

pub struct Script {
    pub window: Size,
    /// What `[require]` asks for, such as 130. It is 0 if that names none.
    pub glsl_version: u32,
    /// The `#version` line that `[require]` implies, for shaders that have none.
    version_line: String,
    pub sources: Vec<Source>,
    pub vertex_data: Table,
    /// Display lists are written out where they are called.
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub line_number: usize,
    pub command: Command,
}

impl Script {
    pub fn parse(text: &str) -> Outcome<Self> {
        let mut script = Self {
            window: DEFAULT_WINDOW,
            glsl_version: 0,
            version_line: String::new(),
            sources: Vec::new(),
            vertex_data: Table::default(),
            steps: Vec::new(),
        };
        for section in sections(text) {
            match section.title {
                "require" => {
                    for row in section.rows() {
                        script.require(&row.words)?;
                    }
                }
                "vertex data" => script.vertex_data = Table::parse(section.rows().map(|row| row.words))?,
                "test" => script.steps = parse_steps(&section)?,
                "vertex shader passthrough" => script.add_source("vert", PASSTHROUGH),
                title => script.add_source(file_extension(title)?, &section.text()),
            }
        }
        Ok(script)
    }

    pub fn expects_link_error(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.command, Command::ExpectLinkError))
    }

    pub fn draws(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.command, Command::Draw(_)))
    }

    /// Versions, extensions and limits are taken to be there: a script that needs more than the compiler has fails.
    fn require(&mut self, row: &[&str]) -> Outcome {
        match row {
            ["SIZE", size @ ..] => {
                let [width, height] = words::uints(size)?;
                self.window = Size { width, height };
            }
            [feature @ ("SSO" | "SEPARABLE" | "SPIRV"), ..] => {
                return Err(Fault::Unsupported(format!("the requirement {feature}")));
            }
            ["GLSL", qualifiers @ .., number] if !qualifiers.contains(&"<") => {
                let number = words::float(number.trim_start_matches(['>', '=']))?;
                let version = (number * 100.0).round() as u32;
                self.glsl_version = version;
                let profile = if qualifiers.contains(&"ES") && version > 100 { " es" } else { "" };
                self.version_line = format!("#version {version}{profile}\n");
            }
            _ => {}
        }
        Ok(())
    }

    fn add_source(&mut self, extension: &str, text: &str) {
        let name = format!("{}.{extension}", self.sources.len());
        let version_line = if text.contains("#version ") { "" } else { &self.version_line };
        self.sources.push(Source::new(name, [version_line, text].concat()));
    }
}

fn file_extension(title: &str) -> Outcome<&'static str> {
    Ok(match title {
        "vertex shader" => "vert",
        "tessellation control shader" => "tesc",
        "tessellation evaluation shader" => "tese",
        "geometry shader" => "geom",
        "fragment shader" => "frag",
        "compute shader" => "comp",
        _ => return Err(Fault::Unsupported(format!("the section [{title}]"))),
    })
}

struct Section<'a> {
    title: &'a str,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    /// Counted from 1, at the top of the script.
    number: usize,
    text: &'a str,
}

/// A line that has words.
struct Row<'a> {
    line_number: usize,
    words: Vec<&'a str>,
}

impl<'a> Section<'a> {
    fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        let rows = self.lines.iter().map(|line| Row { line_number: line.number, words: words::split(line.text) });
        rows.filter(|row| !row.words.is_empty())
    }

    fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line.text, "\n"]).collect()
    }
}

/// Lines before the first title are ignored.
fn sections(script: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    for (number, text) in (1..).zip(script.lines()) {
        if let Some(title) = section_title(text) {
            sections.push(Section { title, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut() {
            section.lines.push(Line { number, text });
        }
    }
    sections
}

fn section_title(line: &str) -> Option<&str> {
    let (title, _) = line.strip_prefix('[')?.split_once(']')?;
    Some(title)
}

/// What becomes of a command, given the display list that is open.
#[derive(Clone, Copy)]
enum ListMode {
    Execute,
    Compile,
    CompileAndExecute,
}

fn parse_steps(section: &Section) -> Outcome<Vec<Step>> {
    let mut steps = Vec::new();
    let mut display_list = Vec::new();
    let mut mode = ListMode::Execute;
    for Row { line_number, words } in section.rows() {
        match words[..] {
            ["newlist", name] => {
                display_list.clear();
                mode = if name == "GL_COMPILE_AND_EXECUTE" { ListMode::CompileAndExecute } else { ListMode::Compile };
            }
            ["endlist"] => mode = ListMode::Execute,
            ["calllist"] => steps.extend_from_slice(&display_list),
            ["deletelist"] => display_list.clear(),
            _ => {
                let command = Command::parse(&words).map_err(|fault| fault.on_line(line_number))?;
                let step = Step { line_number, command };
                match mode {
                    // OpenGL reads pixels at once, even while a list is open.
                    _ if matches!(step.command, Command::Probe(_)) => steps.push(step),
                    ListMode::Execute => steps.push(step),
                    ListMode::Compile => display_list.push(step),
                    ListMode::CompileAndExecute => {
                        display_list.push(step.clone());
                        steps.push(step);
                    }
                }
            }
        }
    }
    Ok(steps)
}
