//! One worker's way to a card: its buffers, copies and launches.
//!
//! They happen in the order of their calls, but later. The worker waits only when it reads something back, and
//! then it sleeps, since other workers need the cores.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::card::{Card, Kernel, WARP};
use super::driver::{Handle, output};
use crate::error::Result;
use crate::run::lock;

/// A buffer has fewer than this many words to spare.
const GROWTH_STEP: usize = 1 << 20;

/// The driver's flags for a stream that waits for no other, and for an event that puts its waiter to sleep
/// and keeps no time.
const NON_BLOCKING: u32 = 1;
const SLEEPING_UNTIMED: u32 = 1 | 2;

struct Stream {
    card: Arc<Card>,
    handle: Handle,
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle. The driver lets what was begun finish.
        let _ = self.card.call(|driver| unsafe { driver.cuStreamDestroy_v2(self.handle) });
    }
}

/// Words on a card. Their address is a multiple of 16.
#[derive(Default)]
pub(super) struct Buffer {
    /// The one that allocated them, if any did.
    stream: Option<Arc<Stream>>,
    pub(super) address: u64,
    words: usize,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(Stream { card, handle }) = self.stream.as_deref() else { return };
        // SAFETY: either call lets the stream's earlier work finish. Other streams read only plans, and have
        // waited for their kernels before they let go of those.
        let _ = card.call(|driver| unsafe {
            match card.has_memory_pools {
                true => driver.cuMemFreeAsync(self.address, *handle),
                false => driver.cuMemFree_v2(self.address),
            }
        });
    }
}

/// A plan that stays on a card, within its budget.
pub(super) struct Resident {
    pub(super) buffer: Buffer,
    card: Arc<Card>,
    bytes: usize,
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.card.plan_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// The threads of a launch.
pub(super) struct Grid {
    pub(super) blocks: [usize; 3],
    /// For each block.
    pub(super) warps: usize,
    pub(super) shared_bytes: usize,
}

pub(super) struct Queue {
    stream: Arc<Stream>,
    /// What it waits on.
    event: Handle,
    staged: Vec<u32>,
    /// If kept, the time spent in kernels, which then have the card to themselves.
    pub(super) busy: Option<Duration>,
}

impl Queue {
    pub(super) fn new(card: Arc<Card>, is_timed: bool) -> Result<Self> {
        // SAFETY: it writes one value.
        let handle =
            card.call(|driver| output(|stream| unsafe { driver.cuStreamCreate(stream, NON_BLOCKING) }))?;
        let stream = Arc::new(Stream { card, handle });
        // SAFETY: it writes one value.
        let event = stream
            .card
            .call(|driver| output(|event| unsafe { driver.cuEventCreate(event, SLEEPING_UNTIMED) }))?;
        Ok(Self { stream, event, staged: Vec::new(), busy: is_timed.then(Duration::default) })
    }

    pub(super) fn card(&self) -> &Arc<Card> {
        &self.stream.card
    }

    /// Makes `buffer` hold at least so many words. Returns whether it had to grow, which loses them.
    pub(super) fn reserve(&self, buffer: &mut Buffer, words: usize) -> Result<bool> {
        let grows = buffer.stream.is_none() || buffer.words < words;
        if grows {
            *buffer = Buffer::default();
            // Spare room keeps allocations rare.
            *buffer =
                self.allocate(words.next_power_of_two().min(words.next_multiple_of(GROWTH_STEP)).max(1))?;
        }
        Ok(grows)
    }

    /// Like [`Queue::reserve`], for a buffer that is zero between uses.
    pub(super) fn reserve_zeroes(&self, buffer: &mut Buffer, words: usize) -> Result<()> {
        if self.reserve(buffer, words)? { self.clear(buffer, buffer.words) } else { Ok(()) }
    }

    fn allocate(&self, words: usize) -> Result<Buffer> {
        let (Stream { card, handle }, bytes) = (&*self.stream, size_of::<u32>() * words);
        let address = card.call(|driver| {
            // SAFETY: each writes one value.
            output(|address| unsafe {
                match card.has_memory_pools {
                    true => driver.cuMemAllocAsync(address, bytes, *handle),
                    false => driver.cuMemAlloc_v2(address, bytes),
                }
            })
        })?;
        Ok(Buffer { stream: Some(self.stream.clone()), address, words })
    }

