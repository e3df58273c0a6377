//! Transposing masks into one bit plane per diagonal.

use crate::simd::{Vector, transpose_bits, transpose_words};

/// Fills at least the first `count` planes from a vector's worth of masks. Those go to the bits of each
/// word in turn, or `in_halves`: first to the low byte of each word, and then to the high bytes.
#[inline(always)]
pub(super) fn transpose<V: Vector>(masks: &[u64], count: usize, in_halves: bool, planes: &mut [V]) {
    // A word of a plane comes from 16 masks. Those are 64 words, of which 4i + s is slice s of mask i.
    let words: &[u16] = bytemuck::cast_slice(&masks[..16 * V::WORDS]);
    let (to_next_word, to_high_byte) = if in_halves { (32, 32 * V::WORDS) } else { (64, 32) };
    let mut slices = [[V::splat(0); 16]; 4];
    for first in (0..64).step_by(V::WORDS) {
        let words = &words[first / 32 * to_high_byte + first % 32..];
        transpose_words(
            #[inline(always)]
            |word| V::load(&words[word * to_next_word..]),
            #[inline(always)]
            |index, vector| {
                let (mask, slice) = ((first + index) / 4, index % 4);
                slices[if cfg!(target_endian = "little") { slice } else { 3 - slice }][mask] = vector;
            },
        );
    }
    for (slice, planes) in slices.iter().zip(planes.as_chunks_mut().0).take(count.div_ceil(16)) {
        let mut rows = *slice;
        transpose_bits(&mut rows);
        *planes = rows;
    }
}
