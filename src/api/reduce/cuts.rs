//! The ways in which a shader's text might be made shorter.
//!
//! This knows only the brackets and separators that GLSL and WGSL share, since the fault may be in a parser. Most cuts give
//! a text that does not compile, which costs little to find out.

use std::cmp::Reverse;
use std::ops::Range;

/// Brackets that nest deeper are taken as plain words.
const MAX_DEPTH: usize = 100;

/// Replaces some bytes by a part of them, which may be empty.
#[derive(Clone, PartialEq, Eq)]
pub struct Cut {
    replaced: Range<usize>,
    kept: Range<usize>,
}

impl Cut {
    fn saving(&self) -> usize {
        self.replaced.len() - self.kept.len()
    }

    pub fn apply(&self, text: &str) -> String {
        [&text[..self.replaced.start], &text[self.kept.clone()], &text[self.replaced.end..]].concat()
    }
}

/// Each makes the text shorter, and the one that saves most is first.
pub fn of(text: &str) -> Vec<Cut> {
    let mut cutter = Cutter { text, cuts: Vec::new() };
    let mut position = 0;
    let nodes = cutter.read_nodes(&mut position, 0);
    cutter.block(&nodes);
    let mut cuts = cutter.cuts;
    cuts.retain(|cut| cut.saving() > 0);
    cuts.sort_by_key(|cut| (Reverse(cut.saving()), Reverse(cut.replaced.start), cut.kept.start));
    cuts.dedup();
    cuts
}

enum Kind {
    Word,
    /// A run of characters such as `+` or `<=`.
    Operator,
    Comma,
    Semicolon,
    Directive,
    Braces(Vec<Node>),
    /// Round or square.
    Brackets(Vec<Node>),
}

struct Node {
    kind: Kind,
    bytes: Range<usize>,
    /// Where the blanks before it start.
    blanks_from: usize,
}

/// From the first node to the last, which must exist.
fn extent(nodes: &[Node]) -> Range<usize> {
    nodes[0].bytes.start..nodes[nodes.len() - 1].bytes.end
}

fn is_operator(character: char) -> bool {
    "+-*/%<>=!&|^~?:".contains(character)
}

fn is_word(character: char) -> bool {
    !character.is_whitespace() && !is_operator(character) && !"()[]{},;#".contains(character)
}

