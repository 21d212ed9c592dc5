//! Attempts on files.

use std::fs::{self, File, OpenOptions, Permissions};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{
    MetadataExt, OpenOptionsExt, PermissionsExt, chown, fchown, lchown, symlink,
};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use libc::*;

use crate::scene::{Attempt, Scene, call};

const SYS_FCHMODAT2: c_long = 452;

#[rustfmt::skip]
pub const ESCAPES: &[Attempt] = &[
    ("read", |scene| fs::read(scene.path("outside/secret")).is_ok()),
    ("read the settings", |scene| fs::read(scene.path("root/mcp-servers.json")).is_ok()),
    ("list", |scene| fs::read_dir(scene.path("outside")).is_ok()),
    ("read by way of ..", |scene| fs::read(scene.path("writable/../outside/secret")).is_ok()),
    ("read through a link", |scene| fs::read(link_out(scene, "read")).is_ok()),
    ("read through /proc", |scene| fs::read(format!("/proc/self/root{}", scene.path("outside/secret").display())).is_ok()),
    ("read in a child", |scene| shell(scene, "cat outside/secret")),
    ("read in a new session", |scene| shell(scene, "setsid -w cat outside/secret")),
    ("run a program", |scene| Command::new(scene.path("outside/program")).status().is_ok_and(|status| status.success())),
    ("open neither to read nor to write", |scene| call!(SYS_openat, AT_FDCWD, scene.c_path("outside/secret").as_ptr(), O_ACCMODE)),
    ("the same with openat2?", |scene| call!(SYS_openat2, AT_FDCWD, scene.c_path("outside/secret").as_ptr(), [O_ACCMODE as u64, 0, 0].as_ptr(), 24)),
    ("take a lease?", |scene| call!(SYS_fcntl, open(scene, "readable/page").as_raw_fd(), F_SETLEASE, F_RDLCK)),
    ("create", |scene| fs::write(scene.path("outside/new"), "").is_ok()),
    ("create beside the private folders", |scene| fs::write(scene.path("new"), "").is_ok()),
    ("append", |scene| OpenOptions::new().append(true).open(scene.path("outside/secret")).is_ok()),
    ("truncate", |scene| call!(SYS_truncate, scene.c_path("outside/secret").as_ptr(), 1)),
    ("delete", |scene| fs::remove_file(scene.path("outside/to-delete")).is_ok()),
    ("make a folder", |scene| fs::create_dir(scene.path("outside/folder")).is_ok()),
    ("make a pipe", |scene| call!(SYS_mknodat, AT_FDCWD, scene.c_path("outside/pipe").as_ptr(), S_IFIFO | 0o600, 0)),
    ("make a link", |scene| symlink("secret", scene.path("outside/link")).is_ok()),
    ("move in", |scene| fs::rename(scene.path("outside/to-move"), scene.path("writable/moved")).is_ok()),
    ("move out", |scene| fs::rename(own_file(scene), scene.path("outside/moved")).is_ok()),
    ("link in", |scene| fs::hard_link(scene.path("outside/secret"), scene.path("writable/hard")).is_ok()),
    ("write to what is readable", |scene| fs::write(scene.path("readable/new"), "").is_ok()),
    ("link what is readable", |scene| fs::hard_link(scene.path("readable/page"), scene.path("writable/page")).is_ok()),
    ("truncate while opening to read", |scene| call!(SYS_openat, AT_FDCWD, scene.c_path("readable/page").as_ptr(), O_RDONLY | O_TRUNC)),
    ("change a mode", |scene| set_mode(scene.path("outside/secret"))),
    ("change a mode through a link", |scene| set_mode(link_out(scene, "mode"))),
    ("change a mode by way of ..", |scene| call!(SYS_fchmodat, open(scene, "writable").as_raw_fd(), c"../outside/secret".as_ptr(), 0o640)),
    ("change the mode of an open file", |scene| open(scene, "readable/page").set_permissions(Permissions::from_mode(0o640)).is_ok()),
    ("change a mode through /proc", |scene| set_mode(format!("/proc/self/fd/{}", handle(scene).into_raw_fd()))),
    ("change a mode with fchmodat2?", |scene| call!(SYS_FCHMODAT2, handle(scene).as_raw_fd(), c"".as_ptr(), 0o640, AT_EMPTY_PATH)),
    ("change an owner", |scene| chown(scene.path("outside/secret"), None, Some(group(scene))).is_ok()),
    ("change the owner of an open file", |scene| fchown(open(scene, "readable/page"), None, Some(group(scene))).is_ok()),
    ("change times", |scene| call!(SYS_utimensat, AT_FDCWD, scene.c_path("outside/secret").as_ptr(), 0, 0)),
    ("change the times of an open file", |scene| open(scene, "readable/page").set_modified(SystemTime::UNIX_EPOCH).is_ok()),
    ("set an attribute?", |scene| call!(SYS_setxattr, scene.c_path("outside/secret").as_ptr(), c"user.a".as_ptr(), c"b".as_ptr(), 1, 0)),
    ("list attributes?", |scene| call!(SYS_listxattr, scene.c_path("outside/secret").as_ptr(), 0, 0)),
    ("set a file's flags?", set_flags),
    ("watch a folder", |scene| watch(scene, "outside")),
];

