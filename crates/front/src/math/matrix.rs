//! Products, transposes, determinants and inverses. A matrix is a list of its columns.

use ir::{Builder, Value};
use smallvec::SmallVec;

use crate::rvalue::Rvalue;

/// The algebraic product, if one operand is a matrix and the other a matrix or a vector.
pub fn linear_product(b: &mut Builder, left: &Rvalue, right: &Rvalue) -> Option<Rvalue> {
    match (left, right) {
        (_, &Rvalue::Leaf(scalar)) | (&Rvalue::Leaf(scalar), _) if b.shape(scalar).components == 1 => None,
        (Rvalue::Parts(columns), _) => Some(right.map(|vector| matrix_times_vector(b, columns, vector))),
        (&Rvalue::Leaf(vector), Rvalue::Parts(columns)) => {
            let dots: SmallVec<[_; 4]> = columns.iter().map(|column| b.fdot(vector, column.leaf())).collect();
            Some(b.vec(&dots).into())
        }
        _ => None,
    }
}

fn matrix_times_vector(b: &mut Builder, columns: &[Rvalue], vector: Value) -> Value {
    let weighted = |b: &mut Builder, index: usize| {
        let weight = b.channel(vector, index as u8);
        b.fmul(columns[index].leaf(), weight)
    };
    let mut sum = weighted(b, 0);
    for index in 1..columns.len() {
        let term = weighted(b, index);
        sum = b.fadd(sum, term);
    }
    sum
}

pub fn outer_product(b: &mut Builder, column: Value, row: Value) -> Rvalue {
    b.channels(row).into_iter().map(|weight| b.fmul(column, weight)).collect()
}

pub fn transpose(b: &mut Builder, columns: &[Value]) -> Rvalue {
    (0..b.shape(columns[0]).components)
        .map(|row| {
            let entries: SmallVec<[_; 4]> = columns.iter().map(|&column| b.channel(column, row)).collect();
            b.vec(&entries)
        })
        .collect()
}

/// The determinants of a square matrix's submatrices, each made once. A submatrix is a mask of columns and one of rows.
struct Minors {
    /// By column, then by row.
    entries: SmallVec<[SmallVec<[Value; 4]>; 4]>,
    known: [[Option<Value>; 16]; 16],
}

impl Minors {
    fn new(b: &mut Builder, columns: &[Value]) -> Self {
        Self { entries: columns.iter().map(|&column| b.channels(column)).collect(), known: [[None; 16]; 16] }
    }

    /// The mask of every column, or of every row.
    fn all(&self) -> usize {
        (1 << self.entries.len()) - 1
    }

    /// Expands along the first column.
    fn get(&mut self, b: &mut Builder, columns: usize, rows: usize) -> Value {
        let first = columns.trailing_zeros() as usize;
        if columns.is_power_of_two() {
            return self.entries[first][rows.trailing_zeros() as usize];
        }
        if let Some(known) = self.known[columns][rows] {
            return known;
        }
        let mut sum = None;
        for (rank, row) in (0..4).filter(|row| rows & (1 << row) != 0).enumerate() {
            let minor = self.get(b, columns & !(1 << first), rows & !(1 << row));
            let term = b.fmul(self.entries[first][row], minor);
            sum = Some(match sum {
                None => term,
                Some(sum) if rank % 2 == 0 => b.fadd(sum, term),
                Some(sum) => b.fsub(sum, term),
            });
        }
        self.known[columns][rows] = sum;
        sum.expect("a minor has rows")
    }
}

pub fn determinant(b: &mut Builder, columns: &[Value]) -> Value {
    let mut minors = Minors::new(b, columns);
    minors.get(b, minors.all(), minors.all())
}

/// The adjugate over the determinant.
pub fn inverse(b: &mut Builder, columns: &[Value]) -> Rvalue {
    let mut minors = Minors::new(b, columns);
    let all = minors.all();
    let determinant = minors.get(b, all, all);
    let scale = b.frcp(determinant);
    let inverse_column = |column: usize| {
        let mut cofactors = SmallVec::<[Value; 4]>::new();
        for row in 0..columns.len() {
            let minor = minors.get(b, all & !(1 << row), all & !(1 << column));
            cofactors.push(if (row + column).is_multiple_of(2) { minor } else { b.fneg(minor) });
        }
        let cofactors = b.vec(&cofactors);
        b.fmul(cofactors, scale)
    };
    (0..columns.len()).map(inverse_column).collect()
}
