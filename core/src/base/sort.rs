//! One stable sort for every list.
//!
//! The standard library's is compiled anew for each type and key, at about 1 kB of download each.

/// Sorts by a key of up to three numbers, the most significant first.
pub(crate) fn by_key<T, const N: usize>(items: &mut [T], key: impl Fn(&T) -> [u64; N]) {
    if items.is_sorted_by_key(&key) {
        return;
    }
    let mut order: Vec<([u64; 3], usize)> = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let mut padded = [0; 3];
        padded[..N].copy_from_slice(&key(item));
        order.push((padded, index));
    }
    order.sort_unstable();
    // Each cycle of the permutation is followed once, and marked as done on the way.
    for start in 0..items.len() {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut order[position].1, position);
            if source == start || source == position {
                break;
            }
            items.swap(position, source);
            position = source;
        }
    }
}
