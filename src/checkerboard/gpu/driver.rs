//! NVIDIA's driver library, loaded at run time: the few calls that we make, as its "Driver API" defines them.
//!
//! The published bindings declare a status as a Rust enum, so a code from a newer driver is undefined
//! behaviour. Here it is a number.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fmt;
use std::sync::OnceLock;

use libloading::Library;

/// The driver comes first. The toolkit's stub, which is only there to link against, has the name after it.
const LIBRARIES: &[&str] = if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };

/// What a call that failed returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Status(c_int);

impl Status {
    pub(super) const OUT_OF_MEMORY: Self = Self(2);
    pub(super) const STUB_LIBRARY: Self = Self(34);
    pub(super) const NO_DEVICE: Self = Self(100);
    pub(super) const UNSUPPORTED_PTX_VERSION: Self = Self(222);
    /// Also stands for a function that the library lacks.
    const NOT_FOUND: Self = Self(500);
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = std::ptr::null();
        // SAFETY: the driver writes the address of a static string, or null.
        let is_named =
            Driver::get().is_some_and(|driver| unsafe { driver.cuGetErrorName(self.0, &mut name) }.is_ok());
        if is_named && !name.is_null() {
            // SAFETY: as above.
            write!(f, "{}, ", unsafe { CStr::from_ptr(name) }.to_string_lossy())?;
        }
        write!(f, "CUDA error {}", self.0)
    }
}

/// A context, a module, a function, a stream or an event.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Handle(*mut c_void);

// SAFETY: only the driver looks behind a handle, and it takes calls from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Default for Handle {
    fn default() -> Self {
        Self(std::ptr::null_mut())
    }
}

/// What a call writes through its first argument.
pub(super) fn output<T: Default>(call: impl FnOnce(*mut T) -> Result<(), Status>) -> Result<T, Status> {
    let mut value = T::default();
    call(&mut value).map(|()| value)
}

macro_rules! driver {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Driver {
            $($name: Option<unsafe extern "system" fn($($type),*) -> c_int>,)*
            _library: Library,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Driver {
            fn new(library: Library) -> Self {
                Self {
                    // SAFETY: each has the type that NVIDIA documents, and the library outlives it.
                    $($name: unsafe { library.get(stringify!($name)) }.ok().map(|function| *function),)*
                    _library: library,
                }
            }

            $(
                pub(super) unsafe fn $name(&self, $($argument: $type),*) -> Result<(), Status> {
                    // SAFETY: the caller vouches for the arguments.
                    match unsafe { self.$name.ok_or(Status::NOT_FOUND)?($($argument),*) } {
                        0 => Ok(()),
                        code => Err(Status(code)),
                    }
                }
            )*
        }
    };
}

// All of these are older than version 525. A `u64` is an address on a card.
driver! {
    cuInit(flags: c_uint);
    cuGetErrorName(code: c_int, name: *mut *const c_char);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut c_int, number: c_int);
    cuDeviceGetName(name: *mut u8, length: c_int, device: c_int);
    cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int);
    cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    cuDevicePrimaryCtxRelease_v2(device: c_int);
    cuCtxSetCurrent(context: Handle);
    cuModuleLoadData(module: *mut Handle, image: *const c_char);
    cuModuleUnload(module: Handle);
    cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    cuFuncSetAttribute(function: Handle, attribute: c_int, value: c_int);
    cuStreamCreate(stream: *mut Handle, flags: c_uint);
    cuStreamDestroy_v2(stream: Handle);
    cuEventCreate(event: *mut Handle, flags: c_uint);
    cuEventRecord(event: Handle, stream: Handle);
    cuEventSynchronize(event: Handle);
    cuEventDestroy_v2(event: Handle);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut u64, bytes: usize);
    cuMemFree_v2(address: u64);
    cuMemAllocAsync(address: *mut u64, bytes: usize, stream: Handle);
    cuMemFreeAsync(address: u64, stream: Handle);
    cuMemsetD8Async(to: u64, byte: u8, bytes: usize, stream: Handle);
    cuMemcpyHtoDAsync_v2(to: u64, from: *const u32, bytes: usize, stream: Handle);
    cuMemcpyDtoHAsync_v2(to: *mut u32, from: u64, bytes: usize, stream: Handle);
    cuLaunchKernel(
        function: Handle,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint,
        shared_bytes: c_uint, stream: Handle, arguments: *const *const u64, extra: *const c_void
    );
}

impl Driver {
    /// Nothing, if no driver is installed.
    pub(super) fn get() -> Option<&'static Self> {
        static DRIVER: OnceLock<Option<Driver>> = OnceLock::new();
        // SAFETY: this runs the library's initialisers, as any CUDA program does.
        let load = || LIBRARIES.iter().find_map(|&name| unsafe { Library::new(name) }.ok());
        DRIVER.get_or_init(|| load().map(Self::new)).as_ref()
    }
}
