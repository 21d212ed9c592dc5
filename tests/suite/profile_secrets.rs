//! A profile holds no credential, not even one that looks like a placeholder, a path or code.

use base64::Engine;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, remote, with};

const PASSWORD: &str = "Tangerine7Kettle";
const KEY: &str = "mQ4vXt9bLr2KdW7pZs5hNc8G";

fn args(words: &[&str]) -> Value {
    with(
        local("s"),
        json!({ "Args": ([&["-y", "good@1.2.3"], words].concat()) }),
    )
}

fn variable(name: &str, value: &str) -> Value {
    with(local("s"), json!({ "Environment": { name: value } }))
}

fn header(name: &str, value: &str) -> Value {
    with(
        remote("s", "https://a.test/mcp"),
        json!({ "Headers": { name: value } }),
    )
}

fn as_host_file(descriptor: &Value) -> Value {
    let server = match descriptor.get("Url") {
        Some(url) => {
            json!({ "type": "http", "url": url, "headers": descriptor.get("Headers").unwrap_or(&json!({})) })
        }
        None => {
            json!({ "command": "npx", "args": descriptor["Args"], "env": descriptor.get("Environment").unwrap_or(&json!({})) })
        }
    };
    json!({ "mcpServers": { "s": server } })
}

fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// Descriptors, each with the credential in it.
fn hidden_credentials() -> Vec<(Value, String)> {
    let mut cases = Vec::new();
    for password in [
        "Winter_Is_Here_2026",
        "Sample#2026!",
        "(Kx7!9qLm",
        "/Kx7!9qLm",
        "Kettle7-",
        "-Kx7!9qLm",
        "%Kx7q%",
    ] {
        cases.push((args(&["--password", password]), password.to_owned()));
        cases.push((
            args(&[&format!("--password={password}")]),
            password.to_owned(),
        ));
    }
    for name in [
        "VAULT_SECRET_ID",
        "COSMOS_PRIMARY_KEY",
        "MASTERKEY",
        "DB_CREDS",
        "SLACK_TOKEN_USER",
        "DB_PASS_PROD",
        "KEYRING_PASSWORD",
        "KEYCHAIN_TOKEN",
        "CLIENT_SECRET_GOOGLE",
        "DB_PASS_ANALYTICS",
        "PROMPT_LAYER_API_KEY",
        "DB_PSWD",
    ] {
        cases.extend(
            [PASSWORD, KEY, "tangerine"].map(|value| (variable(name, value), value.to_owned())),
        );
    }
    let redis_key = base64(
        &(0..32_u8)
            .map(|byte| byte.wrapping_mul(73) ^ 0x5a)
            .collect::<Vec<_>>(),
    );
    let config = base64(json!({ "apiKey": KEY }).to_string().as_bytes());
    cases.push((args(&["redis-cli", "-a", &redis_key]), redis_key));
    cases.push((
        remote("s", &format!("https://a.test/mcp?config={config}")),
        config[16..].to_owned(),
    ));
    for (descriptor, secret) in [
        (variable("API_KEY", "482913"), "482913"),
        (variable("BASIC_AUTH", "admin:sunflower"), "sunflower"),
        (variable("AUTH_HEADER", "Bearer sunflower"), "sunflower"),
    ] {
        cases.push((descriptor, secret.to_owned()));
    }
    let with_key = [
        args(&["-ApiKey", KEY]),
        args(&[
            "--config",
            &json!({ "env": [{ "name": "API_KEY", "value": KEY }] }).to_string(),
        ]),
        args(&[&format!(
            "--config={}",
            json!({ "headers": [["X-API-Key", KEY]] })
        )]),
        variable("API_KEY_PROJECT", KEY),
        variable("OTEL_EXPORTER_OTLP_HEADERS", &format!("x-team={KEY}")),
        remote("s", &format!("https://a.test/mcp?api%5Fkey={KEY}")),
        args(&["--headers", "X-API-Key", KEY]),
        args(&["--header", "Authorization:", "Bearer", KEY]),
        args(&["-e", "API_KEY", KEY]),
        args(&["--stdio", &format!("proxy -e API_KEY {KEY}")]),
        remote(
            "s",
            &format!("https://a.test/mcp?config=%7B%22apiKey%22%3A%22{KEY}%22%7D"),
        ),
        remote("s", &format!("https://a.test/{KEY}/mcp")),
        with(
            local("s"),
            json!({ "Description": format!("See https://a.test/mcp?api_key={KEY} for more.") }),
        ),
    ];
    let with_password = [
        args(&["-Password", PASSWORD]),
        args(&[&format!("--user=me:{PASSWORD}")]),
        args(&[&format!("-ume:{PASSWORD}")]),
        args(&[&format!("/password:{PASSWORD}")]),
        args(&[&format!("me:{PASSWORD}@account/db")]),
        args(&["--config", &format!("<password>{PASSWORD}</password>")]),
        variable("HTTPS_PROXY", &format!("me:{PASSWORD}@proxy:8080")),
        variable("DB_PASSWORD", &format!("{PASSWORD}.key")),
        variable("DB_PASSWORD", &format!("{{home}}{PASSWORD}")),
        variable("DB_PASSWORD_USER", PASSWORD),
        with(
            local("s"),
            json!({ "Description": format!("password: {PASSWORD}") }),
        ),
        args(&["-u", &format!("me:{PASSWORD}")]),
        args(&["-p", PASSWORD]),
        args(&[&format!("jdbc:oracle:thin:scott/{PASSWORD}@db")]),
        variable("DB", &format!("scott/{PASSWORD}@db:1521/app")),
        variable("DB", &format!("Server=db; Password= {PASSWORD}")),
        variable("SIGNER_KEY", PASSWORD),
        with(
            local("s"),
            json!({ "Tools": [format!("--password={PASSWORD}")] }),
        ),
    ];
    cases.extend(with_key.map(|descriptor| (descriptor, KEY.to_owned())));
    cases.extend(with_password.map(|descriptor| (descriptor, PASSWORD.to_owned())));
    cases
}

