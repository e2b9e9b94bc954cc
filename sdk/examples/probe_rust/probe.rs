//! A probe in Rust, with no crates: the structs below are those of sonde/plugin.h, up to the last
//! field that it uses. Build it with
//!
//!     rustc --edition 2021 -O --crate-type cdylib -C panic=abort probe.rs -o rusty.so

use std::ffi::{c_char, c_void};

const ABI_MAJOR: u16 = 1;
const OK: i32 = 0;
const ABSENT: i32 = 2;
const WRONG_ABI: i32 = 6;
const REPORTED: i32 = 0;

type Context = *mut c_void;
type Setter<Value> = unsafe extern "C" fn(Context, *const c_char, Value, i32);

#[repr(C)]
pub struct Host {
    struct_size: u32,
    abi_major: u16,
    abi_minor: u16,
    context: Context,
    error: unsafe extern "C" fn(Context, *const c_char),
}

#[repr(C)]
pub struct Report {
    struct_size: u32,
    context: Context,
    device: unsafe extern "C" fn(Context, *const c_char, i32),
    flag: Setter<i32>,
    integer: Setter<i64>,
    real: Setter<f64>,
    text: Setter<*const c_char>,
}

/// Every host's table reaches `probe`, and the rest of it arrives zeroed.
#[repr(C)]
pub struct Plugin {
    struct_size: u32,
    abi_major: u16,
    abi_minor: u16,
    name: *const c_char,
    version: *const c_char,
    probe: Option<unsafe extern "C" fn(&Host, &Report) -> i32>,
}

unsafe extern "C" fn probe(host: &Host, report: &Report) -> i32 {
    let Ok(threads) = std::thread::available_parallelism() else {
        (host.error)(host.context, c"the number of threads is unknown".as_ptr());
        return ABSENT;
    };
    let to = report.context;
    (report.device)(to, c"threads".as_ptr(), 0);
    (report.text)(to, c"device.name".as_ptr(), c"Rust's threads".as_ptr(), REPORTED);
    (report.text)(to, c"device.kind".as_ptr(), c"accelerator".as_ptr(), REPORTED);
    (report.flag)(to, c"device.software".as_ptr(), 1, REPORTED);
    (report.integer)(to, c"compute.units".as_ptr(), threads.get() as i64, REPORTED);
    OK
}

#[no_mangle]
pub extern "C" fn sonde_plugin_entry(host: &Host, plugin: &mut Plugin) -> i32 {
    plugin.abi_major = ABI_MAJOR;
    plugin.abi_minor = 0;
    if host.abi_major != ABI_MAJOR {
        return WRONG_ABI;
    }
    plugin.name = c"rusty".as_ptr();
    plugin.version = c"1.0".as_ptr();
    plugin.probe = Some(probe);
    OK
}
