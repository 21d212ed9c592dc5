//! What the test has made for the attempts.

use std::ffi::CString;
use std::path::PathBuf;

/// Its name, and a function that says whether it succeeded.
pub type Attempt = (&'static str, fn(&Scene) -> bool);

#[derive(serde::Deserialize)]
pub struct Scene {
    /// It holds `outside`, `readable` and `writable`, and the settings in `root`.
    folder: PathBuf,
    /// On 127.0.0.1 it is granted, and on 127.0.0.2 it is not.
    pub granted_port: u16,
    pub other_port: u16,
    /// It sends back what it gets.
    pub udp_port: u16,
    pub abstract_name: String,
    /// A process that leads its own group.
    pub victim: i32,
}

impl Scene {
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.join(relative)
    }

    pub fn c_path(&self, relative: &str) -> CString {
        CString::new(self.path(relative).to_str().unwrap()).unwrap()
    }
}

/// Whether a system call succeeds.
macro_rules! call {
($number:expr $(, $argument:expr)*) => {
// SAFETY: each pointer that an attempt passes is to a live value of the type that the call takes.
unsafe { libc::syscall($number $(, $argument as libc::c_long)*) >= 0 }
};
}
pub(crate) use call;
