//! No partner and no team can hurt another. `make faults` measures the memory and the waits.

mod clock;
mod connections;
mod memory;
mod settings;
mod storage;
