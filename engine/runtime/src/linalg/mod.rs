//! Products and factorisations of matrices. The prelude checks the shapes, and allocates the results.

pub(crate) mod factors;
pub(crate) mod product;
mod thin;

use crate::matrix::{Kind, Matrix};
use crate::{Result, memory};

/// A factorisation works on several copies of its operands, in double precision.
fn require_copies(operands: &[Matrix]) -> Result<()> {
    const COPIES: usize = 4;
    let bytes = |matrix: &Matrix| {
        let (rows, columns) = matrix.shape();
        let parts = 1 + usize::from(matrix.kind() == Kind::Complex);
        rows.saturating_mul(columns).saturating_mul(COPIES * parts * size_of::<f64>())
    };
    memory::require(operands.iter().map(bytes).fold(0, usize::saturating_add))
}
