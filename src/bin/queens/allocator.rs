//! Ending with a message, not an abort, if memory runs out after all.
//!
//! Large jobs are refused before they start, but a tight cap can fail any allocation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every call goes to the system's allocator as it came, and its result comes back unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        // The lock is never given back, so other threads that run out say nothing more.
        let mut stderr = io::stderr().lock();
        let _ = stderr.write_all(b"error: out of memory; raise the limit, or use fewer threads\n");
        signal_hook::low_level::exit(2);
    }
    memory
}
