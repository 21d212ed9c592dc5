//! Signing in to a descriptor that is only reviewed, and the one test that uses a real keyring.

use std::fs;

use crate::machine::{Machine, token_body};
use crate::servers::Scripted;
use crate::sign_in::{store, with_value};

#[test]
fn a_reviewer_uses_a_stored_sign_in_or_a_variable_for_one_descriptor_and_one_run() {
    let machine = Machine::new().with_keyring();
    let (wiki, other) = (
        Scripted::new(&machine, "wiki", "http"),
        Scripted::new(&machine, "other", "http"),
    );
    machine.write_json("approved/wiki.json", &wiki.descriptor);
    machine.write_json("approved/other.json", &other.descriptor);
    let last_sent = |server: &Scripted| {
        server.entries("headers").pop().unwrap()["headers"]["authorization"].clone()
    };

    store(
        &machine,
        "approved/wiki.json --header Authorization",
        "stored-Xk29fjq1",
    );
    machine
        .run("inspect approved/wiki.json")
        .fails()
        .says("the header Authorization (from your keyring)");
    for line in [
        "inspect approved/wiki.json",
        "pin approved",
        "test --from approved",
    ] {
        machine.ok(&format!("{line} --consent"));
        assert_eq!(last_sent(&wiki), "Bearer stored-Xk29fjq1");
        fs::rename(machine.path("keyring"), machine.path("locked")).unwrap();
        with_value(
            &machine,
            &format!("{line} --consent --credential wiki:Authorization=VALUE"),
            &token_body(),
        )
        .passes();
        assert_eq!(last_sent(&wiki), format!("Bearer {}", token_body()));
        fs::rename(machine.path("locked"), machine.path("keyring")).unwrap();
    }
    assert!(
        other
            .entries("headers")
            .iter()
            .all(|entry| entry["headers"].get("authorization").is_none())
    );
    for (word, cause) in [
        ("wik:Authorization=VALUE", "no descriptor there"),
        (
            &format!("wiki:Authorization={}", token_body()),
            "is not set",
        ),
        (&token_body(), "never a value"),
    ] {
        with_value(
            &machine,
            &format!("pin approved --consent --credential {word}"),
            "Xk29fjq1",
        )
        .fails()
        .says(cause)
        .never_says(&token_body());
    }
}

/// A value of this length needs several items of the Credential Manager.
#[test]
#[cfg(windows)]
#[ignore = "it uses the system's keyring, so only tests/wine runs it, in a throwaway prefix"]
fn a_long_value_fits_the_keyring_of_windows() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "http");
    machine.approve(&server.descriptor);
    for value in [
        token_body().repeat(200),
        token_body().repeat(90),
        token_body(),
    ] {
        store(&machine, "s --header Authorization", &value);
        machine.ok("test");
        assert_eq!(
            server.entries("headers").pop().unwrap()["headers"]["authorization"],
            format!("Bearer {value}")
        );
    }
    let list = machine.read("root/sign-ins/s.json");
    machine.ok("forget-credential s");
    machine.write("root/sign-ins/s.json", list);
    machine.run("test").fails().says("no longer stored");
}
