//! Has the allocator give a large buffer back to the system as soon as it is freed.
//!
//! mimalloc keeps what is freed for a second, in which large messages can pass a gigabyte through it. It reads its
//! settings only from the environment, before `main`, so the server starts itself again with this one.

use std::{env, os::unix::process::CommandExt, process::Command};

const LARGEST_KEPT_KIB: (&str, &str) = ("MIMALLOC_ARENA_MAX_OBJECT_SIZE", "1024");

/// Returns only if the setting is there already, or the program cannot be started again.
pub fn restart_with_setting() {
    let (name, value) = LARGEST_KEPT_KIB;
    if env::var_os(name).is_none() {
        let cause = match env::current_exe() {
            Ok(program) => Command::new(program).args(env::args_os().skip(1)).env(name, value).exec(),
            Err(cause) => cause,
        };
        eprintln!("doorplate: set {name}={value}, or large messages take more memory than they need ({cause})");
    }
}
