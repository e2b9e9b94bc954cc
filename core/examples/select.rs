//! Prints the best device, through the C API.
//! rustc --edition 2021 select.rs -L PREFIX/lib -C link-arg=-Wl,-rpath,PREFIX/lib
use std::ffi::{c_char, c_void, CStr};
use std::ptr::{null, null_mut};

#[repr(C)]
struct Error {
    struct_size: u32,
    code: i32,
    message: *const c_char,
}

/// The first fields of `sonde_device_info`. Those that follow may be left out.
#[repr(C)]
struct DeviceInfo {
    struct_size: u32,
    ordinal: i32,
    id: *const c_char,
    key: *const c_char,
    backend: *const c_char,
    name: *const c_char,
}

#[link(name = "sonde")]
extern "C" {
    fn sonde_open(options: *const c_void, registry: *mut *mut c_void) -> *mut Error;
    fn sonde_close(registry: *mut c_void);
    fn sonde_select(
        registry: *mut c_void,
        job: *const c_void,
        constraints: *const c_void,
        selected: *mut *mut c_void,
    ) -> *mut Error;
    fn sonde_devices_at(devices: *const c_void, index: usize) -> *const DeviceInfo;
    fn sonde_devices_free(devices: *mut c_void);
    fn sonde_free(error: *mut c_void);
}

unsafe fn owned(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

unsafe fn check(error: *mut Error) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    let message = owned((*error).message);
    sonde_free(error.cast());
    Err(message)
}

fn main() -> Result<(), String> {
    let (mut registry, mut selected) = (null_mut(), null_mut());
    // SAFETY: each handle is used only after the call that makes it succeeded, and freed once.
    unsafe {
        check(sonde_open(null(), &mut registry))?;
        let error = sonde_select(registry, null(), null(), &mut selected);
        sonde_close(registry);
        check(error)?;
        let best = &*sonde_devices_at(selected, 0);
        println!("{} {}", owned(best.id), owned(best.name));
        sonde_devices_free(selected);
    }
    Ok(())
}
