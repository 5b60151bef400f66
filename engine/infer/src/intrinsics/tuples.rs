//! The intrinsics that build and take apart tuples and records.

use jitpad_ir::Value;
use strum::EnumString;

use crate::inferrer::{Args, Flow, Inferrer, done};

/// An intrinsic on tuples and records.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TupleIntrinsic {
    /// `(aggregate)`: the number of its fields.
    Count,
    /// `(aggregate, constant index)`: that field.
    Field,
    /// `(class, fields...)`: a record.
    Make,
    /// `(function, tuples...)`: the tuple of its results for the items at each position.
    Map,
    /// `(function, tuple, first)`: `function(function(first, tuple[0]), tuple[1])` and so on.
    Fold,
    /// `(keywords, keywords)`: merges them. Where both have a name, the second wins.
    Override,
    /// `(constant count)`: the tuple `(0, 1, ...)`.
    Indices,
}

impl Inferrer<'_> {
    pub(super) fn tuple_intrinsic(&mut self, intrinsic: TupleIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            TupleIntrinsic::Count => done(self.out.int(self.out.ty(*args.first()?).fields()?.len() as i64)),
            TupleIntrinsic::Field => {
                done(self.field(*args.first()?, self.out.function.as_integer(*args.get(1)?)? as usize))
            }
            TupleIntrinsic::Make => done(self.out.record(&self.as_class(*args.first()?)?, &args[1..])),
            TupleIntrinsic::Map => {
                let columns = args.get(1..)?.iter().map(|&tuple| self.items(tuple)).collect::<Option<Vec<_>>>()?;
                let rows = (0..columns.iter().map(Vec::len).min()?)
                    .map(|at| columns.iter().map(|items| items[at]).collect::<Vec<_>>());
                let results = rows.map(|row| self.call(args[0], &Args::of(&row))).collect::<Flow<Vec<_>>>();
                Some(results.map(|results| self.out.tuple(&results)))
            }
            TupleIntrinsic::Fold => {
                let items = self.items(*args.get(1)?)?;
                let first = *args.get(2)?;
                Some(items.into_iter().try_fold(first, |all, item| self.call(args[0], &Args::of(&[all, item]))))
            }
            TupleIntrinsic::Override => Some(self.override_keywords(*args.first()?, *args.get(1)?)),
            TupleIntrinsic::Indices => {
                let indices: Vec<Value> =
                    (0..self.out.function.as_integer(*args.first()?)?).map(|n| self.out.int(n as i64)).collect();
                done(self.out.tuple(&indices))
            }
        }
    }
}
