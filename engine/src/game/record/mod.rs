//! The flight recorder. It keeps all that reaches the bots, so that [`replay`](crate::replay) can run them again with no game.
//!
//! ```
//! use botchart::{Bindings, Crowd, Machine, Spawn, record::Recorder, replay::Recording};
//!
//! let machine = Machine::from_json(r#"{ "format": 1, "name": "guard", "root": {} }"#)?;
//! let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
//! let recorder = Recorder::ring(16 << 20); // or `Recorder::to_file("night.botrec")?`
//! crowd.record(&recorder);
//! crowd.spawn(&mut (), &Spawn::new())?;
//! (0..60).for_each(|_| crowd.tick(&mut (), 1.0 / 60.0));
//! assert_eq!(Recording::from_bytes(&recorder.to_bytes())?.ticks(), 1..=60);
//! # Ok::<(), botchart::Problems>(())
//! ```

mod answers;
#[cfg(feature = "files")]
mod file;
pub(crate) mod format;
mod inputs;
mod reel;
mod scene;

use std::fmt;
#[cfg(feature = "files")]
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use answers::Answers;
pub(crate) use inputs::Inputs;
pub use reel::Tail;
use reel::lock;
pub(crate) use reel::{Batch, Reel, TICKS_BETWEEN_KEYFRAMES};
pub use scene::{Figure, Scene};

use crate::{Entity, Problem};

/// What a recorder with a file keeps in memory, for a disk that is slow and for [`Recorder::save`].
#[cfg(feature = "files")]
const FILE_BYTES: usize = 64 << 20;

/// Records the crowds that [are given it](crate::Crowd::record). It changes no result. A clone is the same recorder.
///
/// It counts ticks of its own, on from those of its first crowd. They never go back, also not when the game restores a save.
#[derive(Clone)]
pub struct Recorder {
    reel: Arc<Mutex<Reel>>,
    #[cfg(feature = "files")]
    files: Arc<Mutex<file::Files>>,
}

impl Recorder {
    /// One that keeps the last ticks in about so many bytes of memory, and writes nothing by itself.
    pub fn ring(bytes: usize) -> Recorder {
        Recorder {
            reel: Arc::new(Mutex::new(Reel::new(bytes))),
            #[cfg(feature = "files")]
            files: Arc::default(),
        }
    }

    /// One that also writes all to a file, four times a second, on a thread of its own. Its ring has 64 MiB.
    ///
    /// It replaces an earlier recording, and no other file. If a write fails, the game goes on, and [`Recorder::error`] says why.
    #[cfg(feature = "files")]
    pub fn to_file(path: impl AsRef<Path>) -> Result<Recorder, Problem> {
        let reel = Recorder::ring(FILE_BYTES).reel;
        Ok(Recorder {
            files: Arc::new(Mutex::new(file::Files::streaming(path.as_ref(), &reel)?)),
            reel,
        })
    }

    /// Writes what the ring has to a file, now and on this thread. It replaces an earlier recording, and no other file.
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Problem> {
        file::claim(path.as_ref())?.write(self.to_bytes())
    }

    /// Has the next [fault](crate::Crowd::faults) or broken rule save the ring there, on another thread. Call it again for one more.
    #[cfg(feature = "files")]
    pub fn save_on_fault(&self, path: impl AsRef<Path>) -> Result<(), Problem> {
        lock(&self.files).on_fault = Some((file::claim(path.as_ref())?, self.reel.clone()));
        Ok(())
    }

    /// Waits until its files have all that was recorded. Dropping the last clone, and all its crowds, does so too.
    #[cfg(feature = "files")]
    pub fn flush(&self) -> Result<(), Problem> {
        lock(&self.files).flush();
        self.error().map_or(Ok(()), Err)
    }

    /// What the ring has, as the content of a recording's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.tail().read()
    }

    /// A reader that follows the recording, for a debugger.
    pub fn tail(&self) -> Tail {
        Tail::new(&self.reel)
    }

    /// The number of its last tick.
    pub fn ticks(&self) -> u64 {
        self.reel().tick()
    }

    /// Why something could not be recorded or written, such as a full disk.
    pub fn error(&self) -> Option<Problem> {
        self.reel().error.clone()
    }

    /// Says what to call an entity, in up to 100 bytes. It need not be a bot.
    pub fn name(&self, entity: Entity, name: &str) {
        let mut reel = self.reel();
        let op = reel.scene.naming(entity, name);
        reel.change_scene(op);
    }

    /// Says where an entity is from now on. A map shows x and z.
    pub fn place(&self, entity: Entity, place: [f32; 3]) {
        let mut reel = self.reel();
        let op = reel.scene.placing(entity, place);
        reel.change_scene(op);
    }

    /// Drops an entity's name and place. Removing a bot does that for you.
    pub fn forget(&self, entity: Entity) {
        self.reel().forget(entity);
    }

    /// Shows a figure under a name, until it is replaced, or erased with `None`.
    pub fn draw(&self, name: &str, figure: Option<Figure>) {
        let mut reel = self.reel();
        let op = reel.scene.drawing(name, figure);
        reel.change_scene(op);
    }

    pub(crate) fn reel(&self) -> MutexGuard<'_, Reel> {
        lock(&self.reel)
    }

    /// Call it when the tick with a fault is in the ring.
    pub(crate) fn note_fault(&self) {
        #[cfg(feature = "files")]
        lock(&self.files).save_fault();
    }
}

/// Two are equal if one is a clone of the other.
impl PartialEq for Recorder {
    fn eq(&self, other: &Recorder) -> bool {
        Arc::ptr_eq(&self.reel, &other.reel)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recorder(at tick {})", self.ticks())
    }
}
