//! Each vector operation, on each set of instructions that this processor has, against plain arithmetic.
//! scripts/cross-test.sh runs these tests for NEON, unoptimised and emulated, so they must stay small.

use std::array::from_fn;
use std::fmt::Debug;

use bytemuck::{Pod, bytes_of, pod_collect_to_vec};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Kernel, Simd, Vector, transpose_bits, transpose_words};
use crate::{Count, CountMethod, List, Puzzle};

/// Makes a test of each generic check, which runs it on every vector type that is available.
macro_rules! on_every_path {
    ($($check:ident,)*) => {
        mod on_every_path {
            use super::{Kernel, Simd, Vector};
            $(
                #[test]
                fn $check() {
                    struct Check;
                    impl Kernel for Check {
                        type Output = ();
                        fn run<V: Vector>(self) {
                            V::enabled(super::$check::<V>);
                        }
                    }
                    for simd in Simd::available() {
                        println!("{simd}");
                        simd.instructions().unwrap().run(Check);
                    }
                }
            )*
        }
    };
}

on_every_path! {
    splats_loads_and_stores,
    logic_and_addition,
    shifts,
    bit_positions,
    nonzero_and_compress,
    word_arithmetic,
    bytes_and_sums,
    counts_of_bits,
    shuffles,
    zips,
    disjoint_masks,
    transposes,
}

#[test]
fn the_kernels_agree_on_every_path() {
    let puzzle = Puzzle::new(10).unwrap().with_blocked([(2, 3)]).unwrap();
    let listed = |simd| List::new(puzzle.clone()).simd(simd).iter().unwrap().collect::<Vec<_>>();
    let expected = listed(Simd::Portable);
    assert!(expected.len() > 500);
    for simd in Simd::available() {
        assert_eq!(listed(simd), expected, "{simd}");
        for method in [CountMethod::Backtrack, CountMethod::Checkerboard] {
            let counted = Count::new(puzzle.clone()).simd(simd).method(method).run().unwrap();
            assert_eq!(counted.total(), Some(expected.len() as u128), "{simd}, {method}");
        }
    }
    assert_eq!(Simd::available().any(|simd| simd == Simd::Neon), cfg!(target_arch = "aarch64"));
}

/// Vectors of random words, half of them values at which signs, carries and saturation go wrong.
fn samples<V: Vector>(count: usize) -> Vec<V> {
    const EDGES: [u16; 8] = [0, 0, 1, 0xff, 0x7fff, 0x8000, 0xffff, 0xffff];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
    let mut word = || *EDGES.get(random.next_u32() as usize % 16).unwrap_or(&(random.next_u32() as u16));
    (0..count).map(|_| join((0..V::WORDS).map(|_| word()))).collect()
}

fn pairs<V: Vector>() -> Vec<[V; 2]> {
    samples(600).as_chunks().0.to_vec()
}

/// A vector's lanes, words or bytes.
fn split<T: Pod>(vector: impl Vector) -> Vec<T> {
    pod_collect_to_vec(&[vector])
}

fn join<V: Vector, T: Pod>(parts: impl Iterator<Item = T>) -> V {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&parts.collect::<Vec<_>>()))
}

/// Asserts that `result` is `scalar` of each part of the two operands.
#[track_caller]
fn assert_each<V: Vector, T: Pod + PartialEq + Debug>(result: V, [a, b]: [V; 2], scalar: impl Fn(T, T) -> T) {
    let expected: Vec<T> = split(a).into_iter().zip(split(b)).map(|(a, b)| scalar(a, b)).collect();
    assert_eq!(split::<T>(result), expected);
}

fn splats_loads_and_stores<V: Vector>() {
    assert_eq!(split::<u32>(V::splat(0x8765_4321)), vec![0x8765_4321; V::LANES]);
    assert_eq!(split::<u16>(V::splat_words(0x8001)), vec![0x8001; V::WORDS]);

    let words: Vec<u16> = (1..100).collect();
    let (vector, mut written) = (V::load(&words[1..]), [0u16; 99]);
    assert_eq!(split::<u16>(vector), words[1..=V::WORDS]);
    vector.store(&mut written[1..]);
    assert_eq!(written, from_fn(|at| if (1..=V::WORDS).contains(&at) { words[at] } else { 0 }));
}

fn logic_and_addition<V: Vector>() {
    for [a, b] in pairs::<V>() {
        assert_each(a.and(b), [a, b], |a: u32, b| a & b);
        assert_each(a.or(b), [a, b], |a: u32, b| a | b);
        assert_each(a.xor(b), [a, b], |a: u32, b| a ^ b);
        assert_each(a.without(b), [a, b], |a: u32, b| a & !b);
        assert_each(a.add(b), [a, b], u32::wrapping_add);
    }
}

fn shifts<V: Vector>() {
    for a in samples::<V>(50) {
        for bits in 0..32 {
            assert_each(a.shift_left(bits), [a, a], |a: u32, _| a << bits);
            assert_each(a.shift_right(bits), [a, a], |a: u32, _| a >> bits);
        }
    }
}

fn bit_positions<V: Vector>() {
    for first in 0..32 {
        let positions: Vec<u32> = (0..V::LANES as u32).map(|lane| (first + lane) % 32).collect();
        let bits: V = join(positions.iter().map(|position| 1u32 << position));
        assert_eq!(split::<u32>(bits.bit_position()), positions);
    }
}

