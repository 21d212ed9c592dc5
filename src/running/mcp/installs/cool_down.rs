//! Keeping `DependenciesAsOf` from loosening the user's own cool-down, which its variables replace.

use std::time::Duration;

use jiff::Timestamp;

use crate::approving::map::Server;
use crate::approving::profile::cache_folder;
use crate::reading::launch::{Launch, Manager, cache_name, freezing_variables};
use crate::reading::model::Connection;
use crate::running::managers::cool_down_of;
use crate::running::remote::RetryPolicy;

/// Only settings are read, and no registry is asked.
const POLICY: RetryPolicy = RetryPolicy {
    timeout: Duration::from_secs(1),
    retries: 0,
};

/// `server` with the user's cool-down for its date, if that is the earlier of the two.
pub async fn within_cool_down(server: &Server) -> Option<Server> {
    let (date, Connection::Stdio(process)) =
        (server.profile.dependencies_as_of()?, server.connection())
    else {
        return None;
    };
    let fetches = Launch::of_words(&process.words())?.fetches;
    let mut limit = date;
    for manager in [Manager::Npm, Manager::Uv] {
        if fetches.iter().any(|fetch| fetch.manager() == Some(manager)) {
            limit = limit.min(limit_of(manager, date).await);
        }
    }
    if limit == date {
        return None;
    }
    let mut process = process.clone();
    let whole_second = Timestamp::from_second(limit.as_second()).ok()?;
    process.env.extend(freezing_variables(whole_second, None));
    Some(server.starting(process))
}

/// The earlier of `date` and the end of the user's cool-down. Asking the manager would slow every start. A cool-down
/// only moves forward, so once it has passed `date`, a file records that.
async fn limit_of(manager: Manager, date: Timestamp) -> Timestamp {
    let name = format!("cooled-down-{}", manager.program());
    let mark = cache_folder().map(|caches| caches.join(cache_name(date)).join(name));
    if mark.as_ref().is_some_and(|mark| mark.exists()) {
        return date;
    }
    match cool_down_of(manager, POLICY).await {
        Ok(Some(limit)) if limit < date => return limit,
        // The cache exists once the profile has been started, and until then each emit or trial asks again.
        Ok(_) => drop(mark.map(std::fs::File::create)),
        // Without its manager, the launcher does not start either.
        Err(_) => {}
    }
    date
}
