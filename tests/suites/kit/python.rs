//! The Python SDK, through the real binary.
