//! Writes a file out again in the part of WGSL that naga reads correctly, and in linear time.
//!
//! | naga                                                     | So the restated text                               |
//! | -------------------------------------------------------- | -------------------------------------------------- |
//! | lacks many operations in const-expressions               | has their values instead                           |
//! | takes at most 2,047 elements in a constructor            | has a variable, with its values in `tables`        |
//! | wrongly treats `let x = 1` as a const-expression         | reads the value from a variable                    |
//! | treats an alias as a distinct type                       | has the type that it names                         |
//! | lacks some directives, attributes and trailing commas    | leaves them out                                    |
//! | cannot assign to a swizzle                               | assigns each component                             |
//! | recurses for each `else if`                              | has a row of short chains                          |
//! | takes time by the square of a function's length          | has a long function in parts                       |
//!
//! What is wrong in a file is passed on as it is, for naga to find, unless restating would hide it.

mod call;
mod declaration;
mod evaluate;
mod expression;
mod extensions;
mod infer;
mod parts;
mod scope;
mod statement;
mod text;

use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span};

pub use self::call::ELECT;
use self::evaluate::Evaluated;
use self::parts::Splitting;
use self::scope::Scopes;
pub use self::scope::{is_made_up, source_name};
pub use self::text::Text;
use crate::constant::{Constant, Scalar};
use crate::syntax::{File, swizzle};

/// How many scalars the arrays and structs that are computed may have in all. A few lines can ask for any number.
const SCALAR_BUDGET: usize = 1 << 23;

type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Restated {
    pub text: Text,
    /// The initial values that the text leaves out, by the name of their `private` variable.
    pub tables: FxHashMap<String, Table>,
}

pub struct Table {
    pub value: Constant,
    /// The variable stands for a constant, and so is never written.
    pub is_constant: bool,
}

struct Restater<'a> {
    file: &'a File<'a>,
    scopes: Scopes<'a>,
    /// For each expression, once it has been asked for.
    evaluated: Vec<Option<Evaluated>>,
    /// What the members of structs would pick, if their names were swizzles.
    members_like_swizzles: FxHashSet<Vec<usize>>,
    /// What is left of [`SCALAR_BUDGET`].
    scalar_budget: usize,
    /// The scalars of the large constants that are in the text.
    written_out: usize,
    has_f16: bool,
    text: Text,
    /// Declarations that are made up on the way.
    appendix: Text,
    tables: FxHashMap<String, Table>,
    /// The names of the constant tables, by where their scalars are kept.
    table_names: FxHashMap<*const Scalar, String>,
    made_up_names: u32,
    /// The declarations in the appendix that stand in for built-in functions.
    helpers: Vec<String>,
    /// How many blocks naga will have open here, with one for each `else if`.
    depth: usize,
    /// Inside a function that is long enough to be split.
    splitting: Option<Splitting<'a>>,
}

pub fn restate(file: &File) -> Result<Restated> {
    let mut restater = Restater {
        file,
        scopes: Scopes::default(),
        evaluated: vec![None; file.expressions.len()],
        members_like_swizzles: file.member_names().filter_map(swizzle).collect(),
        scalar_budget: SCALAR_BUDGET,
        written_out: 0,
        has_f16: false,
        text: Text::default(),
        appendix: Text::default(),
        tables: FxHashMap::default(),
        table_names: FxHashMap::default(),
        made_up_names: 0,
        helpers: Vec::new(),
        depth: 0,
        splitting: None,
    };
    restater.directives()?;
    restater.declarations()?;
    restater.text.append(restater.appendix);
    Ok(Restated { text: restater.text, tables: restater.tables })
}

impl Restater<'_> {
    fn put(&mut self, text: &str, span: Span) {
        self.text.put(text, span);
    }

    fn make_up_name(&mut self) -> String {
        self.made_up_names += 1;
        scope::made_up_name(self.made_up_names)
    }

    /// Takes the scalars of an array or struct from the budget, if it has so many left.
    fn afford(&mut self, value: &Constant) -> bool {
        let cost = if value.ty.is_basic() { 0 } else { value.scalars.len() };
        let left = self.scalar_budget.checked_sub(cost);
        self.scalar_budget = left.unwrap_or(0);
        left.is_some()
    }
}
