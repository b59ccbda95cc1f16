//! A zlib stream for filtered rows of pixels: one Huffman code fitted to the picture, and no search for matches.
//!
//! Rendered pictures repeat too little for a search to pay. Without one the loop has no branch to mispredict, and runs
//! three times as fast as the `png` crate's quickest setting. The format is RFC 1950 around RFC 1951.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use simd_adler32::Adler32;

/// Four codes and a part byte then fit 64 bits.
const LONGEST_CODE: u32 = 13;
const END_OF_BLOCK: usize = 256;
/// Flat areas filter to zeros, which go this many at a time as a copy of the byte before.
const RUN: usize = 64;
/// The symbol for lengths of 59 to 66, which takes three more bits.
const RUN_SYMBOL: usize = 276;
const SYMBOLS: usize = RUN_SYMBOL + 1;

/// How often each symbol comes in a sample of the data.
pub struct Counts([u64; SYMBOLS]);

impl Counts {
    pub fn new() -> Self {
        Self([0; SYMBOLS])
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for run in bytes.chunks(RUN) {
            if run == [0; RUN] {
                self.0[RUN_SYMBOL] += 1;
            } else {
                run.iter().for_each(|byte| self.0[usize::from(*byte)] += 1);
            }
        }
    }

    /// Rare symbols are made commoner until no code is too long.
    fn code_lengths(&self) -> [u32; SYMBOLS] {
        let floors =
            std::iter::successors(Some((self.0.iter().sum::<u64>() >> LONGEST_CODE) + 1), |floor| Some(floor * 2));
        let mut tries = floors.map(|floor| huffman_lengths(self.0.map(|count| count.max(floor))));
        tries.find(|lengths| lengths.iter().all(|length| *length <= LONGEST_CODE)).expect("equal counts give 9 bits")
    }
}

fn huffman_lengths(counts: [u64; SYMBOLS]) -> [u32; SYMBOLS] {
    let mut roots: BinaryHeap<_> = counts.into_iter().zip(0..).map(Reverse).collect();
    let mut parents = vec![0; SYMBOLS];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (roots.pop(), roots.pop()) {
        (parents[a.1], parents[b.1]) = (parents.len(), parents.len());
        roots.push(Reverse((a.0 + b.0, parents.len())));
        parents.push(0);
    }
    let ancestors =
        |symbol| std::iter::successors(Some(symbol), |node| Some(parents[*node]).filter(|parent| *parent > 0));
    std::array::from_fn(|symbol| ancestors(symbol).count() as u32 - 1)
}

/// Bits in the order in which they are sent, above five that say how many.
type Code = u32;

fn code(number: u32, length: u32) -> Code {
    number.reverse_bits() >> (32 - length) << 5 | length
}

fn canonical_codes(lengths: [u32; SYMBOLS]) -> [Code; SYMBOLS] {
    let (mut codes, mut next) = ([0; SYMBOLS], 0);
    for length in 1..=LONGEST_CODE {
        next *= 2;
        for symbol in (0..SYMBOLS).filter(|symbol| lengths[*symbol] == length) {
            codes[symbol] = code(next, length);
            next += 1;
        }
    }
    codes
}

/// The common pairs are small differences, which in plain order would all compete for a few sets of the cache.
#[inline(always)]
fn slot(pair: u16) -> u16 {
    pair ^ (pair >> 4 & 0xf0)
}

#[derive(Default, Clone, Copy)]
struct Cursor {
    /// Whole bytes written.
    bytes: usize,
    bits: u64,
    bit_count: u32,
}

impl Cursor {
    /// At most 56 bits.
    #[inline(always)]
    fn put(&mut self, out: &mut [u8], bits: u64, count: u32) {
        self.bits |= bits << self.bit_count;
        self.bit_count += count;
        out[self.bytes..][..8].copy_from_slice(&self.bits.to_le_bytes());
        self.bytes += (self.bit_count / 8) as usize;
        self.bits >>= self.bit_count & !7;
        self.bit_count &= 7;
    }

    #[inline(always)]
    fn put_code(&mut self, out: &mut [u8], code: Code) {
        self.put(out, u64::from(code >> 5), code & 31);
    }
}

pub struct Deflater {
    codes: [Code; SYMBOLS],
    /// Of every two bytes, at their [`slot`].
    pairs: Box<[Code; 1 << 16]>,
    out: Vec<u8>,
    cursor: Cursor,
    checksum: Adler32,
}

