//! The TypeScript SDK, through the real binary.
