//! Finds the everyday mistakes in a prompt file that still packs.
