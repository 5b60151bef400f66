//! O'Neill's PCG64 (XSL RR 128/64), seeded through her hash as NumPy's `SeedSequence` does.
//!
//! The `rand_pcg` crate cannot replace this: it neither exposes nor restores the raw state, which is exchanged with
//! NumPy.

#[derive(Clone)]
pub struct Pcg64 {
    pub state: u128,
    pub increment: u128,
    /// The upper half of an output whose lower half was used.
    pub spare: Option<u32>,
}

impl Pcg64 {
    pub fn new(entropy: &[u32]) -> Pcg64 {
        let pool = pool(entropy);
        let mut hash = hasher(0x8b51_f9dd, 0x58f3_8ded);
        let [seed, sequence] = [(); 2].map(|()| {
            let [a, b, c, d] = pool.map(|word| u128::from(hash(word)));
            b << 96 | a << 64 | d << 32 | c
        });
        let increment = sequence << 1 | 1;
        let mut pcg = Pcg64 { state: seed.wrapping_add(increment), increment, spare: None };
        pcg.next_u64();
        pcg
    }

    #[inline]
    pub(super) fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(self.increment);
        ((self.state >> 64 ^ self.state) as u64).rotate_right((self.state >> 122) as u32)
    }

    #[inline]
    pub(super) fn next_u32(&mut self) -> u32 {
        self.spare.take().unwrap_or_else(|| {
            let both = self.next_u64();
            self.spare = Some((both >> 32) as u32);
            both as u32
        })
    }
}

/// A hash whose key changes with each word.
fn hasher(mut key: u32, factor: u32) -> impl FnMut(u32) -> u32 {
    move |word| {
        let keyed = word ^ key;
        key = key.wrapping_mul(factor);
        fold(keyed.wrapping_mul(key))
    }
}

fn fold(word: u32) -> u32 {
    word ^ word >> 16
}

/// Mixes the entropy into `SeedSequence`'s pool of four words, each of which depends on all of it.
fn pool(entropy: &[u32]) -> [u32; 4] {
    let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
    let mix = |old: u32, new: u32| fold(old.wrapping_mul(0xca01_f9dd).wrapping_sub(new.wrapping_mul(0x4973_f715)));
    let mut pool: [u32; 4] = std::array::from_fn(|at| hash(entropy.get(at).copied().unwrap_or(0)));
    for from in 0..pool.len() {
        for to in (0..pool.len()).filter(|&to| to != from) {
            pool[to] = mix(pool[to], hash(pool[from]));
        }
    }
    entropy.iter().skip(pool.len()).fold(pool, |pool, &word| pool.map(|old| mix(old, hash(word))))
}
