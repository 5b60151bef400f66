//! The Mersenne Twister (MT19937), seeded as CPython and NumPy seed it.
//!
//! The `rand_mt` crate cannot replace this: it hides the words and the position, which are exchanged with CPython.

use std::hash::{BuildHasher, RandomState};

const WORDS: usize = 624;

#[derive(Clone)]
pub struct Twister {
    words: [u32; WORDS],
    next: usize,
}

fn scramble(word: u32, factor: u32) -> u32 {
    (word ^ word >> 30).wrapping_mul(factor)
}

impl Twister {
    #[cold]
    pub fn from_entropy() -> Twister {
        Twister::from_integer(entropy())
    }

    /// Seeds as `np.random.seed` does.
    pub fn from_word(seed: u32) -> Twister {
        let mut words = [seed; WORDS];
        for at in 1..WORDS {
            words[at] = scramble(words[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        Twister { words, next: WORDS }
    }

    /// Seeds as `random.seed` does.
    pub fn from_integer(seed: u64) -> Twister {
        let key = &[seed as u32, (seed >> 32) as u32][..if seed >> 32 == 0 { 1 } else { 2 }];
        let Twister { mut words, next } = Twister::from_word(19_650_218);
        for (step, at) in (1..WORDS).cycle().take(2 * WORDS - 1).enumerate() {
            let (factor, term) = match step {
                ..WORDS => (1_664_525, key[step % key.len()].wrapping_add((step % key.len()) as u32)),
                _ => (1_566_083_941, (at as u32).wrapping_neg()),
            };
            let previous = words[if step > 0 && at == 1 { WORDS - 1 } else { at - 1 }];
            words[at] = (words[at] ^ scramble(previous, factor)).wrapping_add(term);
        }
        words[0] = 1 << 31;
        Twister { words, next }
    }

    /// Regenerates the words. This takes three loops, in none of which an index wraps around, so that they vectorise.
    #[inline(never)]
    fn twist(&mut self) {
        const LAG: usize = 397;
        let mut step = |at: usize, next: usize, far: usize| {
            let joined = self.words[at] & 1 << 31 | self.words[next] & u32::MAX >> 1;
            self.words[at] = self.words[far] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df;
        };
        for at in 0..WORDS - LAG {
            step(at, at + 1, at + LAG);
        }
        for at in WORDS - LAG..WORDS - 1 {
            step(at, at + 1, at + LAG - WORDS);
        }
        step(WORDS - 1, 0, LAG - 1);
        self.next = 0;
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        if self.next >= WORDS {
            self.twist();
        }
        let mut word = self.words[self.next];
        self.next += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        (word ^ word >> 18).into()
    }

    /// A float in `[0, 1)` with 53 random bits.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.word() >> 5 << 26 | self.word() >> 6) as f64 / (1u64 << 53) as f64
    }

    /// What `random.getrandbits` draws, for up to 64 bits.
    #[inline]
    pub fn bits(&mut self, count: u32) -> u64 {
        match count {
            0 => 0,
            1..=32 => self.word() >> (32 - count),
            _ => self.word() | self.bits(count - 32) << 32,
        }
    }
}

/// A Mersenne Twister's state, as `random.getstate` and `np.random.get_state` give it.
pub struct TwisterState {
    pub words: [u32; 624],
    pub position: usize,
    pub spare_normal: Option<f64>,
}

impl TwisterState {
    pub fn new(twister: &Twister, spare_normal: Option<f64>) -> TwisterState {
        TwisterState { words: twister.words, position: twister.next, spare_normal }
    }

    pub fn twister(&self) -> Twister {
        Twister { words: self.words, next: self.position }
    }
}

/// Unpredictable bits from the system.
pub fn entropy() -> u64 {
    // A forked child inherits its parent's keys.
    RandomState::new().hash_one((std::process::id(), std::time::Instant::now()))
}
