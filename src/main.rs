//! The `mcpermit` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    set_up_static_glibc();
    mcpermit::run_command_line()
}

#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
#[expect(unsafe_code, reason = "glibc has no other way to say this")]
fn set_up_static_glibc() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // The system's modules for name services are made for the system's own glibc, and can crash any other.
    for (database, services) in [
        (c"hosts", c"files dns"),
        (c"passwd", c"files"),
        (c"services", c"files"),
    ] {
        // SAFETY: both are literals, and no other thread exists yet.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
    // Otherwise each thread's heap grows a page at a time, with a system call for each.
    // SAFETY: it takes no pointers.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 4 << 20) };
}
