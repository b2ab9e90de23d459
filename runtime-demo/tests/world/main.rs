//! Plays matches without a window, and checks what comes of them.

mod assault;
mod bodies;
mod editing;
mod files;
mod levels;
mod meshes;
mod modular;
mod room;
mod rules;
mod shipped;
mod stage;
mod stored;
mod styles;
mod tactics;
mod vocabulary;
