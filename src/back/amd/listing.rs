//! The assembly text, which LLVM's assembler turns into the program's own bytes.

use super::Program;
use super::mir::BlockId;
use crate::ir::{Listing, SideTable};
use crate::source::SourceMap;

/// A comment quotes this many characters of a source line.
const QUOTE_LENGTH: usize = 90;

impl Program {
    pub fn listing(&self, sources: &SourceMap) -> Listing {
        let mut out = Listing::default();
        out.line(None, format_args!("; gfx1100, wave{}: {}", self.wave.lanes(), self.stats));
        for (argument, reg) in &self.interface.arguments {
            out.line(None, format_args!("; {}: {argument}", reg.range(argument.dwords().into())));
        }
        let mut numbers = SideTable::<BlockId, u32>::default();
        self.lines.iter().filter_map(|line| line.label).zip(1..).for_each(|(label, number)| numbers[label] = number);
        let (mut origin, mut quoted) = (None, None);
        for line in &self.lines {
            line.label.inspect(|&label| out.line(None, format_args!("BB{}:", numbers[label])));
            let span = self.function.span(line.origin);
            let location =
                span.filter(|_| origin.replace(line.origin) != Some(line.origin)).and_then(|span| sources.locate(span));
            if let Some(place) = location.map(|location| (location.file, location.start.line))
                && quoted.replace(place) != Some(place)
            {
                out.line(span, format_args!("    ; {}: {}", place.1, quote(sources.line(place.0, place.1))));
            }
            line.waits().for_each(|wait| out.line(span, format_args!("    {}", wait.display(self.wave))));
            let text = line.instruction.display(self.wave);
            match line.target {
                Some(target) => {
                    out.line(span, format_args!("    {}", text.with_label(&format_args!("BB{}", numbers[target]))))
                }
                None => out.line(span, format_args!("    {text}")),
            }
        }
        let padding = self.code_end..self.data_start;
        out.line(None, format_args!("    .fill {}, 4, {:#x} ; s_code_end", padding.len(), self.code[padding.start]));
        for words in self.code[padding.end..].chunks(4) {
            let words: Vec<_> = words.iter().map(|word| format!("{word:#010x}")).collect();
            out.line(None, format_args!("    .long {}", words.join(", ")));
        }
        out
    }
}

/// A control character could end the comment.
fn quote(line: &str) -> String {
    line.trim()
        .chars()
        .take(QUOTE_LENGTH)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}
