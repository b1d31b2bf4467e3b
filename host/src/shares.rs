//! Divides something limited among its users, so that none can take it all.
//!
//! An owner who holds nothing gets whatever fits. One who holds some gets more only while at least
//! as much as they would then hold stays free, and a quarter of the whole at least. So one owner
//! gets half, two get a third each, and a newcomer finds room however many came before.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

/// A caller's or a plugin's name. `None` stands for all who cannot be told apart, as behind a
/// proxy, and may take everything.
pub type Owner = Option<Arc<str>>;

#[derive(Default)]
pub struct Shares(Mutex<State>);

#[derive(Default)]
struct State {
    used: usize,
    by_owner: HashMap<Arc<str>, usize>,
    /// Oldest first.
    waiting: VecDeque<(Claim, oneshot::Sender<Share>)>,
}

/// A request for `amount` out of `capacity`, which the config may change at any time.
#[derive(Clone)]
pub struct Claim {
    owner: Owner,
    amount: usize,
    capacity: usize,
}

impl Claim {
    pub fn new(owner: &Owner, amount: usize, capacity: usize) -> Self {
        let owner = owner.clone();
        Self {
            owner,
            amount,
            capacity,
        }
    }
}

/// What an owner holds, until it is dropped.
pub struct Share {
    shares: Arc<Shares>,
    owner: Owner,
    amount: usize,
}

#[derive(PartialEq)]
enum Verdict {
    Fits,
    Full,
    OverShare,
}

impl State {
    fn judge(&self, claim: &Claim) -> Verdict {
        let free = claim.capacity.checked_sub(self.used + claim.amount);
        let held = claim.owner.as_ref().and_then(|it| self.by_owner.get(it));
        match (held, free) {
            (Some(held), _) if free < Some((held + claim.amount).max(claim.capacity / 4)) => {
                Verdict::OverShare
            }
            (_, Some(_)) => Verdict::Fits,
            (_, None) => Verdict::Full,
        }
    }

    /// Nobody overtakes a waiter who lacks only room, or a large claim would wait for ever.
    fn admits(&self, claim: &Claim) -> bool {
        let lacks_room = |(it, sender): &(_, oneshot::Sender<_>)| {
            !sender.is_closed() && self.judge(it) == Verdict::Full
        };
        self.judge(claim) == Verdict::Fits && !self.waiting.iter().any(lacks_room)
    }

    fn grant(&mut self, shares: &Arc<Shares>, Claim { owner, amount, .. }: Claim) -> Share {
        self.used += amount;
        if let Some(owner) = owner.as_ref().filter(|_| amount > 0) {
            *self.by_owner.entry(owner.clone()).or_default() += amount;
        }
        let shares = shares.clone();
        Share {
            shares,
            owner,
            amount,
        }
    }
}

impl Shares {
    pub fn try_take(self: &Arc<Self>, claim: Claim) -> Option<Share> {
        let mut state = self.0.lock();
        state.admits(&claim).then(|| state.grant(self, claim))
    }

    /// Waits for its turn. Dropping the future gives the place up.
    pub async fn take(self: &Arc<Self>, claim: Claim) -> Share {
        let granted = {
            let mut state = self.0.lock();
            if state.admits(&claim) {
                return state.grant(self, claim);
            }
            let (sender, granted) = oneshot::channel();
            if state.waiting.len() == state.waiting.capacity() {
                state.waiting.retain(|(_, sender)| !sender.is_closed());
            }
            state.waiting.push_back((claim, sender));
            granted
        };
        granted.await.expect("`self` holds the sender")
    }

    /// Counts something that exists already, whether or not it fits.
    pub fn count(self: &Arc<Self>, claim: Claim) -> Share {
        self.0.lock().grant(self, claim)
    }

    pub fn is_over_share(&self, claim: &Claim) -> bool {
        self.0.lock().judge(claim) == Verdict::OverShare
    }

    pub fn held_by(&self, owner: &Owner) -> usize {
        let state = self.0.lock();
        let held = owner.as_ref().and_then(|it| state.by_owner.get(it));
        held.copied().unwrap_or_default()
    }

    pub fn used(&self) -> usize {
        self.0.lock().used
    }
}

impl Share {
    /// Adds `other`, which is the same owner's, to this one.
    pub fn absorb(&mut self, mut other: Self) {
        self.amount += std::mem::take(&mut other.amount);
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut state = self.shares.0.lock();
        state.used -= self.amount;
        if let Some(owner) = &self.owner
            && let Some(held) = state.by_owner.get_mut(owner)
        {
            *held -= self.amount;
            if *held == 0 {
                state.by_owner.remove(owner);
            }
        }
        let (mut index, mut granted) = (0, Vec::new());
        while let Some((claim, sender)) = state.waiting.get(index) {
            match state.judge(claim) {
                _ if sender.is_closed() => drop(state.waiting.remove(index)),
                Verdict::Full => break,
                Verdict::OverShare => index += 1,
                Verdict::Fits => {
                    let Some((claim, sender)) = state.waiting.remove(index) else {
                        break;
                    };
                    granted.push((sender, state.grant(&self.shares, claim)));
                }
            }
        }
        // Unlocked first: a share whose waiter has just left is dropped here.
        drop(state);
        for (sender, share) in granted {
            let _ = sender.send(share);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn claim(owner: Option<&str>, amount: usize) -> Claim {
        Claim::new(&owner.map(Into::into), amount, 64)
    }

    fn all_it_can(shares: &Arc<Shares>, owner: Option<&str>) -> Vec<Share> {
        std::iter::from_fn(|| shares.try_take(claim(owner, 1))).collect()
    }

    #[test]
    fn each_owner_leaves_room_for_the_next_and_the_nameless_may_take_all() {
        let shares = Arc::default();
        let held = ["a", "b", "c", "d"].map(|owner| all_it_can(&shares, Some(owner)));
        assert_eq!(held.each_ref().map(Vec::len), [32, 16, 1, 1]);
        drop(held);
        assert_eq!(all_it_can(&shares, None).len(), 64);
    }

    #[test]
    fn a_waiter_over_its_share_holds_nobody_up_and_a_large_one_is_not_overtaken() {
        let shares = Arc::default();
        let mut first = all_it_can(&shares, Some("a"));
        let mut greedy = shares.take(claim(Some("a"), 1)).boxed();
        assert!((&mut greedy).now_or_never().is_none());
        assert!(shares.try_take(claim(Some("b"), 1)).is_some());
        first.pop();
        assert!(greedy.now_or_never().is_some());

        let mut large = shares.take(claim(Some("b"), 60)).boxed();
        assert!((&mut large).now_or_never().is_none());
        assert!(shares.try_take(claim(Some("c"), 1)).is_none());
        first.truncate(4);
        assert!(large.now_or_never().is_some());
        assert_eq!(shares.used(), 4);
    }
}