#[test]
fn a_hidden_credential_is_refused_and_no_command_prints_it() {
    let machine = Machine::new();
    for (descriptor, secret) in hidden_credentials() {
        // Shown only if the test fails.
        println!("{descriptor}");
        machine.write_json("d.json", &descriptor);
        machine.write_json(".mcp.json", &as_host_file(&descriptor));
        machine.write_json(
            "root/mcp-servers.json",
            &json!({ "SchemaVersion": 2, "Servers": [descriptor] }),
        );
        machine
            .run("import d.json --consent")
            .fails()
            .says("inline-secret")
            .never_says(&secret);
        machine
            .ok("show s --descriptor")
            .says("•••")
            .never_says(&secret);
        machine
            .ok("migrate --dry-run")
            .says("left-out")
            .never_says(&secret);
        machine
            .run("draft .mcp.json --tools a")
            .says("\"Transport\"")
            .never_says(&secret);
    }
}

#[test]
fn a_placeholder_is_refused_in_a_profile_and_passes_in_a_hosts_file() {
    let machine = Machine::new();
    for descriptor in [
        variable("API_KEY", "your-api-key-here"),
        variable("API_KEY", "%API_KEY%"),
        variable("DB_PASSWORD", "<password>"),
        variable("DB", "postgres://user:password@db/app"),
        header("Authorization", "Bearer <token>"),
    ] {
        machine.write_json("d.json", &descriptor);
        machine.write_json(".mcp.json", &as_host_file(&descriptor));
        assert_eq!(
            machine.findings("d.json"),
            ["inline-secret"],
            "{descriptor}"
        );
        assert_eq!(machine.findings(".mcp.json"), [""; 0], "{descriptor}");
    }
}

