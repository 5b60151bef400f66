//! Matrix products and factorisations on faer, with what LAPACK adds around them: scaling, balancing and the form of
//! the results. A matrix that is factorised must not be empty.

mod dot;
mod eigen;
mod factorise;
mod factors;
mod product;
mod scaling;
mod thin;
mod tiled;
mod types;

pub use dot::dot;
pub use factorise::Factorise;
pub use faer::{Mat, Par};
pub use product::Product;
pub use types::{Eigen, Field, Svd, Vectors};