    /// Zeroes the first `words` of `buffer`.
    pub(super) fn clear(&self, buffer: &Buffer, words: usize) -> Result<()> {
        assert!(words <= buffer.words);
        let bytes = size_of::<u32>() * words;
        // SAFETY: the buffer has those bytes.
        self.card()
            .call(|driver| unsafe { driver.cuMemsetD8Async(buffer.address, 0, bytes, self.stream.handle) })
    }

    /// Fills `buffer` with `parts` in one copy, and returns their addresses, which are multiples of 16.
    pub(super) fn upload<'a>(
        &mut self,
        parts: impl IntoIterator<Item = &'a [u32]>,
        buffer: &mut Buffer,
    ) -> Result<Vec<u64>> {
        self.staged.clear();
        let mut offsets = Vec::new();
        for part in parts {
            self.staged.resize(self.staged.len().next_multiple_of(4), 0);
            offsets.push(size_of_val(&self.staged[..]) as u64);
            self.staged.extend_from_slice(part);
        }
        if !self.staged.is_empty() {
            self.reserve(buffer, self.staged.len())?;
            self.copy(&self.staged, buffer)?;
        }
        Ok(offsets.into_iter().map(|offset| buffer.address + offset).collect())
    }

    fn copy(&self, words: &[u32], buffer: &Buffer) -> Result<()> {
        assert!(words.len() <= buffer.words);
        // SAFETY: the buffer has room. The words are not pinned, so the driver has read them when it returns.
        self.card().call(|driver| unsafe {
            driver.cuMemcpyHtoDAsync_v2(
                buffer.address,
                words.as_ptr(),
                size_of_val(words),
                self.stream.handle,
            )
        })
    }

    /// Fills `words` from the start of `buffer`, once everything before has finished.
    pub(super) fn download(&self, buffer: &Buffer, words: &mut [u32]) -> Result<()> {
        assert!(words.len() <= buffer.words);
        // The copy would wait too, but spin.
        self.wait()?;
        // SAFETY: the buffer has as many words, and the wait below ends the copy before they are given back.
        self.card().call(|driver| unsafe {
            driver.cuMemcpyDtoHAsync_v2(
                words.as_mut_ptr(),
                buffer.address,
                size_of_val(words),
                self.stream.handle,
            )
        })?;
        self.wait()
    }

    /// Puts `words` on the card for any queue to read, unless its budget for plans is spent.
    pub(super) fn keep(&self, words: &[u32]) -> Result<Option<Resident>> {
        let (card, bytes) = (self.card(), size_of_val(words));
        let before = card.plan_bytes.fetch_add(bytes, Ordering::Relaxed);
        let mut resident = Resident { buffer: Buffer::default(), card: card.clone(), bytes };
        if before + bytes > card.plan_budget() {
            return Ok(None);
        }
        resident.buffer = self.allocate(words.len())?;
        self.copy(words, &resident.buffer)?;
        self.wait().map(|()| Some(resident))
    }

    /// # Safety
    ///
    /// `argument` must be laid out as kernels.cu declares it. Every address that it leads to must be within a
    /// buffer of this queue, or within a plan that is kept until the next [`Queue::wait`].
    pub(super) unsafe fn launch(&mut self, kernel: Kernel, grid: &Grid, argument: &[u64]) -> Result<()> {
        let (card, stream) = (self.card().clone(), self.stream.handle);
        let turn = self.busy.map(|_| self.wait().map(|()| lock(&card.turn))).transpose()?;
        let (started, [x, y, z]) = (Instant::now(), grid.blocks.map(|blocks| blocks as u32));
        let (function, warps, shared_bytes) =
            (card.kernels[kernel as usize], grid.warps as u32, grid.shared_bytes as u32);
        // SAFETY: the caller vouches for the argument, which the driver copies.
        card.call(|driver| unsafe {
            let (arguments, extra) = (&argument.as_ptr(), std::ptr::null());
            driver.cuLaunchKernel(
                function,
                x,
                y,
                z,
                WARP as u32,
                warps,
                1,
                shared_bytes,
                stream,
                arguments,
                extra,
            )
        })?;
        if turn.is_some() {
            self.wait()?;
            self.busy = self.busy.map(|busy| busy + started.elapsed());
        }
        Ok(())
    }

    /// Sleeps until everything that was begun has finished.
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event and the stream are this queue's own.
        self.card().call(|driver| unsafe {
            driver.cuEventRecord(self.event, self.stream.handle)?;
            driver.cuEventSynchronize(self.event)
        })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = self.wait();
        // SAFETY: nothing else has the event.
        let _ = self.card().call(|driver| unsafe { driver.cuEventDestroy_v2(self.event) });
    }
}
