//! What is being written right now, so that an interrupted process can leave nothing half made behind.

use std::fs;
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

pub(super) struct Unfinished {
    /// Files under temporary names.
    pub files: Vec<PathBuf>,
    /// Programs that write to them.
    pub writers: Vec<Weak<Mutex<Child>>>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { files: Vec::new(), writers: Vec::new() });

pub(super) fn list() -> MutexGuard<'static, Unfinished> {
    locked(&UNFINISHED)
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stops a program, if it has not stopped already.
pub(super) fn stop(writer: &Mutex<Child>) {
    let mut writer = locked(writer);
    let _ = writer.kill().and_then(|()| writer.wait());
}

/// Removes every unfinished file, and calls `exit`. Meanwhile no other thread can start or finish one.
pub fn abandon(exit: impl FnOnce()) {
    let list = list();
    list.writers.iter().filter_map(Weak::upgrade).for_each(|writer| stop(&writer));
    for file in &list.files {
        // It may have just been given its final name.
        let _ = fs::remove_file(file);
    }
    exit();
}
