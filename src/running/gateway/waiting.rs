//! The requests that wait for the server to list its tools.

use super::call::Call;
use super::host_request::HostRequest;

#[derive(Default)]
pub struct Requests {
    pub calls: Vec<Call>,
    pub lists: Vec<HostRequest>,
}

/// How far the server has got with its first listing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum First {
    #[default]
    NotAsked,
    UnderWay,
    Ended,
}

#[derive(Default)]
pub struct Waiting {
    /// Present while a listing is under way, with the requests that it is for.
    present: Option<Requests>,
    /// Those that came after it began. They get a listing of their own, so that none relies on an older look.
    pub next: Requests,
    /// Whether the tools may have changed since the last listing began.
    is_stale: bool,
    first: First,
}

impl Waiting {
    /// The caller asks for the first listing before any request has come.
    pub fn start_for_nobody(&mut self) {
        (self.present, self.first) = (Some(Requests::default()), First::UnderWay);
    }

    /// Whether the server has been started, or connected to.
    pub fn has_begun(&self) -> bool {
        self.first != First::NotAsked
    }

    pub fn has_had_listing(&self) -> bool {
        self.first == First::Ended
    }

    /// Whether the last listing can be relied on.
    pub fn is_current(&self) -> bool {
        self.has_had_listing() && self.present.is_none() && !self.is_stale
    }

    pub fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    /// Whether the caller must now ask for a listing.
    pub fn start_listing(&mut self) -> bool {
        if self.present.is_some() || (self.next.calls.is_empty() && self.next.lists.is_empty()) {
            return false;
        }
        self.present = Some(std::mem::take(&mut self.next));
        self.is_stale = false;
        if self.first == First::NotAsked {
            self.first = First::UnderWay;
        }
        true
    }

    /// The requests that the listing was for. The first is for all, since no call has been made before it.
    pub fn end_listing(&mut self) -> Requests {
        let mut requests = self.present.take().unwrap_or_default();
        if std::mem::replace(&mut self.first, First::Ended) != First::Ended {
            requests.calls.append(&mut self.next.calls);
            requests.lists.append(&mut self.next.lists);
        }
        requests
    }

    /// Removes the requests that are chosen.
    pub fn take(&mut self, is_chosen: impl Fn(&HostRequest) -> bool) -> Requests {
        let mut chosen = Requests::default();
        for requests in self.present.iter_mut().chain([&mut self.next]) {
            chosen.calls.extend(
                requests
                    .calls
                    .extract_if(.., |call| is_chosen(&call.request)),
            );
            chosen
                .lists
                .extend(requests.lists.extract_if(.., |request| is_chosen(request)));
        }
        chosen
    }
}