fn nonzero_and_compress<V: Vector>() {
    for keep in 0..1u32 << V::LANES {
        // Over all choices, each bit of a lane is at some time its only one.
        let lanes: Vec<u32> = (0..V::LANES as u32).map(|lane| 1 << ((keep + lane) % 32)).collect();
        let is_kept = |lane: &usize| keep >> lane & 1 == 1;
        let masked: V = join((0..V::LANES).map(|lane| if is_kept(&lane) { lanes[lane] } else { 0 }));
        assert_eq!(masked.nonzero(), keep);

        let kept: Vec<u32> = (0..V::LANES).filter(is_kept).map(|lane| lanes[lane]).collect();
        assert_eq!(split::<u32>(V::load(&lanes).compress(keep))[..kept.len()], kept);
    }
}

fn word_arithmetic<V: Vector>() {
    for [a, b] in pairs::<V>() {
        assert_each(a.multiply_words(b), [a, b], u16::wrapping_mul);
        let [a, b] = [a, b].map(|vector| vector.and(V::splat_words(0x7fff)));
        assert_each(a.dot_words(b), [a, b], |a: u32, b| (a & 0xffff) * (b & 0xffff) + (a >> 16) * (b >> 16));
    }
}

fn bytes_and_sums<V: Vector>() {
    for a in samples::<V>(300) {
        let [low, high] = a.bytes();
        assert_each(low, [a, a], |word: u16, _| word & 0xff);
        assert_each(high, [a, a], |word: u16, _| word >> 8);
        assert_eq!(a.sum(), split::<u32>(a).into_iter().map(u64::from).sum::<u64>());
    }
}

fn counts_of_bits<V: Vector>() {
    fn assert_counted<V: Vector, const N: usize>() {
        for &vectors in samples::<V>(20 * N).as_chunks::<N>().0.iter().chain([&[V::splat(u32::MAX); N]]) {
            let ones_in =
                |byte: usize| vectors.iter().map(|vector| bytes_of(vector)[byte].count_ones()).sum();
            let counted: Vec<u32> = split::<u8>(V::count_ones(vectors)).into_iter().map(u32::from).collect();
            assert_eq!(counted, (0..size_of::<V>()).map(ones_in).collect::<Vec<u32>>(), "{N} vectors");
        }
    }
    for a in samples::<V>(300) {
        assert_each(a.count_bytes(), [a, a], |byte: u8, _| byte.count_ones() as u8);
    }
    // The adders treat odd and even lengths differently, at each weight.
    assert_counted::<V, 1>();
    assert_counted::<V, 2>();
    assert_counted::<V, 3>();
    assert_counted::<V, 6>();
    assert_counted::<V, 16>();
    assert_counted::<V, 31>();
}

fn shuffles<V: Vector>() {
    for [a, choices] in pairs::<V>() {
        let source = |choice: u16| if choice == u16::MAX { choice } else { choice % V::WORDS as u16 };
        let (words, sources): (Vec<u16>, V) = (split(a), join(split(choices).into_iter().map(source)));
        let fetch = |source: u16, _| words.get(usize::from(source)).copied().unwrap_or(0);
        assert_each(a.shuffle(V::prepare_shuffle(sources)), [sources, sources], fetch);
    }
}

fn zips<V: Vector>() {
    fn interleave<T: Copy>(a: &[T], b: &[T]) -> Vec<T> {
        a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect()
    }
    for [a, b] in pairs::<V>() {
        let [a_groups, b_groups] = [a, b].map(split::<[u16; 8]>);
        assert_eq!(a.zip_groups(b).map(split::<[u16; 8]>).concat(), interleave(&a_groups, &b_groups));

        let [low, high] = a.zip_words(b).map(split::<[u16; 8]>);
        for group in 0..V::WORDS / 8 {
            assert_eq!([low[group], high[group]].concat(), interleave(&a_groups[group], &b_groups[group]));
        }
    }
}

fn disjoint_masks<V: Vector>() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
    let mut sparse = || random.next_u64() & random.next_u64() & random.next_u64();
    for count in (0..12).cycle().take(600) {
        let (masks, avoid, add): ([u64; 8], _, _) = (from_fn(|_| sparse()), sparse(), sparse());
        let expected: Vec<_> =
            masks.iter().take(count).filter(|&mask| mask & avoid == 0).map(|mask| mask | add).collect();
        let mut kept = [0; 8];
        let length = V::keep_disjoint(&masks, count, avoid, add, &mut kept);
        assert_eq!(kept[..length], expected);
    }
}

fn transposes<V: Vector>() {
    let rows = samples::<V>(V::WORDS.max(16));
    let word = |row: usize, at: usize| split::<u16>(rows[row])[at];

    let mut columns = vec![Vec::new(); V::WORDS];
    transpose_words(|row| rows[row], |at, column| columns[at] = split::<u16>(column));
    for (at, column) in columns.iter().enumerate() {
        assert_eq!(*column, (0..V::WORDS).map(|row| word(row, at)).collect::<Vec<_>>());
    }

    let mut planes: [V; 16] = from_fn(|row| rows[row]);
    transpose_bits(&mut planes);
    for (bit, &plane) in planes.iter().enumerate() {
        let gathered = |at: usize| (0..16).map(|row| (word(row, at) >> bit & 1) << row).sum();
        assert_eq!(split::<u16>(plane), (0..V::WORDS).map(gathered).collect::<Vec<u16>>());
    }
}
