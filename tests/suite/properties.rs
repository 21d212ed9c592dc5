//! What must hold for any settings and any sequence of commands.

use std::collections::BTreeMap;

use mcpermit::{
    Consent, Descriptors, Effect, Imported, MigrationOutcome, Others, ServerMap, Store,
};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, remote, seeded, with};

/// Descriptors that are often valid, and often collide.
fn descriptor() -> impl Strategy<Value = Value> {
    let id = select(vec!["a", "A", "a-b", "b", "c", "d", "e", "azure", "bad id"]);
    let extra = select(vec![
        json!({}),
        json!({ "Enabled": true }),
        json!({ "Enabled": true, "IsBuiltIn": true, "$schema": "s" }),
        json!({ "Tools": ["b-c", "c"], "Enabled": true }),
        json!({ "Tools": ["*"] }),
        json!({ "Id": null }),
        json!({ "Typo": 1.5 }),
        json!({ "Headers": { "X": classic_token() } }),
        json!({ "PinnedTools": [{ "name": "read", "x": null, "y": [{}, "", 0.1, 1e300, u64::MAX] }] }),
    ]);
    (id, any::<bool>(), extra, "[ -~é笔😀\\n\\t]{0,20}").prop_map(
        |(id, is_local, extra, description)| {
            let base = if is_local {
                local(id)
            } else {
                remote(id, "https://a.test/mcp")
            };
            with(with(base, json!({ "Description": description })), extra)
        },
    )
}

fn settings() -> impl Strategy<Value = Value> {
    let version = select(vec![json!(null), json!(1), json!(2)]);
    (version, any::<bool>(), prop::collection::vec(descriptor(), 0..6)).prop_map(
        |(version, enabled, servers)| json!({ "SchemaVersion": version, "Enabled": enabled, "Servers": servers }),
    )
}

fn mapped(store: &Store) -> Vec<String> {
    let map = ServerMap::new(store.select_available().unwrap()).unwrap();
    let mut ids: Vec<String> = map
        .servers()
        .iter()
        .map(|server| server.id().to_string())
        .collect();
    ids.sort();
    ids
}

#[derive(Clone, Debug)]
enum Step {
    Import(&'static str, u8, Others),
    Enable(&'static str),
    Disable(&'static str),
    Remove(&'static str),
    On,
    Off,
    Migrate,
}

fn step() -> impl Strategy<Value = Step> {
    let id = || select(vec!["a", "b"]);
    prop_oneof![
        3 => (id(), 0..2_u8, select(vec![Others::Keep, Others::Keep, Others::Prune])).prop_map(|(id, version, others)| Step::Import(id, version, others)),
        3 => id().prop_map(Step::Enable),
        1 => id().prop_map(Step::Disable),
        1 => id().prop_map(Step::Remove),
        3 => select(vec![Step::On, Step::On, Step::Off, Step::Migrate]),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn migrating_twice_equals_migrating_once(settings in settings()) {
        let machine = Machine::new();
        machine.write_json("root/mcp-servers.json", &settings);
        let store = Store::new(machine.path("root"));
        let before = mapped(&store);
        store.migrate(Effect::Apply).unwrap();
        let once = machine.root_files();
        prop_assert_eq!(store.migrate(Effect::Apply).unwrap().value.outcome, MigrationOutcome::Unchanged);
        prop_assert_eq!(machine.root_files(), once);
        prop_assert_eq!(mapped(&store), before);
    }

    #[test]
    fn whatever_import_accepts_loads_again_unchanged(settings in settings(), descriptor in descriptor()) {
        let machine = Machine::new();
        machine.write_json("root/mcp-servers.json", &settings);
        let store = Store::new(machine.path("root"));
        // The second is valid and collides with nothing, so every case imports at least once.
        for (descriptor, must_import) in [(descriptor, false), (local("z"), true)] {
            let read = Descriptors::read(&[machine.write_json("d.json", &descriptor)]);
            let accepted = read.and_then(|read| store.import(&read, Others::Keep, Some(Consent::given())).map(|_| read));
            prop_assert!(accepted.is_ok() || !must_import, "{accepted:?}");
            let Ok(descriptors) = accepted else { continue };
            let imported = descriptors.profiles().next().unwrap();
            prop_assert!(store.load().unwrap().profiles().any(|(profile, _)| profile == imported));
            let again = store.import(&descriptors, Others::Keep, Some(Consent::given())).unwrap();
            prop_assert_eq!((again.changed, &again.value[0].1), (false, &Imported::Unchanged));
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_sequence_of_commands_starts_a_profile_without_both_consents(steps in prop::collection::vec((step(), prop::bool::weighted(0.8)), 1..20)) {
        let machine = Machine::new();
        // The master switch, and each saved profile's version and whether that very version was consented to.
        let (mut master, mut saved) = (false, BTreeMap::<&str, (u8, bool)>::new());
        for (step, consents) in steps {
            let line = match step {
                Step::Import(id, version, others) => {
                    machine.write_json("d.json", &with(local(id), json!({ "Args": [format!("p@{version}.0.0")], "Enabled": true })));
                    if consents {
                        saved.retain(|other, (old, _)| if *other == id { *old == version } else { others == Others::Keep });
                        saved.entry(id).or_insert((version, false));
                    }
                    format!("import d.json {}", if others == Others::Prune { "--prune" } else { "" })
                }
                Step::Enable(id) => {
                    saved.entry(id).and_modify(|(_, enabled)| *enabled |= consents);
                    format!("enable {id}")
                }
                Step::Disable(id) => {
                    saved.entry(id).and_modify(|(_, enabled)| *enabled = false);
                    format!("disable {id}")
                }
                Step::Remove(id) => {
                    saved.remove(id);
                    format!("remove {id}")
                }
                Step::On | Step::Off => {
                    master = matches!(step, Step::On) && (master || consents);
                    format!("{step:?}").to_lowercase()
                }
                Step::Migrate => "migrate".to_owned(),
            };
            let takes_consent = matches!(step, Step::Import(..) | Step::Enable(_) | Step::On);
            machine.run(&format!("{line} {}", if takes_consent && consents { "--consent" } else { "" }));
            let store = Store::new(machine.path("root"));
            let expected: Vec<&str> = saved.iter().filter(|(_, (_, enabled))| master && *enabled).map(|(id, _)| *id).collect();
            prop_assert_eq!(mapped(&store), expected.clone());
            for id in ["a", "b"] {
                prop_assert_eq!(store.select(&[id.into()]).is_ok(), expected.contains(&id));
            }
        }
    }
}