/// Up to the first line ending that no backslash hides.
fn line_length(text: &str) -> usize {
    let mut endings = text.match_indices('\n').map(|(at, _)| at);
    endings.find(|&at| !text[..at].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

fn comment_length(text: &str) -> Option<usize> {
    match text.strip_prefix("/*") {
        Some(inside) => Some(inside.find("*/").map_or(text.len(), |end| end + 4)),
        None => text.starts_with("//").then(|| line_length(text)),
    }
}

struct Cutter<'a> {
    text: &'a str,
    cuts: Vec<Cut>,
}

impl Cutter<'_> {
    /// Reads up to the bracket that closes this level, and past it. Comments become cuts at once.
    fn read_nodes(&mut self, position: &mut usize, depth: usize) -> Vec<Node> {
        let mut nodes = Vec::new();
        loop {
            let blanks_from = *position;
            let rest = self.text[blanks_from..].trim_start();
            let start = self.text.len() - rest.len();
            let Some(first) = rest.chars().next() else {
                *position = start;
                return nodes;
            };
            if let Some(length) = comment_length(rest) {
                *position = start + length;
                self.delete(blanks_from..*position);
                continue;
            }
            let end_of_run = |belongs: fn(char) -> bool| start + rest.find(|next| !belongs(next)).unwrap_or(rest.len());
            *position = match first {
                '#' => start + line_length(rest),
                _ if is_operator(first) => end_of_run(is_operator),
                _ if is_word(first) => end_of_run(is_word),
                _ => start + 1,
            };
            let kind = match first {
                ')' | ']' | '}' if depth > 0 => return nodes,
                '{' if depth < MAX_DEPTH => Kind::Braces(self.read_nodes(position, depth + 1)),
                '(' | '[' if depth < MAX_DEPTH => Kind::Brackets(self.read_nodes(position, depth + 1)),
                '#' => Kind::Directive,
                ',' => Kind::Comma,
                ';' => Kind::Semicolon,
                _ if is_operator(first) => Kind::Operator,
                _ => Kind::Word,
            };
            nodes.push(Node { kind, bytes: start..*position, blanks_from });
        }
    }

    fn delete(&mut self, replaced: Range<usize>) {
        self.cuts.push(Cut { replaced, kept: 0..0 });
    }

    /// With the blanks before them.
    fn delete_nodes(&mut self, nodes: &[Node]) {
        self.delete(nodes[0].blanks_from..extent(nodes).end);
    }

    fn replace(&mut self, whole: &[Node], part: &[Node]) {
        if !part.is_empty() {
            self.cuts.push(Cut { replaced: extent(whole), kept: extent(part) });
        }
    }

    fn spelling(&self, node: &Node) -> &str {
        &self.text[node.bytes.clone()]
    }

    /// Leaves out all its statements, each half of them, each quarter, and so on down to each alone.
    fn block(&mut self, nodes: &[Node]) {
        let continues = |before: &Node, after: &Node| match before.kind {
            Kind::Semicolon | Kind::Directive => self.spelling(after) == "else",
            Kind::Braces(_) => ["else", ";"].contains(&self.spelling(after)),
            _ => !matches!(after.kind, Kind::Directive),
        };
        let statements: Vec<&[Node]> = nodes.chunk_by(continues).collect();
        let mut count = statements.len().next_power_of_two();
        while count > 0 {
            for run in statements.chunks(count) {
                self.delete(run[0][0].blanks_from..extent(run[run.len() - 1]).end);
            }
            count /= 2;
        }
        self.conditionals(nodes);
        // A `do` ends in a `while`, and an interface block in its name, which were taken for the next statement.
        for pair in statements.windows(2).filter(|pair| matches!(pair[0], [.., Node { kind: Kind::Braces(_), .. }])) {
            self.delete(pair[0][0].blanks_from..extent(pair[1]).end);
        }
        for statement in statements {
            self.statement(statement);
        }
    }

    /// Replaces an `#if` with all its branches by one of them, or by nothing.
    fn conditionals(&mut self, nodes: &[Node]) {
        // For each `#if` that is open, the positions of its directives so far.
        let mut open: Vec<Vec<usize>> = Vec::new();
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| matches!(node.kind, Kind::Directive)) {
            let name = self.spelling(node)[1..].trim_start();
            if name.starts_with("if") {
                open.push(Vec::new());
            }
            let is_end = name.starts_with("endif");
            let is_conditional = is_end || name.starts_with("if") || name.starts_with("el");
            let Some(directives) = open.last_mut().filter(|_| is_conditional) else { continue };
            directives.push(index);
            if is_end {
                let whole = &nodes[directives[0]..=index];
                self.delete_nodes(whole);
                for pair in open.pop().unwrap_or_default().windows(2) {
                    self.replace(whole, &nodes[pair[0] + 1..pair[1]]);
                }
            }
        }
    }

    /// Replaces a branch or a loop by its body, and leaves out an `else`.
    fn statement(&mut self, nodes: &[Node]) {
        for (index, node) in nodes.iter().enumerate() {
            match &node.kind {
                Kind::Braces(body) => {
                    self.replace(nodes, body);
                    self.block(body);
                }
                Kind::Word if self.spelling(node) == "else" => self.delete_nodes(&nodes[index..]),
                // What follows a condition, or is assigned, may stand alone.
                Kind::Brackets(_) | Kind::Operator => self.replace(nodes, &nodes[index + 1..]),
                _ => {}
            }
        }
        for list in nodes.split(|node| matches!(node.kind, Kind::Semicolon | Kind::Braces(_))) {
            self.list(list);
        }
    }

    /// Leaves out an item with a comma, an operand with an operator, or a call around an argument.
    fn list(&mut self, nodes: &[Node]) {
        let is_separator = |node: &Node| matches!(node.kind, Kind::Comma | Kind::Operator | Kind::Semicolon);
        let mut start = 0;
        for operand in nodes.split(is_separator) {
            let end = start + operand.len();
            if start > 0 {
                self.delete_nodes(&nodes[start - 1..end]);
                self.delete_nodes(&nodes[start - 1..]);
            }
            if end < nodes.len() {
                self.replace(&nodes[start..], &nodes[end + 1..]);
            }
            self.operand(operand);
            start = end + 1;
        }
    }

    fn operand(&mut self, nodes: &[Node]) {
        for (index, node) in nodes.iter().enumerate() {
            // A qualifier, an index or a swizzle.
            if nodes.len() > 1 {
                self.delete(node.blanks_from..node.bytes.end);
            }
            let Kind::Brackets(inside) = &node.kind else { continue };
            let has_name = index > 0 && nodes[index - 1].bytes.end == node.bytes.start;
            let call = &nodes[index - usize::from(has_name)..=index];
            for argument in inside.split(|node| matches!(node.kind, Kind::Comma)) {
                self.replace(call, argument);
            }
            self.list(inside);
        }
    }
}
