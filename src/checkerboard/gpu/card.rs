//! Finding cards, and loading the kernels onto them.

use std::ffi::{CStr, c_int};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use super::driver::{Driver, Handle, Status, output};
use crate::error::{Error, Result};

/// The threads in a warp, and the chunks in a block of a sheet.
pub(super) const WARP: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Measure,
    Pack,
    JoinLight,
    JoinHeavy,
    Fold,
    Weigh,
}

/// In the order of `Kernel`.
const KERNEL_NAMES: [&CStr; 6] = [c"measure", c"pack", c"join_light", c"join_heavy", c"fold", c"weigh"];
const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");

/// The driver's numbers for what we ask about a card.
#[derive(Clone, Copy)]
enum Attribute {
    SharedBytes = 8,
    ResidentThreads = 39,
    SharedBytesIfAsked = 97,
    HasMemoryPools = 115,
}

/// The driver's number for the shared memory that a kernel may be launched with.
const KERNEL_SHARED_BYTES: c_int = 8;

/// A card's primary context, which it shares with the rest of the process.
pub(super) struct Context {
    driver: &'static Driver,
    device: c_int,
    handle: Handle,
}

impl Context {
    fn new(driver: &'static Driver, number: usize) -> Result<Self, Status> {
        // SAFETY: each call writes one value.
        unsafe {
            let device = output(|device| driver.cuDeviceGet(device, number as c_int))?;
            Ok(Self {
                driver,
                device,
                handle: output(|context| driver.cuDevicePrimaryCtxRetain(context, device))?,
            })
        }
    }

    /// The driver, with this as the thread's context. A worker may have dropped another card's plans.
    pub(super) fn bind(&self) -> Result<&'static Driver, Status> {
        // SAFETY: the context is retained.
        unsafe { self.driver.cuCtxSetCurrent(self.handle) }.map(|()| self.driver)
    }

    fn attribute(&self, attribute: Attribute) -> Result<usize, Status> {
        // SAFETY: it writes one value.
        let value = output(|value| unsafe {
            self.driver.cuDeviceGetAttribute(value, attribute as c_int, self.device)
        });
        value.map(|value| value as usize)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: `new` retained it, and whatever uses it holds its `Card`.
        let _ = unsafe { self.driver.cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

pub(crate) struct Card {
    number: usize,
    pub(super) context: Context,
    module: Handle,
    pub(super) kernels: [Handle; KERNEL_NAMES.len()],
    /// The bytes of shared memory that a block of threads may have, and the warps that a multiprocessor holds.
    pub(super) shared_bytes: usize,
    pub(super) resident_warps: usize,
    /// Whether it can allocate in a stream's order, without stopping the other streams.
    pub(super) has_memory_pools: bool,
    /// The bytes of memory that we may take, and how many of those hold plans now.
    pub(super) memory: usize,
    pub(super) plan_bytes: AtomicUsize,
    /// Held around a launch that is being timed.
    pub(super) turn: Mutex<()>,
}

/// Opens the cards with these numbers, or all if there is none. A number that is repeated shares its card.
pub(crate) fn open(numbers: &[usize]) -> Result<Vec<Arc<Card>>> {
    let unusable = |cause: &str| Error::Device(format!("{cause}; count with --device cpu instead"));
    let driver = Driver::get().ok_or_else(|| unusable("no NVIDIA driver was found"))?;
    // SAFETY: the second call writes one value.
    let count = match unsafe {
        driver.cuInit(0).and_then(|()| output(|count| driver.cuDeviceGetCount(count)))
    } {
        Ok(0) | Err(Status::NO_DEVICE) => return Err(unusable("no GPU is visible")),
        Ok(count) => count as usize,
        Err(Status::STUB_LIBRARY) => {
            return Err(Error::Device(
                "the CUDA toolkit's stub library was loaded in place of a driver; take its stubs folder out of \
                 LD_LIBRARY_PATH, or count with --device cpu"
                    .into(),
            ));
        }
        Err(status) => return Err(unusable(&format!("the NVIDIA driver did not start ({status})"))),
    };
    let mut cards: Vec<Arc<Card>> = Vec::new();
    for number in if numbers.is_empty() { (0..count).collect() } else { numbers.to_vec() } {
        if number >= count {
            return Err(Error::Device(format!(
                "there is no GPU {number}: the last visible one is gpu:{}",
                count - 1
            )));
        }
        let refusal = |status| match status {
            Status::UNSUPPORTED_PTX_VERSION => unusable("the NVIDIA driver is older than version 525"),
            _ => unusable(&format!("GPU {number} cannot be used ({status})")),
        };
        cards.push(match cards.iter().find(|card| card.number == number) {
            Some(card) => card.clone(),
            None => Card::open(driver, number).map_err(refusal)?.into(),
        });
    }
    Ok(cards)
}

impl Card {
    fn open(driver: &'static Driver, number: usize) -> Result<Self, Status> {
        let context = Context::new(driver, number)?;
        let by_default = context.attribute(Attribute::SharedBytes)?;
        let mut card = Self {
            number,
            shared_bytes: by_default.max(context.attribute(Attribute::SharedBytesIfAsked)?),
            resident_warps: context.attribute(Attribute::ResidentThreads)? / WARP,
            has_memory_pools: context.attribute(Attribute::HasMemoryPools)? != 0,
            // SAFETY: the text ends with a zero.
            module: output(|module| unsafe {
                context.bind()?.cuModuleLoadData(module, PTX.as_ptr().cast())
            })?,
            context,
            kernels: Default::default(),
            memory: 0,
            plan_bytes: AtomicUsize::new(0),
            turn: Mutex::new(()),
        };
        for (kernel, name) in card.kernels.iter_mut().zip(KERNEL_NAMES) {
            // SAFETY: the module is loaded, and the kernel comes from it.
            unsafe {
                driver.cuModuleGetFunction(kernel, card.module, name.as_ptr())?;
                if card.shared_bytes > by_default {
                    driver.cuFuncSetAttribute(*kernel, KERNEL_SHARED_BYTES, card.shared_bytes as c_int)?;
                }
            }
        }
        // SAFETY: it writes two values.
        let free = output(|free| unsafe { driver.cuMemGetInfo_v2(free, &mut 0) })?;
        // The driver needs some for itself.
        card.memory = free / 8 * 7;
        Ok(card)
    }

    pub(crate) fn number(&self) -> usize {
        self.number
    }

    /// Its model, such as `NVIDIA H100 80GB HBM3`.
    pub(crate) fn name(&self) -> Option<String> {
        let (Context { driver, device, .. }, mut name) = (&self.context, [0; 256]);
        // SAFETY: it writes at most that many bytes.
        unsafe { driver.cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, *device) }.ok()?;
        Some(CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into())
    }

    /// The part of its memory that is for plans.
    pub(super) fn plan_budget(&self) -> usize {
        self.memory / 3
    }

    /// Makes driver calls in this card's context.
    pub(super) fn call<T>(&self, calls: impl FnOnce(&Driver) -> Result<T, Status>) -> Result<T> {
        self.context.bind().and_then(calls).map_err(|status| {
            Error::Device(match status {
                Status::OUT_OF_MEMORY => format!("GPU {} ran out of memory", self.number),
                _ => format!("GPU {} failed ({status}), so there is no count", self.number),
            })
        })
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        // SAFETY: every stream holds its card, and has waited for its kernels.
        let _ = self.call(|driver| unsafe { driver.cuModuleUnload(self.module) });
    }
}
