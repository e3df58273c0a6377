//! NumPy's `.npy` format, version 1.0: a header, and then the numbers of each board in turn.

/// Room for any count, so that a header can be written again once the count is known.
const HEADER_BYTES: usize = 128;
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// The bytes of the smallest unsigned type that holds every number below `end`.
pub(super) fn number_bytes(end: usize) -> usize {
    match end {
        ..=0x100 => 1,
        0x101..=0x1_0000 => 2,
        _ => 4,
    }
}

/// The header of an array of `boards` by `n` little-endian numbers.
pub(super) fn header(boards: u128, n: usize, number_bytes: usize) -> Vec<u8> {
    let order = if number_bytes == 1 { '|' } else { '<' };
    let fields =
        format!("{{'descr': '{order}u{number_bytes}', 'fortran_order': False, 'shape': ({boards}, {n}), }}");
    let text_bytes = HEADER_BYTES - MAGIC.len() - size_of::<u16>();
    let text = format!("{fields:<width$}\n", width = text_bytes - 1);
    debug_assert_eq!(text.len(), text_bytes);
    [MAGIC, &(text_bytes as u16).to_le_bytes(), text.as_bytes()].concat()
}