#[test]
fn paths_switches_settings_and_identifiers_are_accepted() {
    let machine = Machine::new();
    for (name, value) in [
        ("TOKEN_FILE", "token"),
        ("DB_PASSWORD", "/run/secrets/db"),
        ("API_KEY", "{home}/.config/notes/key"),
        ("PRIVATE_KEY", r"C:\Users\me\.ssh\id_ed25519"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/gcp/account"),
        ("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential"),
        ("GCP_SECRET", "projects/123/secrets/db/versions/1"),
        ("PASSWORD_KEYCHAIN_SERVICE", "team-db"),
        ("PASSWORD_HASH_ROUNDS", "12"),
        ("FIGMA_FILE_KEY", KEY),
        ("SPREADSHEET_ID", KEY),
        ("PRIMARY_KEY", "user_id"),
        ("USE_PASSWORD", "false"),
        ("MAX_TOKENS", "6000"),
        ("PASS_THROUGH", "headers"),
        ("API_TOKEN", ""),
        (
            "DB_PASSWORD",
            "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbC123",
        ),
        (
            "SSH_AUTH_SOCK",
            "/private/tmp/com.apple.launchd.k3JdP9xQ2m/Listeners",
        ),
        (
            "GOOGLE_APPLICATION_CREDENTIALS",
            r"C:\Users\O'Brien\R&D\sa.json",
        ),
        ("PWD", "/workspace"),
        ("MEMBER", "user:ada@example.com"),
        ("PLUGIN", "npm:Notes2Server@1.2.3"),
        (
            "DOCS",
            "https://a.test/getUserAccountDetailsByName/3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b",
        ),
    ] {
        machine.write_json("d.json", &variable(name, value));
        assert!(
            machine
                .findings("d.json")
                .iter()
                .all(|rule| rule == "relative-path?"),
            "{name}={value}"
        );
    }
}

#[test]
fn plain_values_quiet_only_a_guess_and_are_disclosed() {
    let machine = Machine::new();
    for (descriptor, name, is_guess) in [
        (args(&["--token", "USDC"]), "--token", true),
        (args(&["--token=USDC"]), "--token", true),
        (variable("BOARD_KEY", KEY), "BOARD_KEY", true),
        (header("X-Routing-Key", KEY), "X-Routing-Key", true),
        (
            remote("s", &format!("https://a.test/{KEY}/mcp")),
            "Url",
            true,
        ),
        (args(&["--token", &classic_token()]), "--token", false),
        (
            variable("DB", &format!("postgres://me:{PASSWORD}@db/app")),
            "DB",
            false,
        ),
        (header("Authorization", "tangerine"), "Authorization", false),
        (header("cookie", "theme=dark"), "cookie", false),
        (args(&["-HAuthorization: Bearer tangerine"]), "Args", false),
        (
            variable("DB", "postgres://db/app?user=a&password=tangerine"),
            "DB",
            false,
        ),
        (
            args(&["--header", "Authorization: Bearer tangerine"]),
            "--header",
            false,
        ),
    ] {
        machine.write_json("d.json", &descriptor);
        let output = machine
            .run("import d.json --dry-run")
            .fails()
            .says("inline-secret")
            .all();
        assert_eq!(
            output.contains(&format!("list `{name}` in `PlainValues`")),
            is_guess,
            "{output}"
        );
        machine.write_json(
            "d.json",
            &with(descriptor, json!({ "PlainValues": [name] })),
        );
        let run = machine.run("import d.json --dry-run");
        if is_guess {
            run.passes()
                .says(&format!("Unchecked: {name} (`PlainValues`"));
        } else {
            run.fails().says("inline-secret");
        }
    }
}

#[test]
fn a_changed_plain_value_shows_in_the_imports_diff() {
    let machine = Machine::new();
    let priced_in = |coin| {
        with(
            args(&["--token", coin]),
            json!({ "PlainValues": ["--token"] }),
        )
    };
    machine.approve(&priced_in("USDC"));
    assert_eq!(machine.mapped(), ["s"]);
    machine.write_json("s.json", &priced_in("DAI"));
    machine
        .ok("import s.json --consent")
        .says("-    \"USDC\"")
        .says("+    \"DAI\"");
}

#[test]
fn a_stored_profile_that_is_refused_stays_inert_until_it_is_repaired() {
    let machine = Machine::new();
    let stored = with(args(&["--token", "USDC"]), json!({ "Enabled": true }));
    machine.write_json(
        "root/mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": [stored] }),
    );
    machine.approve(&local("other"));
    assert_eq!(
        (machine.mapped(), machine.saved("s")),
        (vec!["other".to_owned()], stored)
    );
    machine
        .run("status")
        .fails()
        .says("mcpermit show s --descriptor");

    let exported = with(
        machine.ok("show s --descriptor").json(),
        json!({ "PlainValues": ["--token"] }),
    );
    machine.write_json("s.json", &exported);
    machine
        .run("import s.json --consent")
        .fails()
        .says("was masked");
    machine.write("s.json", exported.to_string().replace("•••", "USDC"));
    machine.ok("import s.json --consent");
    machine.ok("status");
}

