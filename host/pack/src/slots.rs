//! The hash table of a packed library, which may be anybody's.

use prompthost_pack_format::{HEADER, SLOT, probe};

/// The table is at most half full, so only a forged one makes a search much longer.
const PROBES: usize = 1_000;

pub struct Slots<'a> {
    table: &'a [u8],
    count: usize,
}

impl<'a> Slots<'a> {
    pub fn new(table: &'a [u8]) -> Option<Self> {
        let count = u32::from_le_bytes(*table.first_chunk()?) as usize;
        (1..=(table.len() - HEADER) / SLOT)
            .contains(&count)
            .then_some(Self { table, count })
    }

    pub fn find(&self, key: &[u8]) -> Option<&'a [u8]> {
        Some(self.get(self.position(key)?)?.1)
    }

    /// Every key with its value, unless the runtime would find another value for one of the keys.
    pub fn all(&self) -> Option<Vec<(&'a [u8], &'a [u8])>> {
        let (mut all, mut room) = (Vec::new(), self.table.len());
        for slot in 0..self.count {
            let (key, value) = self.get(slot)?;
            if !key.is_empty() {
                // Keys that overlap could take any time to hash.
                room = room.checked_sub(key.len())?;
                self.position(key).filter(|found| *found == slot)?;
                all.push((key, value));
            }
        }
        Some(all)
    }

    fn position(&self, key: &[u8]) -> Option<usize> {
        for slot in probe(key, self.count).take(PROBES) {
            match self.get(slot)?.0 {
                [] => break,
                found if found == key => return Some(slot),
                _ => {}
            }
        }
        None
    }

    /// The key, which is empty in an unused slot, and the value.
    fn get(&self, slot: usize) -> Option<(&'a [u8], &'a [u8])> {
        let table = self.table;
        let number =
            |at: usize| Some(u32::from_le_bytes(*table.get(at..)?.first_chunk()?) as usize);
        let span = |at: usize| table.get(number(at)?..)?.get(..number(at + 4)?);
        let at = HEADER + slot * SLOT;
        span(at).zip(span(at + 8))
    }
}
