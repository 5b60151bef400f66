//! The hashes that the prelude cannot compute itself.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxBuildHasher;

use crate::Str;
use crate::binding::routines;

routines![hash_float, hash_none, str_hash];

/// The hashes that differ from one CPython process to the next. The order of a set depends on them.
pub struct SaltedHashes {
    /// The hash of a string's code units.
    pub text: fn(&[u8]) -> i64,
    pub none: i64,
}

static SALTED: OnceLock<SaltedHashes> = OnceLock::new();

impl SaltedHashes {
    /// Makes the whole process use these hashes. Returns false if it is too late, because others have been used.
    pub fn install(self) -> bool {
        SALTED.set(self).is_ok()
    }

    fn get() -> &'static SaltedHashes {
        SALTED.get_or_init(|| SaltedHashes { text: |bytes| FxBuildHasher.hash_one(bytes) as i64, none: 0 })
    }
}

fn hash_none() -> i64 {
    SaltedHashes::get().none
}

fn str_hash(text: Str<'_>) -> i64 {
    let object = text.object();
    let Some(cached) = object.cached_hash() else { return 0 };
    if cached.load(Relaxed) == 0 {
        cached.store((SaltedHashes::get().text)(text.bytes()), Relaxed);
    }
    cached.load(Relaxed)
}

/// Python's hash of a number is its value modulo `2**61 - 1`, so that equal numbers of any type have one hash.
fn hash_float(x: f64) -> i64 {
    const MODULUS: u128 = (1 << 61) - 1;
    let magnitude = match ((x.to_bits() >> 52 & 0x7ff) as i64, u128::from(x.to_bits() & ((1 << 52) - 1))) {
        (0x7ff, 0) => 314159,
        (0x7ff, _) => 0,
        (0, fraction) => (fraction << (-1074i64).rem_euclid(61)) % MODULUS,
        (exponent, fraction) => ((fraction | 1 << 52) << (exponent - 1075).rem_euclid(61)) % MODULUS,
    } as i64;
    if x >= 0.0 { magnitude } else { -magnitude - i64::from(magnitude == 1) }
}