#[test]
fn a_credential_in_a_permission_rule_of_claudes_settings_is_found() {
    let machine = Machine::new();
    let rules = [
        format!("Bash(export CLIENT_SECRET=\"{KEY}\")"),
        "Bash(gh auth login --with-token:*)".to_owned(),
    ];
    machine.write_json(
        ".claude/settings.json",
        &json!({ "permissions": { "allow": rules } }),
    );
    assert_eq!(machine.findings(""), ["inline-secret"]);
    machine.run("check").never_says(KEY);
}

/// How many of 2,000 random passwords get no `inline-secret` finding, in descriptors and in a host's file.
fn passwords_that_pass(
    alphabet: &[char],
    length: usize,
    place: fn(&str) -> Value,
) -> (usize, usize) {
    const COUNT: usize = 2_000;
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[length as u8; 32]);
    let (mut profiles, mut servers) = (Vec::new(), serde_json::Map::new());
    for number in 0..COUNT {
        let password: String = (0..length)
            .map(|_| alphabet[random.random_range(0..alphabet.len())])
            .collect();
        let descriptor = with(place(&password), json!({ "Id": format!("s{number}") }));
        servers.insert(
            format!("s{number}"),
            as_host_file(&descriptor)["mcpServers"]["s"].take(),
        );
        profiles.push(descriptor);
    }
    let machine = Machine::new();
    machine.write_json(
        "mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Servers": profiles }),
    );
    machine.write_json(".mcp.json", &json!({ "mcpServers": servers }));
    let passing = |file: &str| {
        let report = machine.run(&format!("check --format json {file}")).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let refused = findings
            .filter(|finding| finding["rule"] == "inline-secret")
            .map(|finding| finding["server"].to_string());
        COUNT - refused.collect::<std::collections::HashSet<_>>().len()
    };
    (passing("mcp-servers.json"), passing(".mcp.json"))
}

#[test]
fn no_random_password_imports_and_at_most_four_of_2000_pass_in_a_hosts_file() {
    let printable: Vec<char> = ('!'..='~').collect();
    let letters_digits_and = |symbols: &str| -> Vec<char> {
        printable
            .iter()
            .copied()
            .filter(|c| c.is_ascii_alphanumeric() || symbols.contains(*c))
            .collect()
    };
    let in_variable: fn(&str) -> Value = |password| variable("DB_PASSWORD", password);
    let after_flag: fn(&str) -> Value = |password| args(&["--password", password]);
    for (alphabet, length, place) in [
        (printable.clone(), 12, in_variable),
        (letters_digits_and("!@#$%^&*"), 12, in_variable),
        (letters_digits_and("+/"), 16, in_variable),
        (letters_digits_and("-_."), 10, after_flag),
    ] {
        let (in_profiles, in_host_file) = passwords_that_pass(&alphabet, length, place);
        assert!(
            in_profiles == 0 && in_host_file <= 4,
            "{in_profiles} and {in_host_file} of {alphabet:?} pass"
        );
    }
}
