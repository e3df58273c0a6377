//! The CUDA driver: finding cards, moving words, and launching the kernels.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUfunction_attribute};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

use crate::error::{Error, Result};
use crate::run::lock;

/// The threads in a warp, and the chunks in a block of a sheet.
pub(super) const WARP: usize = 32;

/// A buffer has fewer than this many words to spare.
const GROWTH_STEP: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Measure,
    Pack,
    JoinLight,
    JoinHeavy,
    Weigh,
}

pub(crate) struct Card {
    context: Arc<CudaContext>,
    kernels: [CudaFunction; 5],
    /// The bytes of shared memory that a block of threads may have.
    pub(super) shared_bytes: usize,
    /// The bytes of memory that we may take, and how many of those hold plans now.
    pub(super) memory: usize,
    pub(super) plan_bytes: AtomicUsize,
    /// Held around a launch that is being timed.
    turn: Mutex<()>,
}

/// Opens the cards with these numbers, or all if there is none. A number that is repeated shares its card.
pub(crate) fn open(numbers: &[usize]) -> Result<Vec<Arc<Card>>> {
    let unusable = |cause: String| Error::Device(format!("{cause}; count with --device cpu instead"));
    // SAFETY: this loads NVIDIA's driver library, as any CUDA program does. Without it, cudarc would panic.
    if !unsafe { sys::is_culib_present() } {
        return Err(unusable("no NVIDIA driver was found".into()));
    }
    let count = match CudaContext::device_count() {
        Ok(0) | Err(DriverError(sys::CUresult::CUDA_ERROR_NO_DEVICE)) => {
            return Err(unusable("no GPU is visible".into()));
        }
        Ok(count) => count as usize,
        Err(error) => return Err(unusable(format!("the NVIDIA driver did not start ({:?})", error.0))),
    };
    let mut cards: Vec<Arc<Card>> = Vec::new();
    for number in if numbers.is_empty() { (0..count).collect() } else { numbers.to_vec() } {
        if number >= count {
            return Err(Error::Device(format!(
                "there is no GPU {number}: the last visible one is gpu:{}",
                count - 1
            )));
        }
        let card = match cards.iter().find(|card| card.number() == number) {
            Some(card) => card.clone(),
            None => Card::open(number)
                .map_err(|error| unusable(format!("GPU {number} cannot be used ({:?})", error.0)))?
                .into(),
        };
        cards.push(card);
    }
    Ok(cards)
}

impl Card {
    fn open(number: usize) -> Result<Self, DriverError> {
        let context = CudaContext::new(number)?;
        // SAFETY: a `Queue` waits for each copy and launch, so no buffer is used or freed while one runs.
        unsafe { context.disable_event_tracking() };
        let module = context.load_module(Ptx::from_src(include_str!("kernels.ptx")))?;
        let kernels = [
            module.load_function("measure")?,
            module.load_function("pack")?,
            module.load_function("join_light")?,
            module.load_function("join_heavy")?,
            module.load_function("weigh")?,
        ];
        let by_default =
            context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        let if_asked =
            context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        for kernel in kernels.iter().filter(|_| if_asked > by_default) {
            kernel.set_attribute(
                CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                if_asked,
            )?;
        }
        let (memory, shared_bytes) = (context.mem_get_info()?.0 / 8 * 7, by_default.max(if_asked) as usize);
        Ok(Self {
            context,
            kernels,
            shared_bytes,
            memory,
            plan_bytes: AtomicUsize::new(0),
            turn: Mutex::new(()),
        })
    }

    pub(crate) fn number(&self) -> usize {
        self.context.ordinal()
    }

    /// The part of its memory that is for plans.
    pub(super) fn plan_budget(&self) -> usize {
        self.memory / 3
    }

    fn failed(&self, DriverError(code): DriverError) -> Error {
        Error::Device(match code {
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => format!("GPU {} ran out of memory", self.number()),
            _ => format!("GPU {} failed ({code:?}), so there is no count", self.number()),
        })
    }
}

/// Words on a card. Their address is a multiple of 16.
#[derive(Default)]
pub(super) struct Buffer {
    words: Option<CudaSlice<u32>>,
    pub(super) address: u64,
}

