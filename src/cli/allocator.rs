//! The binary's allocator: mimalloc, with `unknown` in place of an abort when memory is refused.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

use super::answer::Status;
use super::failure::Failure;
use super::session::Session;
use crate::Limit;

/// To be installed with `#[global_allocator]`.
pub struct Allocator;

/// mimalloc is built without huge pages, which would round every small heap up to megabytes. It
/// then turns them off for the whole process, but the large arrays that ask for them need them.
pub(super) fn allow_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(false);
}

/// For a command whose later stages fill mapped arrays, which cannot reuse what the heap keeps.
pub(super) fn give_back_freed_memory() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}

#[inline(always)]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { refused() } else { block }
}

#[cold]
fn refused() -> ! {
    match Session::current() {
        Some(session) if session.memory.refuse() => session.end(Err(Failure::Limit(Limit::Memory))),
        // Another thread is saying so, or there was no memory even for that.
        _ => {
            std::thread::sleep(std::time::Duration::from_secs(1));
            std::process::exit(Status::Unknown as i32)
        }
    }
}

// SAFETY: each method passes its arguments on to mimalloc, and returns its block or not at all.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that mimalloc needs.
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
