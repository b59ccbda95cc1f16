use super::*;

/// Runs every kind of primitive over `input`, with awkward values and stray indices among them.
struct Workout<'a>(&'a [u32]);

impl Kernel for Workout<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run<L: Host>(self, l: L) -> Vec<u32> {
        let bank = Bank { name: "table", words: self.0 };
        let mut output = vec![0; self.0.len()];
        for (input, output) in self.0.chunks(L::LEN).zip(output.chunks_mut(L::LEN)) {
            let word = l.read(input);
            let x = word.reinterpret();
            let [a, b, c, d] = (hash(word) >> 23).load4(bank);
            let [e, ..] = (word >> 31).load4_shared(bank);
            let bounded = x.max(-900.0).min(900.0);
            let bent = when!(bounded.gt(0.0), bounded.fract(), bounded.sqrt().decay());
            let value = bent * bounded + noise(bounded, bent * 7.0) + bounded.lt(3.0).keep(bent);
            let word = word - a;
            l.write(value.bits() ^ word ^ (b << 1) ^ (c << 2) ^ (d << 3) ^ e ^ bounded.min(0.0).bits(), output);
        }
        output
    }
}

#[test]
fn every_instruction_set_gives_the_scalar_bits() {
    let awkward = [0.0, -0.0, f32::NAN, f32::INFINITY, -f32::INFINITY, 1e-40, -1.0, 0.5];
    let input: Vec<u32> = (0..248).map(|i| (i as f32 - 100.0) * 3.7).chain(awkward).map(f32::to_bits).collect();
    let expected = InstructionSet::Scalar.run(Workout(&input));
    for (name, set) in InstructionSet::available() {
        assert_eq!(set.run(Workout(&input)), expected, "{name}");
    }
}

#[test]
fn decay_follows_the_exponential() {
    for x in (0..200).map(|step| step as f32 * 0.1) {
        assert!((scalar::Scalar.f(x).decay().1 - libm::expf(-x)).abs() < 0.02, "{x}");
    }
}

#[test]
fn noise_wraps_and_its_slope_is_its_derivative() {
    let at = |x: f32, y: f32| noise_with_slope(scalar::Scalar.f(x), scalar::Scalar.f(y));
    for (x, y) in [(0.25, 0.5), (-3.75, 9.125), (-0.5, -0.375)] {
        let (value, along_x, along_y) = at(x, y);
        assert_eq!(value.1, at(x + 4096.0, y - 4096.0).0.1);
        assert!(((at(x + 0.01, y).0.1 - at(x - 0.01, y).0.1) / 0.02 - along_x.1).abs() < 0.01);
        assert!(((at(x, y + 0.01).0.1 - at(x, y - 0.01).0.1) / 0.02 - along_y.1).abs() < 0.01);
    }
}
