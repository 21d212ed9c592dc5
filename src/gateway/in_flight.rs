//! The calls that the server has been sent and has not answered.

use std::collections::{HashMap, HashSet};

use super::call::Call;
use crate::mcp::message::RequestId;

#[derive(Default)]
pub struct InFlight {
    /// By the ID that the server knows.
    calls: HashMap<RequestId, Call>,
    sent: u64,
    /// The calls that a lost response may have been for.
    suspects: HashSet<RequestId>,
    lost_responses: usize,
}

impl InFlight {
    /// Returns the ID that the server will see.
    pub fn add(&mut self, call: Call) -> RequestId {
        let id = RequestId::of_call(self.sent);
        self.sent += 1;
        self.calls.insert(id.clone(), call);
        id
    }

    pub fn remove(&mut self, id: &RequestId) -> Option<Call> {
        self.suspects.remove(id);
        self.calls.remove(id)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.values()
    }

    /// Removes the calls that are chosen, whose responses are then no longer awaited.
    pub fn give_up(&mut self, is_chosen: impl Fn(&Call) -> bool) -> Vec<(RequestId, Call)> {
        let chosen: Vec<_> = self.calls.extract_if(|_, call| is_chosen(call)).collect();
        for (id, _) in &chosen {
            // A lost response may have been this one's.
            if self.suspects.remove(id) {
                self.lost_responses = self.lost_responses.saturating_sub(1);
            }
        }
        if self.lost_responses == 0 {
            self.suspects.clear();
        }
        chosen
    }

    /// Notes a response that did not show whose it is. No call fails for it until the others have been answered.
    pub fn lose_response(&mut self) {
        self.suspects.extend(self.calls.keys().cloned());
        self.lost_responses += 1;
    }

    /// The calls whose responses must be the lost ones.
    pub fn take_unanswerable(&mut self) -> Vec<Call> {
        if self.lost_responses == 0 || self.suspects.len() > self.lost_responses {
            return Vec::new();
        }
        self.lost_responses = 0;
        self.suspects
            .drain()
            .filter_map(|id| self.calls.remove(&id))
            .collect()
    }
}
