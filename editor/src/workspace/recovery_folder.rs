//! A folder of recovery copies that belongs to one running editor, so that two leave each other's alone.

use super::Listing;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub(super) struct RecoveryFolder {
    pub folder: PathBuf,
    /// The system lets go of it in a crash too. `None` where the disk has no locks, or cannot be written.
    lock: Option<File>,
}

impl RecoveryFolder {
    /// The first numbered folder in `parent` that no editor holds, with the copies of all that have ended.
    pub(super) fn take(parent: &Path) -> Self {
        let mut folders = (0_u64..).map(|number| parent.join(number.to_string()));
        let own = folders.find_map(Self::claim).expect("the numbers outlast the editors");
        for left in folders.take_while(|folder| folder.is_dir()).filter_map(Self::claim) {
            for copy in Listing::of(&left.folder).files {
                let moved = own.folder.join(copy.file_name().unwrap_or_default());
                // A second copy of one file stays for a later start.
                if !moved.exists() {
                    fs::rename(copy, moved).ok();
                }
            }
        }
        own
    }

    /// `None` if another editor holds it.
    fn claim(folder: PathBuf) -> Option<Self> {
        // If this fails, writing a copy says why.
        let lock =
            fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock"))).ok();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => None,
            _ => Some(Self { folder, lock }),
        }
    }
}

impl Drop for RecoveryFolder {
    /// Closing is not enough while a process that was just started shares the file.
    fn drop(&mut self) {
        self.lock.as_ref().map(File::unlock);
    }
}
