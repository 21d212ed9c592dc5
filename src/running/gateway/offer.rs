//! The tools that the host is offered. After the first listing, they only ever become fewer.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::approving::map::Server;
use crate::running::mcp::raw_json::raw;
use crate::running::mcp::tools::{Listing, Tool, ToolState};

pub struct Offer {
    pub ready: Listing,
    /// The allowlisted tools that are not offered, each with the cause.
    pub withheld: IndexMap<String, ToolState>,
}

impl Offer {
    /// What the server would offer if it were as it was pinned. A pin that could not be offered is left to the first listing to report.
    pub fn of_pins(server: &Server) -> Self {
        let allowed: HashSet<&String> = server.tools().iter().collect();
        let pins = server
            .pins()
            .iter()
            .filter(|pin| allowed.contains(&pin.name));
        let tools = pins.map(|pin| (pin.name.clone(), Tool::judge(raw(pin), &[], false)));
        let by_name = tools
            .filter(|(_, tool)| tool.state == ToolState::Ready)
            .collect();
        Self {
            ready: Listing { by_name },
            withheld: IndexMap::new(),
        }
    }

    /// What `listing` leaves of the `allowed` tools, and of an `earlier` offer.
    pub fn new(allowed: &[String], mut listing: Listing, earlier: Option<Self>) -> Self {
        let mut withheld = earlier.map(|offer| offer.withheld).unwrap_or_default();
        for name in allowed {
            if listing.state(name) != ToolState::Ready {
                withheld.entry(name.clone()).or_insert(listing.state(name));
            }
        }
        listing
            .by_name
            .retain(|name, _| !withheld.contains_key(name));
        Self {
            ready: listing,
            withheld,
        }
    }
}

/// Why a tool in this state is withheld.
pub fn cause(state: ToolState) -> &'static str {
    match state {
        ToolState::Changed => "its definition is not the pinned one",
        ToolState::Missing => "the server does not list it",
        ToolState::InvalidSchema => "its input schema is not valid",
        ToolState::Unusable | ToolState::Ready => {
            "the server lists it in a form that cannot be used"
        }
    }
}
