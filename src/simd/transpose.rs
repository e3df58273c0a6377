//! Transposing matrices of words and of bits.

use super::{MAX_WORDS, Vector};

/// Transposes a square of words, whose rows are vectors: `write(j, _)` gets word j of every `read(i)`.
///
/// Interleaving the first half of 2^k rows with the second half, k times over, transposes them.
#[inline(always)]
pub(crate) fn transpose_words<V: Vector>(mut read: impl FnMut(usize) -> V, mut write: impl FnMut(usize, V)) {
    let groups = V::WORDS / 8;
    let mut columns = [[V::splat(0); MAX_WORDS / 8]; 8];
    for group in 0..groups {
        let mut rows = [V::splat(0); 8];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = read(8 * group + index);
        }
        for _ in 0..3 {
            let old = rows;
            for index in 0..4 {
                [rows[2 * index], rows[2 * index + 1]] = old[index].zip_words(old[index + 4]);
            }
        }
        for (column, row) in columns.iter_mut().zip(rows) {
            column[group] = row;
        }
    }
    for (index, &(mut column)) in columns.iter().enumerate() {
        for _ in 0..groups.ilog2() {
            let old = column;
            for group in 0..groups / 2 {
                [column[2 * group], column[2 * group + 1]] = old[group].zip_groups(old[group + groups / 2]);
            }
        }
        for (group, &vector) in column[..groups].iter().enumerate() {
            write(8 * group + index, vector);
        }
    }
}

/// In every word at once, swaps bit j of `rows[i]` with bit i of `rows[j]`.
#[inline(always)]
pub(crate) fn transpose_bits<V: Vector>(rows: &mut [V; 16]) {
    swap_corners::<V, 8>(rows, 0x00ff);
    swap_corners::<V, 4>(rows, 0x0f0f);
    swap_corners::<V, 2>(rows, 0x3333);
    swap_corners::<V, 1>(rows, 0x5555);
}

#[inline(always)]
fn swap_corners<V: Vector, const SIDE: usize>(rows: &mut [V; 16], low: u16) {
    for pair in 0..8 {
        let top = pair / SIDE * 2 * SIDE + pair % SIDE;
        let differ = rows[top].shift_right(SIDE as u32).xor(rows[top + SIDE]).and(V::splat_words(low));
        rows[top + SIDE] = rows[top + SIDE].xor(differ);
        rows[top] = rows[top].xor(differ.shift_left(SIDE as u32));
    }
}
