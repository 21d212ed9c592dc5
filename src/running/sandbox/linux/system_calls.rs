//! The system calls that exist inside the sandbox. Any other fails as on a kernel that lacks it, so a new one cannot open a hole.
//!
//! Left out on purpose are io_uring, `ptrace` and its like, namespaces and mounts, the kernel's keyrings, System V's and
//! POSIX's message queues and shared memory, file handles, BPF, and `clone3` and `openat2`, whose flags a filter cannot see.

use libc::*;

/// The C library's tables lack it for ARM64. Its number is the same everywhere.
pub const SYS_FCHMODAT2: c_long = 452;

/// They act on the caller alone or on what it holds already, or else Landlock judges them.
#[rustfmt::skip]
pub const PLAIN: &[c_long] = &[
    // Files and descriptors.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_syncfs,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_truncate, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_fdatasync,
    SYS_sync_file_range, SYS_flock, SYS_umask, SYS_fadvise64, SYS_readahead, SYS_sendfile, SYS_splice, SYS_tee,
    SYS_copy_file_range, SYS_memfd_create,
    // Waiting.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_signalfd4, SYS_inotify_init1, SYS_inotify_rm_watch, SYS_futex, SYS_futex_waitv, SYS_set_robust_list,
    SYS_restart_syscall,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock, SYS_mlock2,
    SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_membarrier, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    SYS_get_mempolicy,
    // The process itself, and its children.
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_pidfd_open, SYS_set_tid_address,
    SYS_rseq, SYS_prctl, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_setpgid, SYS_getsid, SYS_setsid,
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_setuid,
    SYS_setgid, SYS_setreuid, SYS_setregid, SYS_setresuid, SYS_setresgid, SYS_capget, SYS_capset, SYS_getrusage,
    SYS_times, SYS_getpriority, SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getcpu, SYS_landlock_create_ruleset,
    SYS_landlock_add_rule, SYS_landlock_restrict_self,
    // Its own signals, and time.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_delete, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    // The system, and sockets that are connected.
    SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt,
];

/// Older forms of those, which programs use only on x86-64.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub const PLAIN_AND_OLD: &[c_long] = &[
    SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir, SYS_mknod,
    SYS_unlink, SYS_rename, SYS_link, SYS_symlink, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create,
    SYS_epoll_wait, SYS_eventfd, SYS_signalfd, SYS_inotify_init, SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_getpgrp,
    SYS_getrlimit, SYS_setrlimit, SYS_pause, SYS_alarm, SYS_time,
];
#[cfg(target_arch = "aarch64")]
pub const PLAIN_AND_OLD: &[c_long] = &[];

/// Their arguments decide whether `filter.rs` denies them or hands them to the supervisor.
#[rustfmt::skip]
pub const BY_ARGUMENTS: &[c_long] = &[
    SYS_clone, SYS_fcntl, SYS_ioctl, SYS_seccomp, SYS_socket, SYS_socketpair, SYS_setsockopt, SYS_sendto, SYS_sendmsg,
    SYS_sendmmsg, SYS_bind, SYS_listen, SYS_connect, SYS_setpriority, SYS_openat,
    #[cfg(target_arch = "x86_64")] SYS_open,
];

/// Landlock does not judge these, although each names a file.
#[rustfmt::skip]
pub const ON_METADATA: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_inotify_add_watch,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
];

/// Nor these. Programs do without extended attributes where a file system has none.
#[rustfmt::skip]
pub const ON_ATTRIBUTES: &[c_long] = &[
    SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr, SYS_setxattr,
    SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

/// Each changes the process that its first argument names, or the caller if that is 0.
pub const ON_PROCESS: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];

/// Each signals the process that its first argument names.
pub const SIGNALS: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
];
