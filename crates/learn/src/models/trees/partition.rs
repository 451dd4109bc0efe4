//! A stable partition without branches.

/// Moves the items that go left to the front, keeps each side in order, and returns the size of the left
/// side.
///
/// Each item is written to both sides, since a branch would be mispredicted half the time.
#[inline(always)]
pub(super) fn partition<T: Copy + Default>(
    items: &mut [T],
    scratch: &mut Vec<T>,
    mut goes_left: impl FnMut(&T) -> bool,
) -> usize {
    if scratch.len() < items.len() {
        scratch.resize(items.len(), T::default());
    }
    let (right, mut left) = (&mut scratch[..items.len()], 0);
    for start in (0..items.len()).step_by(64) {
        // The sides are found first, so that no write waits for one.
        let (mut sides, end) = ([false; 64], items.len().min(start + 64));
        sides.iter_mut().zip(&items[start..end]).for_each(|(side, item)| *side = goes_left(item));
        for (i, side) in (start..end).zip(sides) {
            let item = items[i];
            (items[left], right[i - left]) = (item, item);
            left += usize::from(side);
        }
    }
    let rest = items.len() - left;
    items[left..].copy_from_slice(&right[..rest]);
    left
}
