//! An allocator for instances that live for one call.
//!
//! Growing memory costs the host a system call each way, and it must reset every page that was
//! written. So a call starts in an arena inside the initial memory, packed from the front. What
//! does not fit goes to the standard allocator, which grows, frees and reuses.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::{Cell, UnsafeCell},
    ptr,
};

/// Holds a usual call, and is the most that a long one can waste.
const ARENA: usize = 128 * 1024;

// `repr(C)` keeps the counter on the same page as the first allocations.
#[repr(C)]
struct Heap {
    used: Cell<usize>,
    arena: UnsafeCell<[u8; ARENA]>,
}

#[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
#[global_allocator]
static HEAP: Heap = Heap::new();

// SAFETY: a guest without atomics has only one thread.
#[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
unsafe impl Sync for Heap {}

impl Heap {
    const fn new() -> Self {
        Self {
            used: Cell::new(0),
            arena: UnsafeCell::new([0; ARENA]),
        }
    }

    fn start(&self) -> *mut u8 {
        self.arena.get().cast()
    }

    /// Where a block lies in the arena, if it does.
    fn offset_of(&self, block: *mut u8) -> Option<usize> {
        Some(block.addr().wrapping_sub(self.start().addr())).filter(|&offset| offset < ARENA)
    }

    /// Makes a block the arena's last, if it fits.
    fn claim(&self, offset: usize, size: usize) -> bool {
        let fits = offset < ARENA && size <= ARENA - offset;
        if fits {
            self.used.set(offset + size);
        }
        fits
    }
}

// SAFETY: arena blocks are aligned, lie below `used` and never overlap, since `used` falls only
// when the last block shrinks or is freed. All other blocks belong to `System`.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let used = self.used.get();
        let padding = (self.start().addr() + used).wrapping_neg() & (layout.align() - 1);
        if self.claim(used + padding, layout.size()) {
            return self.start().wrapping_add(used + padding);
        }
        // SAFETY: the caller's promises about `layout` are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.offset_of(block) {
            Some(offset) if offset + layout.size() == self.used.get() => self.used.set(offset),
            Some(_) => {}
            // SAFETY: a block outside the arena came from `System`, with this layout.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(offset) = self.offset_of(block) else {
            // SAFETY: a block outside the arena came from `System`, with this layout.
            return unsafe { System.realloc(block, layout, size) };
        };
        let is_last = offset + layout.size() == self.used.get();
        if (is_last && self.claim(offset, size)) || size <= layout.size() {
            return block;
        }
        // SAFETY: the caller promises that `size` makes a valid layout. The new block is larger
        // than the old one and apart from it, because the old one is still allocated.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, layout.size());
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use std::slice;

    use super::*;

    #[test]
    fn blocks_keep_their_bytes_inside_and_past_the_arena() {
        let heap = Box::new(Heap::new());
        let mut seed = 1_u64;
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % bound
        };
        let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
        let mut seen = [false; 2];
        for step in 0..5_000 {
            let size = 1 + below(700);
            // SAFETY: each block is used within its layout, and freed at most once.
            unsafe {
                let (block, layout) = if live.is_empty() || below(2) == 0 {
                    let layout = Layout::from_size_align(size, 1 << below(7)).unwrap();
                    (heap.alloc(layout), layout)
                } else {
                    let (block, layout, mark) =
                        live.remove(live.len() - 1 - below(live.len().min(3)));
                    assert!(
                        slice::from_raw_parts(block, layout.size())
                            .iter()
                            .all(|&b| b == mark)
                    );
                    if below(2) == 0 {
                        heap.dealloc(block, layout);
                        continue;
                    }
                    let moved = heap.realloc(block, layout, size);
                    assert!(
                        slice::from_raw_parts(moved, size.min(layout.size()))
                            .iter()
                            .all(|&b| b == mark)
                    );
                    (
                        moved,
                        Layout::from_size_align(size, layout.align()).unwrap(),
                    )
                };
                assert_eq!(block.addr() % layout.align(), 0);
                block.write_bytes(step as u8, size);
                seen[usize::from(heap.offset_of(block).is_some())] = true;
                live.push((block, layout, step as u8));
            }
        }
        assert_eq!(seen, [true, true]);
    }
}
