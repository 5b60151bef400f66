//! No text may make the emulator panic or hang. `JITPAD_FUZZ_PTX=1000000` tries more than the few that a test run does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use fastrand::Rng;
use jitpad_device::{Arguments, ComputeCapability, Device, Error, LaunchOptions, LaunchShape, LoaderSpec, Platform};
use jitpad_emulator::EmulatorPlatform;

use crate::support::module;

const DECLARATIONS: &str = ".global .align 8 .u64 g[2] = {1, generic(g)+8}; .const .b8 text[4] = {37, 100, 0};
    .extern .shared .align 4 .b8 dynamic[];
    .func (.param .b32 r) f(.param .b32 a) { .reg .b32 %x; ld.param.b32 %x, [a]; st.param.b32 [r], %x; }";

/// Statements of the kinds that `instructions.txt` lacks.
const STATEMENTS: &[&str] = &[
    ".shared .align 4 .b8 s[8]; st.shared.u32 [s], 1",
    ".local .align 8 .b8 l[16]; st.local.v2.u32 [l+8], {%t, %i}; ld.local.u64 %d1, [l+8]",
    "ld.global.u64 %d0, [g+8]; mov.b64 {%r2, %r3}, %d0",
    "{ .param .b32 a; .param .b32 r; st.param.b32 [a], %t; call (r), f, (a); } mov.b32 %r0, 0",
    "{ .param .b64 a; .param .b32 r; st.param.f64 [a], 1.5; call.uni (r), __nv_ilogb, (a); } mov.b32 %r0, 0",
    "{ .param .b64 a; .param .b64 b; cvta.const.u64 %d1, text; st.param.b64 [a], %d1; st.param.b64 [b], %data;
       call vprintf, (a, b); } mov.b32 %r0, 0",
    "t: .branchtargets x, y; brx.idx %t, t; x: membar.gl; y: bar.sync 0",
    "again: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %t; @%p1 bra again",
    "shfl.sync.idx.b32 %r4|%p0, %t, 1, 31, -1; vote.sync.ballot.b32 %r5, !%p0, -1",
    "match.all.sync.b32 %r4|%p0, %t, -1; bar.red.popc.u32 %r5, 0, %p0; bar.warp.sync -1",
    "atom.cas.b64 %d2, [%own], 0, 1; red.shared.add.f32 [dynamic], 1.0; nanosleep.u32 1",
];

const EXTREMES: &[&str] = &[
    "",
    "0",
    "-1",
    "31",
    "32",
    "64",
    "4294967295",
    "4294967296",
    "0x7fffffffffffffff",
    "0x8000000000000000",
    "0f7fc00000",
    "0dfff0000000000000",
    "1e",
    "_",
    "\"",
    "/*",
    "//",
    "é",
    "\0",
    "\n",
    "::",
    ".",
    ".v4",
    ".align",
    ".pred",
];

/// Splits text before each character that is not alphanumeric, so that a modifier is a piece of its own.
fn pieces(text: &str) -> Vec<&str> {
    let mut start = 0;
    let ends = text.char_indices().filter(|&(_, c)| !c.is_ascii_alphanumeric() && c != '_').map(|(at, _)| at);
    let all = ends.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end)..end]);
    all.filter(|piece| !piece.is_empty()).collect()
}

struct Corpus {
    statements: Vec<&'static str>,
    pieces: Vec<&'static str>,
}

const NVRTC: &str = include_str!("../nvrtc/kernels.ptx");

impl Corpus {
    fn new() -> Corpus {
        let table = include_str!("instructions.txt").lines().filter_map(|line| Some(line.split_once(" => ")?.0));
        let statements: Vec<&str> = table.chain(STATEMENTS.iter().copied().cycle().take(60)).collect();
        let mut all: Vec<&str> = statements.iter().chain(&[DECLARATIONS, NVRTC]).flat_map(|it| pieces(it)).collect();
        all.sort_unstable();
        all.dedup();
        Corpus { statements, pieces: all }
    }

    fn damage(&self, text: &str, rng: &mut Rng) -> String {
        let mut text = pieces(text);
        for _ in 0..rng.usize(..4) {
            let at = rng.usize(..text.len());
            let first = text[at].as_bytes().first();
            // Substituting a piece of the same kind, such as another modifier, gives text that still parses.
            let alike: Vec<&str> = self.pieces.iter().copied().filter(|it| it.as_bytes().first() == first).collect();
            match rng.u8(..6) {
                0 => text[at] = rng.choice(EXTREMES).unwrap(),
                1 => drop(text.splice(at..=at, [" ", rng.choice(&EXTREMES[..12]).unwrap()])),
                2 => text.insert(at, rng.choice(&self.pieces).unwrap()),
                3 => text[at] = text[rng.usize(..text.len())],
                _ => text[at] = rng.choice(alike).unwrap_or(""),
            }
        }
        text.concat()
    }

    /// Generates a module, and returns it with the name of a kernel in it.
    fn case(&self, rng: &mut Rng) -> (String, &'static str) {
        let body: String =
            (0..rng.usize(1..3)).map(|_| format!("{};\n", rng.choice(&self.statements).unwrap())).collect();
        match rng.u8(..16) {
            0 => (self.damage(NVRTC, rng), "golden_ratio"),
            1 => (NVRTC[..rng.usize(..NVRTC.len())].into(), "golden_ratio"),
            2 => ((0..rng.usize(..40)).map(|_| *rng.choice(&self.pieces).unwrap()).collect(), "kernel"),
            3..6 => (self.damage(&module(DECLARATIONS, &body), rng), "kernel"),
            _ => (module(DECLARATIONS, &self.damage(&body, rng)), "kernel"),
        }
    }
}

fn attempt(device: &Device, ptx: &str, name: &str, rng: &mut Rng) -> Result<(), Error> {
    let kernel = device.load(&LoaderSpec::new(name).with_ptx(ComputeCapability::new(7, 5), ptx))?;
    let polls = AtomicU32::new(0);
    let options = LaunchOptions {
        sanitize: rng.bool(),
        profile: rng.bool(),
        interrupt: Some(Arc::new(move || polls.fetch_add(1, Ordering::Relaxed) > 40)),
        print: Some(Arc::new(|_| {})),
        ..LaunchOptions::default()
    };
    let data = device.upload(&[0u64; 128])?;
    let shape = LaunchShape::new(2, rng.u32(1..40)).with_shared_bytes(8);
    device.create_stream()?.then_launch(&kernel, shape, Arguments::new().push(&data), &options).synchronize()
}

#[test]
fn no_text_makes_the_emulator_panic() {
    let count = std::env::var("JITPAD_FUZZ_PTX").map_or(10_000, |count| count.parse().unwrap());
    let corpus = Corpus::new();
    let device = EmulatorPlatform::with_memory(1 << 20).device(0).unwrap();
    let mut finished = 0;
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let (ptx, name) = corpus.case(&mut rng);
        match catch_unwind(AssertUnwindSafe(|| attempt(&device, &ptx, name, &mut rng))) {
            // A stream reports a panic in its work as `Error::Driver`.
            Err(_) | Ok(Err(Error::Driver { .. })) => panic!("seed {seed} made the emulator panic:\n{ptx}"),
            Ok(result) => finished += u64::from(result.is_ok()),
        }
    }
    assert!(finished > count / 10 && finished < count / 2, "{finished} of {count} ran to their end");
}
