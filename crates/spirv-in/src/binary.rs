//! The physical layout of a module: a header, and instructions that each begin with their length (SPIR-V section 2.3).

use spirv::Op;

use crate::fault::{Fault, Result};

/// A result id.
pub type Id = u32;

const HEADER_WORDS: usize = 5;
const MOST_BYTES: usize = 64 << 20;
const LAST_MINOR_VERSION: u32 = 6;
/// Its number in Khronos's registry of generators.
const GLSLANG: u32 = 8;

#[derive(Default)]
pub struct Binary {
    words: Vec<u32>,
    /// Each instruction's op, and its first word.
    starts: Vec<(Op, usize)>,
    pub minor_version: u32,
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    /// Its place among the module's instructions.
    pub index: usize,
    /// Where it starts, in words.
    pub word: usize,
    /// With the result's type and id, if it has them.
    pub operands: &'a [u32],
}

impl Binary {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let words = words(bytes)?;
        let [_, major, minor, _] = words[1].to_be_bytes().map(u32::from);
        if major != 1 || minor > LAST_MINOR_VERSION {
            let message =
                format!("this is SPIR-V {major}.{minor}; the versions offered are 1.0 to 1.{LAST_MINOR_VERSION}");
            return Err(Fault::new(message).at(1, None));
        }

        let mut starts = Vec::new();
        let mut word = HEADER_WORDS;
        while let Some(&first) = words.get(word) {
            let length = (first >> 16) as usize;
            let opcode = first & 0xffff;
            let unknown = || Fault::new(format!("there is no instruction with the opcode {opcode}")).at(word, None);
            let op = Op::from_u32(opcode).ok_or_else(unknown)?;
            if length == 0 {
                return Err(Fault::new("an instruction has a length of 0").at(word, Some(op)));
            }
            if word + length > words.len() {
                return Err(Fault::new("the module is cut short in the middle of an instruction").at(word, Some(op)));
            }
            starts.push((op, word));
            word += length;
        }
        Ok(Self { words, starts, minor_version: minor })
    }

    pub fn is_from_glslang(&self) -> bool {
        self.words[2] >> 16 == GLSLANG
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn instruction(&self, index: usize) -> Instruction<'_> {
        let (op, word) = self.starts[index];
        let length = (self.words[word] >> 16) as usize;
        Instruction { op, index, word, operands: &self.words[word + 1..word + length] }
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        (0..self.starts.len()).map(|index| self.instruction(index))
    }

    /// The place of the instruction that starts at a word.
    pub fn index_at(&self, word: usize) -> Option<usize> {
        self.starts.binary_search_by_key(&word, |&(_, start)| start).ok()
    }
}

/// The magic number tells the byte order.
fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    if bytes.len() > MOST_BYTES {
        return Err(Fault::new(format!("the module is larger than the limit of {} MiB", MOST_BYTES >> 20)));
    }
    let (chunks, rest) = bytes.as_chunks::<4>();
    let read = match chunks.first() {
        Some(&magic) if u32::from_le_bytes(magic) == spirv::MAGIC_NUMBER => u32::from_le_bytes,
        Some(&magic) if u32::from_be_bytes(magic) == spirv::MAGIC_NUMBER => u32::from_be_bytes,
        _ => return Err(Fault::new("this is no SPIR-V module: it does not begin with the magic number").at(0, None)),
    };
    if !rest.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(Fault::new("the module is cut short").at(chunks.len(), None));
    }
    Ok(chunks.iter().map(|&chunk| read(chunk)).collect())
}

impl<'a> Instruction<'a> {
    pub fn get(self, position: usize) -> Result<u32> {
        self.operands.get(position).copied().ok_or_else(|| self.blame(Fault::new("an operand is missing")))
    }

    /// The first `N` operands.
    pub fn take<const N: usize>(self) -> Result<[u32; N]> {
        self.get(N - 1)?;
        Ok(std::array::from_fn(|position| self.operands[position]))
    }

    /// The operands from `position` on, which may be none.
    pub fn from(self, position: usize) -> &'a [u32] {
        self.operands.get(position..).unwrap_or_default()
    }

    /// An operand that is one of an enumeration, which `what` names.
    pub fn enumerant<T>(self, position: usize, what: &str, from_u32: fn(u32) -> Option<T>) -> Result<T> {
        let number = self.get(position)?;
        from_u32(number).ok_or_else(|| self.blame(Fault::new(format!("there is no {what} {number}"))))
    }

    /// A literal string, and the position of the operand after it.
    pub fn string(self, position: usize) -> Result<(String, usize)> {
        let bytes = self.string_bytes(position)?;
        Ok((String::from_utf8_lossy(&bytes).into_owned(), position + bytes.len() / 4 + 1))
    }

    /// A long source is cut into several strings, and a cut can fall inside a character.
    pub fn string_bytes(self, position: usize) -> Result<Vec<u8>> {
        let words = self.from(position);
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        if bytes.len() == 4 * words.len() {
            return Err(self.blame(Fault::new("a string has no end")));
        }
        Ok(bytes)
    }

    pub fn blame(self, fault: Fault) -> Fault {
        fault.at(self.word, Some(self.op))
    }
}

/// What stands before an instruction's other operands.
#[derive(PartialEq)]
pub enum Results {
    None,
    Id,
    TypeAndId,
}

pub fn results(op: Op) -> Results {
    use Op::*;
    match op {
        Nop | Capability | Extension | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId => Results::None,
        Source | SourceContinued | SourceExtension | Name | MemberName | Line | NoLine | ModuleProcessed => {
            Results::None
        }
        Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString => Results::None,
        GroupDecorate | GroupMemberDecorate | TypeForwardPointer | FunctionEnd | AssumeTrueKHR => Results::None,
        Store | CopyMemory | ImageWrite | AtomicStore | ControlBarrier | MemoryBarrier => Results::None,
        EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive | DemoteToHelperInvocation => Results::None,
        SelectionMerge | LoopMerge | Branch | BranchConditional | Switch | Return | ReturnValue => Results::None,
        Kill | TerminateInvocation | Unreachable => Results::None,
        SetMeshOutputsEXT | EmitMeshTasksEXT | BeginInvocationInterlockEXT | EndInvocationInterlockEXT => Results::None,
        TraceRayKHR | ExecuteCallableKHR | IgnoreIntersectionKHR | TerminateRayKHR => Results::None,
        RayQueryInitializeKHR | RayQueryTerminateKHR | RayQueryConfirmIntersectionKHR => Results::None,
        RayQueryGenerateIntersectionKHR | CooperativeMatrixStoreKHR => Results::None,
        Label | String | ExtInstImport | DecorationGroup => Results::Id,
        _ if op.is_type() => Results::Id,
        _ => Results::TypeAndId,
    }
}