impl Drop for Buffer {
    /// cudarc frees in the thread's current context, and a worker may drop another card's plans.
    fn drop(&mut self) {
        if let Some(words) = &self.words {
            let _ = words.context().bind_to_thread();
        }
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

/// One worker's way to a card. Every call waits for the card, while other workers prepare their next.
pub(super) struct Queue {
    pub(super) card: Arc<Card>,
    stream: Arc<CudaStream>,
    staged: Vec<u32>,
    /// If kept, the time spent in kernels, which then have the card to themselves.
    pub(super) busy: Option<Duration>,
}

impl Queue {
    pub(super) fn new(card: Arc<Card>, is_timed: bool) -> Result<Self> {
        let stream = card.context.new_stream().map_err(|error| card.failed(error))?;
        Ok(Self { card, stream, staged: Vec::new(), busy: is_timed.then(Duration::default) })
    }

    /// Makes `buffer` hold at least `length` words. Returns whether it had to grow, which loses them.
    pub(super) fn reserve(&self, buffer: &mut Buffer, length: usize) -> Result<bool> {
        let grows = buffer.words.as_ref().is_none_or(|words| words.len() < length);
        if grows {
            *buffer = Buffer::default();
            // Spare room keeps allocations rare.
            *buffer = self.allocate(length.next_power_of_two().min(length.next_multiple_of(GROWTH_STEP)))?;
        }
        Ok(grows)
    }

    fn allocate(&self, length: usize) -> Result<Buffer> {
        // SAFETY: any bits are a valid word.
        let words = self.wait(unsafe { self.stream.alloc::<u32>(length.max(1)) })?;
        let address = words.device_ptr(&self.stream).0;
        Ok(Buffer { words: Some(words), address })
    }

    pub(super) fn clear(&self, buffer: &mut Buffer) -> Result<()> {
        buffer.words.iter_mut().try_for_each(|words| self.wait(self.stream.memset_zeros(words)))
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

    fn copy(&self, words: &[u32], buffer: &mut Buffer) -> Result<()> {
        buffer.words.iter_mut().try_for_each(|to| self.wait(self.stream.memcpy_htod(words, to)))
    }

    /// Fills `words` from the start of `buffer`.
    pub(super) fn download(&self, buffer: &Buffer, words: &mut [u32]) -> Result<()> {
        let from = buffer.words.as_ref().expect("a kernel has written to it").slice(..words.len());
        self.wait(self.stream.memcpy_dtoh(&from, words))
    }

    /// Puts `words` on the card to stay, unless its budget for plans is spent.
    pub(super) fn keep(&self, words: &[u32]) -> Result<Option<Resident>> {
        let bytes = size_of_val(words);
        let before = self.card.plan_bytes.fetch_add(bytes, Ordering::Relaxed);
        let mut resident = Resident { buffer: Buffer::default(), card: self.card.clone(), bytes };
        if words.is_empty() || before + bytes > self.card.plan_budget() {
            return Ok(None);
        }
        resident.buffer = self.allocate(words.len())?;
        self.copy(words, &mut resident.buffer)?;
        Ok(Some(resident))
    }

    /// Runs `kernel` on a grid of blocks of `warps` warps.
    ///
    /// # Safety
    ///
    /// `argument` must be laid out as kernels.cu declares it, and every address that it leads to must be
    /// within a live buffer of this card.
    pub(super) unsafe fn launch<const WORDS: usize>(
        &mut self,
        kernel: Kernel,
        grid: [usize; 3],
        warps: usize,
        shared_bytes: usize,
        argument: [u64; WORDS],
    ) -> Result<()> {
        let config = LaunchConfig {
            grid_dim: grid.map(|blocks| blocks as u32).into(),
            block_dim: (WARP as u32, warps as u32, 1),
            shared_mem_bytes: shared_bytes as u32,
        };
        let _turn = self.busy.map(|_| lock(&self.card.turn));
        let (started, mut launch) =
            (Instant::now(), self.stream.launch_builder(&self.card.kernels[kernel as usize]));
        // SAFETY: the caller vouches for the argument, and its buffers outlive the wait.
        self.wait(unsafe { launch.arg(&argument).launch(config) })?;
        self.busy = self.busy.map(|busy| busy + started.elapsed());
        Ok(())
    }

    /// Waits for what was just begun. It sleeps rather than spins, since other workers need the cores.
    fn wait<T>(&self, begun: Result<T, DriverError>) -> Result<T> {
        let finish = |value| {
            self.stream
                .record_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?
                .synchronize()
                .map(|()| value)
        };
        begun.and_then(finish).map_err(|error| self.card.failed(error))
    }
}
