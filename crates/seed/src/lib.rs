//! Seeds that derive from names, so that no result depends on the order of work.
//!
//! ```
//! use seed::Seed;
//!
//! let fold = Seed::new(1).child("wdbc").nth(3);
//! assert_eq!(fold, Seed::new(1).child("wdbc").nth(3));
//! assert_ne!(fold, Seed::new(1).child("iris").nth(3));
//! ```

use rand::SeedableRng;

/// The one generator. It is named, so its stream is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The address of a random stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Seed(u64);

impl Seed {
    /// The root of a run.
    pub fn new(value: u64) -> Self {
        Self(mix(value))
    }

    /// The stream for a named part of the work.
    pub fn child(self, name: &str) -> Self {
        // No byte equals the closing mark, so "ab", "c" and "a", "bc" part ways.
        name.bytes().fold(self, |seed, byte| seed.nth(byte.into())).nth(usize::from(u8::MAX) + 1)
    }

    /// The stream for a numbered part of the work: a repeat, a fold, a tree.
    pub fn nth(self, index: usize) -> Self {
        Self(mix(self.0 ^ mix(index as u64).rotate_left(32)))
    }

    /// A generator at the start of this stream.
    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }
}

/// One step of SplitMix64 (Steele, Lea and Flood 2014), a bijection that spreads every bit.
fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
