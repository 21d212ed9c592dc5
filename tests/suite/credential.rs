//! The GitHub token, with a vault in memory. The peer tests use the real keyring.
//! Only on Linux can a machine hide the user's own keyring from the command line.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use mcpermit::test_seams::{catalogue_with_loopback, with_catalogue};
use mcpermit::{
    Consent, KeyringUnavailable, ProbeOptions, ProbeReport, Reason, Runtime, SecretString,
    ServerMap, Store, Token, Vault,
};
use serde_json::json;

use crate::machine::{Machine, Run, classic_token, fine_grained_token, local, token_body};
use crate::servers::Scripted;

const ID: &str = "github-review-context";

#[derive(Default)]
struct Memory(Mutex<HashMap<String, SecretString>>);

impl Vault for Memory {
    fn get(&self, name: &str) -> Result<Option<SecretString>, KeyringUnavailable> {
        Ok(self.0.lock().unwrap().get(name).cloned())
    }

    fn set(&self, name: &str, secret: SecretString) -> Result<(), KeyringUnavailable> {
        self.0.lock().unwrap().insert(name.to_owned(), secret);
        Ok(())
    }

    fn delete(&self, name: &str) -> Result<(), KeyringUnavailable> {
        self.0.lock().unwrap().remove(name);
        Ok(())
    }
}

fn store_token(store: &Store) {
    store
        .store_credential(ID, || Token::new(&fine_grained_token().into()))
        .unwrap();
}

fn enable(store: &Store) {
    store
        .enable(&store.review(&[ID.into()]).unwrap(), Consent::given())
        .unwrap();
    store.turn_on(Consent::given()).unwrap();
}

fn map(store: &Store) -> ServerMap {
    ServerMap::new(store.select_available().unwrap()).unwrap()
}

fn ready_store(machine: &Machine, url: &str) -> Store {
    let store = with_catalogue(
        Store::new(machine.path("root")),
        catalogue_with_loopback(ID, url),
    )
    .with_vault(Arc::new(Memory::default()));
    store_token(&store);
    enable(&store);
    store
}

async fn probe(store: &Store) -> ProbeReport {
    Runtime::default()
        .probe(
            &map(store),
            &ProbeOptions::default(),
            std::future::pending(),
            |_| {},
        )
        .await
        .unwrap()
}

#[tokio::test]
async fn the_token_goes_to_its_endpoint_and_nowhere_else() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "github", "http status=401");
    let store = ready_store(&machine, server.url());
    let report = probe(&store).await;
    assert_eq!(report.servers[0].reason, Some(Reason::NeedsAuth));
    let bearer = json!(format!("Bearer {}", fine_grained_token()));
    assert_eq!(
        server.entries("headers")[0]["headers"]["authorization"],
        bearer
    );
    assert_eq!(
        map(&store).session_config("x").unwrap()["mcpServers"][ID]["headers"]["Authorization"],
        bearer
    );
    let files = machine
        .root_files()
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap())
        .collect::<String>();
    assert!(!format!("{report:?}{:?}{files}", map(&store)).contains(&token_body()));
}

#[tokio::test]
async fn the_token_never_follows_a_redirect() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "github", "http redirect=307,/moved");
    assert_eq!(
        probe(&ready_store(&machine, server.url())).await.servers[0].reason,
        Some(Reason::Protocol)
    );
    assert_eq!(
        server
            .entries("target")
            .iter()
            .map(|request| &request["target"])
            .collect::<Vec<_>>(),
        ["/mcp"]
    );
}

#[test]
fn replacing_or_forgetting_turns_the_profile_off_and_roots_share_nothing() {
    let (machine, vault) = (Machine::new(), Arc::new(Memory::default()));
    let [store, other] =
        ["root", "other"].map(|root| Store::new(machine.path(root)).with_vault(vault.clone()));
    store_token(&store);
    assert!(other.review(&[ID.into()]).is_err());
    for change in [store_token, |store: &Store| {
        drop(store.forget_credential(ID).unwrap())
    }] {
        enable(&store);
        assert_eq!(map(&store).servers().len(), 1);
        change(&store);
        assert_eq!(machine.saved(ID)["Enabled"], false);
    }
    assert!(vault.0.lock().unwrap().is_empty() && store.review(&[ID.into()]).is_err());
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_keyring_only_that_profile_is_off_and_its_switch_stays() {
    let machine = Machine::new();
    let store = Store::new(machine.path("root")).with_vault(Arc::new(Memory::default()));
    store_token(&store);
    enable(&store);
    machine.approve(&local("a"));
    assert_eq!(machine.mapped(), ["a"]);
    machine.run("status").fails().says("keyring");
    assert_eq!(machine.saved(ID)["Enabled"], true);
    machine.ok(&format!("disable {ID}"));
    machine.ok("status");
}

#[test]
#[cfg(target_os = "linux")]
fn a_token_is_taken_only_from_a_prompt_or_a_named_variable_and_never_echoed() {
    let machine = Machine::new();
    let token = fine_grained_token();
    let with_variable = |name: &str, value: &str| {
        Run::from(
            machine
                .command(&format!("credential {ID} --env {name}"))
                .env(name, value)
                .output()
                .unwrap(),
        )
    };
    let runs = [
        with_variable("PAT", &token).says("keyring"),
        with_variable("PAT", &classic_token()).says("fine-grained"),
        with_variable("GH_TOKEN", &token).says("host's own"),
        machine
            .run_with_input(&format!("credential {ID}"), &token)
            .says("pipe"),
        machine
            .run(&format!("credential {ID} {}", token_body()))
            .says("never an argument"),
        machine.run(&format!("credential {ID} --token={token}")),
        machine.run(&format!("credential {ID} --env {}", token_body())),
        machine.run(&format!("forget-credential {}", token_body())),
        machine.run(&format!("enable {token} --consent")),
        machine.run(&format!("list {token}")),
        machine.run(&format!("check {token}")),
    ];
    for run in runs {
        // Some of these are usage errors, and some are refusals.
        assert_eq!(run.never_echoes(&token_body()).code, Some(1));
    }
    assert!(machine.root_files().is_empty());
}