impl Deflater {
    pub fn new(counts: &Counts) -> Self {
        let lengths = counts.code_lengths();
        let codes = canonical_codes(lengths);
        let mut pairs = vec![0; 1 << 16];
        for pair in 0..=u16::MAX {
            let [first, second] = pair.to_le_bytes().map(|byte| codes[usize::from(byte)]);
            pairs[usize::from(slot(pair))] = first + (second >> 5 << 5 << (first & 31)) + (second & 31);
        }
        let (mut out, mut cursor) = (vec![0; 256], Cursor::default());
        // The zlib header; a last block with its own codes; their numbers of lengths, distances and code lengths.
        for (bits, count) in [(0x0178, 16), (0b101, 3), (SYMBOLS as u64 - 257, 5), (1, 5), (15, 4)] {
            cursor.put(&mut out, bits, count);
        }
        // Code lengths are sent as plain four-bit numbers, so the three repeat symbols that come first go unused.
        (0..19).for_each(|index| cursor.put(&mut out, if index < 3 { 0 } else { 4 }, 3));
        lengths.into_iter().chain([1, 1]).for_each(|length| cursor.put_code(&mut out, code(length, 4)));
        Self { codes, pairs: pairs.try_into().expect("one for each pair"), out, cursor, checksum: Adler32::new() }
    }

    #[inline(always)]
    pub fn write(&mut self, bytes: &[u8]) {
        self.checksum.write(bytes);
        let out = Self::room(&mut self.out, self.cursor, 2 * bytes.len());
        let (mut cursor, mut after_zero, (runs, rest)) = (self.cursor, false, bytes.as_chunks::<RUN>());
        let pairs = &*self.pairs;
        for run in runs {
            if after_zero && run.iter().fold(0, |any, byte| any | byte) == 0 {
                cursor.put_code(out, self.codes[RUN_SYMBOL]);
                // The rest of the length, then the first distance code.
                cursor.put(out, RUN as u64 - 59, 4);
                continue;
            }
            let mut slots = [0; RUN / 2];
            for (place, pair) in slots.iter_mut().zip(run.as_chunks().0) {
                *place = slot(u16::from_le_bytes(*pair));
            }
            for &[first, second] in std::hint::black_box(&slots).as_chunks().0 {
                let (first, second) = (pairs[usize::from(first)], pairs[usize::from(second)]);
                cursor.put(
                    out,
                    u64::from(first >> 5) | u64::from(second >> 5) << (first & 31),
                    (first & 31) + (second & 31),
                );
            }
            after_zero = run[RUN - 1] == 0;
        }
        rest.iter().for_each(|byte| cursor.put_code(out, self.codes[usize::from(*byte)]));
        self.cursor = cursor;
    }

    /// The whole bytes of the stream that have not been taken yet.
    pub fn waiting(&self) -> usize {
        self.cursor.bytes
    }

    pub fn take(&mut self) -> &[u8] {
        &self.out[..std::mem::take(&mut self.cursor.bytes)]
    }

    /// Ends the stream, and takes what is left of it.
    pub fn finish(&mut self) -> &[u8] {
        let out = Self::room(&mut self.out, self.cursor, 8);
        self.cursor.put_code(out, self.codes[END_OF_BLOCK]);
        self.cursor.put(out, 0, (8 - self.cursor.bit_count) % 8);
        self.cursor.put(out, self.checksum.finish().swap_bytes().into(), 32);
        self.take()
    }

    fn room(out: &mut Vec<u8>, cursor: Cursor, bytes: usize) -> &mut [u8] {
        out.resize(out.len().max(cursor.bytes + bytes + 16), 0);
        out
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;

    use super::*;

    fn deflated(sample: &[u8], pieces: &[Vec<u8>]) -> Vec<u8> {
        let (mut counts, mut stream) = (Counts::new(), Vec::new());
        counts.add(sample);
        let mut deflater = Deflater::new(&counts);
        for piece in pieces {
            deflater.write(piece);
            stream.extend(deflater.take());
        }
        [&stream, deflater.finish()].concat()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// The sample is as skewed as can be, and unlike the data.
        #[test]
        fn zlib_reads_back_any_bytes(
            stretches in prop::collection::vec((prop_oneof![Just(0_u8), any::<u8>()], 0..300_usize), 0..20),
            doublings in 0..17_u8,
        ) {
            let sample: Vec<u8> = (0..doublings).flat_map(|byte| vec![byte + 1; 1 << byte]).collect();
            let bytes: Vec<u8> = stretches.into_iter().flat_map(|(byte, count)| vec![byte; count]).collect();
            let (pieces, mut read): (Vec<_>, _) = (bytes.chunks(700).map(<[u8]>::to_vec).collect(), Vec::new());
            flate2::read::ZlibDecoder::new(&deflated(&sample, &pieces)[..]).read_to_end(&mut read).unwrap();
            prop_assert_eq!(read, bytes);
        }
    }

    #[test]
    fn a_flat_picture_shrinks_thirty_fold() {
        assert!(deflated(&[0; 6000], &vec![vec![0; 6000]; 100]).len() < 600_000 / 30);
    }
}
