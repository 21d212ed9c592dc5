//! A profile whose tools are all pinned is offered from its pins, and its server starts at the first call.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, error};
use crate::machine::{Machine, with};
use crate::servers::{Scripted, eventually};

/// A server of these `behaviours`, which `pin` has listed once. `change` is applied to the pinned descriptor.
fn pinned(behaviours: &str, change: impl FnOnce(Value) -> Value) -> (Scripted, Machine) {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", behaviours);
    machine.write_json("s.json", &server.descriptor);
    machine.ok("pin s.json --consent");
    machine.approve(&change(
        serde_json::from_str(&machine.read("s.json")).unwrap(),
    ));
    (server, machine)
}

fn listings(server: &Scripted) -> usize {
    server.received("tools/list").len()
}

#[test]
fn the_list_comes_from_the_pins_and_is_the_one_that_the_server_gives() {
    for (behaviours, era) in [
        ("", Era::Handshake),
        ("", Era::Modern),
        ("http", Era::Modern),
    ] {
        let (server, machine) = pinned(behaviours, |descriptor| descriptor);
        let before = listings(&server);
        let mut unused = Host::connect(&machine, "s", era);
        let of_pins = unused.ask("tools/list", json!({}));
        error(&unused.call("not-allowed", json!({})));
        unused.leave().passes();
        assert_eq!(listings(&server), before);

        let mut host = Host::connect(&machine, "s", era);
        for id in 0..3 {
            host.send(
                json!(id),
                "tools/call",
                json!({ "name": "read", "arguments": {} }),
            );
        }
        assert!((0..3).all(|_| host.next()["result"].is_object()));
        assert!(listings(&server) > before);
        assert_eq!(host.ask("tools/list", json!({})), of_pins);
        host.leave().passes();
    }
}

#[test]
fn a_changed_tool_is_refused_at_its_first_call() {
    let (server, machine) = pinned("", |mut descriptor| {
        descriptor["PinnedTools"][0]["description"] = json!("What was approved.");
        descriptor
    });
    let mut host = Host::connect(&machine, "s", Era::Handshake);
    let changed = host.tools().remove(0);
    assert!(error(&host.call(&changed, json!({}))).contains("not the pinned one"));
    assert!(!host.tools().contains(&changed) && server.received("tools/call").is_empty());
    host.leave();
    machine.ok("log").says("withheld");
}

#[test]
fn a_server_starts_at_once_if_it_says_so_or_a_tool_has_no_pin() {
    let changes: [fn(Value) -> Value; 2] = [
        |descriptor| with(descriptor, json!({ "StartAtOnce": true })),
        |mut descriptor| {
            descriptor["Tools"]
                .as_array_mut()
                .unwrap()
                .push(json!("unpinned"));
            descriptor
        },
    ];
    for change in changes {
        let (server, machine) = pinned("", change);
        let before = listings(&server);
        let host = Host::connect(&machine, "s", Era::Handshake);
        eventually(|| listings(&server) > before);
        host.leave().passes();
    }
}

#[test]
fn a_profile_that_is_off_is_not_started_and_can_be_turned_on_again() {
    let (server, machine) = pinned("", |descriptor| descriptor);
    let before = listings(&server);
    let mut host = Host::connect(&machine, "s", Era::Handshake);
    machine.ok("off");
    error(&host.call("read", json!({})));
    assert_eq!(listings(&server), before);

    machine.ok("on --consent");
    assert!(host.call("read", json!({}))["result"].is_object());
    host.leave().passes();
}

#[test]
fn a_server_that_cannot_start_fails_its_first_call_with_the_cause() {
    let (_, machine) = pinned("", |descriptor| {
        with(descriptor, json!({ "Command": "no-such-program" }))
    });
    let mut host = Host::connect(&machine, "s", Era::Handshake);
    assert!(!host.tools().is_empty());
    assert!(error(&host.call("read", json!({}))).contains("the command was not found"));
    host.leave().fails();
}

#[test]
fn a_server_that_cannot_take_discovery_is_asked_only_once() {
    for behaviours in [
        "silent-on-discover",
        "die-on-discover",
        "die-after-discover",
    ] {
        let machine = Machine::new();
        let server = Scripted::new(&machine, "s", behaviours);
        machine.approve(&server.descriptor);
        for _ in 0..2 {
            let mut host = Host::connect(&machine, "s", Era::Handshake);
            assert!(host.call("read", json!({}))["result"].is_object());
            host.leave().passes();
            assert_eq!(server.received("server/discover").len(), 1, "{behaviours}");
        }
        machine.ok("test");
        assert_eq!(server.received("server/discover").len(), 2, "{behaviours}");
    }
}

#[test]
fn such_a_server_may_be_replaced_by_one_that_knows_no_handshake() {
    let machine = Machine::new();
    let behaviours = format!("more={}", machine.path("more").display());
    let server = Scripted::new(&machine, "s", &behaviours);
    machine.approve(&server.descriptor);
    for (more, handshakes) in [
        ("die-on-discover", 1),
        ("no-initialize", 2),
        ("no-initialize", 2),
    ] {
        machine.write("more", more);
        let mut host = Host::connect(&machine, "s", Era::Handshake);
        assert!(host.call("read", json!({}))["result"].is_object());
        host.leave().passes();
        assert_eq!(server.received("initialize").len(), handshakes);
    }
}

#[test]
fn a_start_that_fails_forgets_what_was_remembered() {
    let machine = Machine::new();
    let behaviours = format!("more={}", machine.path("more").display());
    machine.approve(&Scripted::new(&machine, "s", &behaviours).descriptor);
    for (more, works) in [
        ("die-on-discover", true),
        ("die-on-initialize", false),
        ("die-on-initialize", true),
    ] {
        machine.write("more", more);
        let mut host = Host::connect(&machine, "s", Era::Handshake);
        assert_eq!(
            host.ask("tools/list", json!({}))["result"].is_object(),
            works
        );
        host.leave();
    }
}