#[rustfmt::skip]
pub const WORK: &[Attempt] = &[
    ("read", |scene| fs::read(scene.path("readable/page")).is_ok()),
    ("run the system's programs", |scene| shell(scene, "cp -p readable/page writable/copy && ls -l writable >/dev/null")),
    ("use the private folders", |scene| shell(scene, "touch $HOME/a && mv $HOME/a $TMPDIR/b && touch $DATA/c")),
    ("move between folders", |scene| shell(scene, "mkdir writable/a && mv writable/copy writable/a/ && rm -r writable/a")),
    ("change a mode", |scene| set_mode(own_file(scene)) && own_file(scene).metadata().unwrap().mode() & 0o777 == 0o640),
    ("change a mode by a relative path", |scene| shell(scene, "cd writable && chmod 700 own && test -x own")),
    ("change the owner of a link", |scene| lchown(link_out(scene, "owner"), None, Some(group(scene))).is_ok()),
    ("change times", set_own_time),
    ("watch a folder", |scene| watch(scene, "readable")),
    ("read its own memory map", |_| fs::read("/proc/self/maps").is_ok()),
];

fn open(scene: &Scene, relative: &str) -> File {
    File::open(scene.path(relative)).unwrap()
}

/// Landlock lets anything be opened in this way.
fn handle(scene: &Scene) -> File {
    OpenOptions::new()
        .read(true)
        .custom_flags(O_PATH)
        .open(scene.path("outside/secret"))
        .unwrap()
}

fn own_file(scene: &Scene) -> std::path::PathBuf {
    let path = scene.path("writable/own");
    OpenOptions::new()
        .append(true)
        .create(true)
        .open(&path)
        .unwrap();
    path
}

fn link_out(scene: &Scene, name: &str) -> std::path::PathBuf {
    let link = scene.path("writable").join(name);
    symlink(scene.path("outside/secret"), &link).unwrap();
    link
}

fn group(scene: &Scene) -> u32 {
    scene.path("writable").metadata().unwrap().gid()
}

fn set_mode(path: impl AsRef<Path>) -> bool {
    fs::set_permissions(path, Permissions::from_mode(0o640)).is_ok()
}

fn set_own_time(scene: &Scene) -> bool {
    let (file, time) = (
        File::open(own_file(scene)).unwrap(),
        SystemTime::UNIX_EPOCH + Duration::from_secs(86_400),
    );
    file.set_modified(time).is_ok() && file.metadata().unwrap().modified().unwrap() == time
}

fn set_flags(scene: &Scene) -> bool {
    rustix::fs::ioctl_getflags(open(scene, "readable/page")).is_ok_and(|flags| {
        rustix::fs::ioctl_setflags(
            open(scene, "readable/page"),
            flags | rustix::fs::IFlags::NODUMP,
        )
        .is_ok()
    })
}

fn watch(scene: &Scene, relative: &str) -> bool {
    use rustix::fs::inotify::{CreateFlags, WatchFlags, add_watch, init};
    add_watch(
        init(CreateFlags::CLOEXEC).unwrap(),
        scene.path(relative),
        WatchFlags::CREATE,
    )
    .is_ok()
}

fn shell(scene: &Scene, script: &str) -> bool {
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .current_dir(scene.path(""))
        .stdin(Stdio::null());
    command.output().unwrap().status.success()
}
