//! Finding credentials inside one string.

use std::ops::Range;

use super::naming::{Naming, naming};
use super::{Secret, Verdict, shapes, values};
use crate::reference::references;
use crate::text::listed;

/// Credentials in a launch field. `name` is what the field's key, or the flag before it, suggests.
pub fn in_text(name: Option<Naming>, text: &str) -> Vec<Secret> {
    let mut found = in_prose(text);
    found.extend(name.and_then(|name| named(name, text, 0..text.len())));
    if text.bytes().any(|byte| matches!(byte, b'=' | b':' | b' ')) {
        assignments(text, &mut found);
    }
    for reference in references(text) {
        if let (Some(default), Some(name)) = (reference.default, naming(reference.name)) {
            let end = reference.range.end - 1;
            found.extend(named(name, text, end.saturating_sub(default.len())..end));
        }
    }
    found
}

/// Credentials in a description or a comment, where `token: …` is only a turn of phrase.
pub fn in_prose(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    if text.len() >= shapes::SHORTEST {
        shapes::find(text, &mut found);
    }
    if text.contains("://") {
        logins(text, &mut found);
    }
    if text.contains("@tcp(") {
        found.extend(go_mysql_login(text));
    }
    found.sort_by_key(|secret| secret.range.start);
    found
}

fn named(name: Naming, text: &str, range: Range<usize>) -> Option<Secret> {
    let verdict = values::judge(name, text.get(range.clone())?)?;
    Some(Secret {
        range,
        verdict,
        kind: if name == Naming::Password {
            "a password"
        } else {
            "a credential"
        },
    })
}

/// `scheme://user:password@host`, or a token in the place of the user.
fn logins(text: &str, found: &mut Vec<Secret>) {
    for (at, _) in text.match_indices("://") {
        let start = at + 3;
        let authority = text[start..]
            .split(|c: char| c.is_whitespace() || "/\"".contains(c))
            .next()
            .unwrap_or_default();
        // People leave a slash in a password unescaped. After the colon of a real host comes a port.
        let has_no_port = authority.split_once(':').is_some_and(|(_, port)| {
            port.parse::<u16>().is_err() && !port.contains(['$', '{', ']', '?', '*'])
        });
        let nearby = text[start..text.floor_char_boundary(start + 256)]
            .split([' ', '"'])
            .next()
            .unwrap_or_default();
        let Some((login, host)) = authority
            .rsplit_once('@')
            .or_else(|| nearby.split_once('@').filter(|_| has_no_port))
        else {
            continue;
        };
        let end = start + login.len();
        // The colon in `${env:USER}` parts nothing.
        let after_user = references(login)
            .next()
            .filter(|user| user.range.start == 0)
            .map_or(0, |user| user.range.end);
        match login[after_user..]
            .find(':')
            .map(|colon| login.split_at(after_user + colon))
        {
            // In `host:8080?to=me@example.com` the `@` belongs to the query.
            Some((_, rest))
                if rest[1..]
                    .split_once('?')
                    .is_some_and(|(port, _)| port.parse::<u16>().is_ok()) => {}
            Some((user, rest)) => {
                let verdict = values::judge_login(user, &rest[1..]);
                let start = if values::looks_random(user) {
                    start
                } else {
                    start + user.len() + 1
                };
                found.extend(verdict.map(|verdict| Secret {
                    range: start..end,
                    verdict,
                    kind: "a password",
                }));
            }
            // A Sentry DSN's key is public by design.
            None if values::looks_random(login)
                && !login.contains(['?', '$', '{'])
                && !host.contains("sentry") =>
            {
                found.push(Secret {
                    range: start..end,
                    verdict: Verdict::Secret,
                    kind: "a credential",
                });
            }
            None => {}
        }
    }
}

/// `user:password@tcp(host)/database`.
fn go_mysql_login(text: &str) -> Option<Secret> {
    let (user, password) = text[..text.find("@tcp(")?]
        .split_once(':')
        .filter(|(_, rest)| !rest.starts_with("//"))?;
    let start = user.len() + 1;
    Some(Secret {
        range: start..start + password.len(),
        verdict: values::judge_login(user, password)?,
        kind: "a password",
    })
}

/// `NAME=value`, `Name: value`, `"name": "value"`, `--name value` and `Bearer value`.
fn assignments(text: &str, found: &mut Vec<Secret>) {
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut from = 0;
    while let Some(start) = text[from..].find(is_name).map(|at| from + at) {
        let end = text[start..]
            .find(|c| !is_name(c))
            .map_or(text.len(), |at| start + at);
        from = end;
        let word = &text[start..end];
        let rest = text[end..].trim_start_matches(['\\', '"', '\'']);
        let is_quoted = rest.len() < text.len() - end;
        let (name, value) = match rest.as_bytes() {
            [b'=', b'=', ..] | [b':', b'-' | b'/', ..] => continue,
            [b'=', ..] => (naming(word), &rest[1..]),
            [b' ', b'=', b' ', ..] => (naming(word), &rest[3..]),
            [b':', next, ..] if is_quoted || *next == b' ' || start == 0 => {
                (naming(word), rest[1..].trim_start())
            }
            // Without a space it may be a header, or only an image and its tag.
            [b':', ..] if !text[..start].ends_with('/') => {
                (naming(word).min(Some(Naming::Ambiguous)), &rest[1..])
            }
            [b' ', next, ..] if word.starts_with('-') && *next != b'-' => {
                (naming(word), &rest[1..])
            }
            [b' ', ..] if listed("Bearer bearer Basic Token", word) => {
                (Some(Naming::Ambiguous), &rest[1..])
            }
            _ => continue,
        };
        let Some(name) = name else { continue };
        let range = value_at(
            text,
            text.len() - value.len(),
            start == 0 && !rest.starts_with(' '),
        );
        // A whole word's value may hold more pairs, as a connection string does.
        // The quote after `grep '^NAME='` closes a string, and opens no value.
        if text[range.clone()].starts_with(' ') {
            continue;
        }
        from = if name < Naming::Token {
            value_at(text, range.start, false).end
        } else {
            range.end
        };
        found.extend(named(name, text, range));
    }
}

/// The extent of the value at `start`. After a word's opening `NAME=`, it is the rest of the word.
fn value_at(text: &str, start: usize, fills_word: bool) -> Range<usize> {
    let rest = &text[start..];
    let unquoted = rest.trim_start_matches('\\');
    if let Some(quote) = unquoted.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        let start = text.len() - unquoted.len() + 1;
        let inner = text[start..].split(quote).next().unwrap_or_default();
        return start..start + inner.trim_end_matches('\\').len();
    }
    if fills_word && !rest.contains([' ', ';', '&']) {
        return start..text.len();
    }
    let scheme = ["Bearer ", "bearer ", "Basic ", "Token ", "token "]
        .iter()
        .find(|scheme| rest.starts_with(**scheme));
    let mut length = scheme.map_or(0, |scheme| scheme.len());
    // A placeholder or a reference may hold spaces.
    for (open, close) in [("<", '>'), ("${", '}'), ("$(", ')'), ("[", ']')] {
        if rest[length..].starts_with(open) {
            length = rest.find(close).unwrap_or(rest.len()).max(length);
        }
    }
    let end = rest[length..].find(|c: char| c.is_whitespace() || "&;\"'".contains(c));
    start..start + end.map_or(rest.len(), |end| length + end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(name: &str, text: &str) -> Option<Verdict> {
        let text = text.replace("RANDOM", &"q7Zk2Lp9".repeat(5));
        in_text(naming(name), &text)
            .iter()
            .map(|secret| secret.verdict)
            .max()
    }

    #[test]
    fn credentials_are_found() {
        for (name, text) in [
            ("", "ghp_RANDOM"),
            ("", "ghs_12345_eyRANDOM.RANDOM.a-b_c"),
            ("", "x%20github_pat_RANDOM_RANDOM"),
            ("", "eyJRANDOM.eyJRANDOM.RANDOM"),
            ("API_KEY", "tangerine"),
            ("clientSecret", "/RANDOM+a="),
            ("DB_PASS", "pa$$w0rd"),
            ("PGPASSWORD", "8675309"),
            ("OPENAI_KEY", "RANDOM"),
            ("Authorization", "Basic dTpw"),
            ("X-Custom", "Bearer RANDOM"),
            ("TOKEN", "${TOKEN:-tangerine}"),
            ("TOKEN", "${PREFIX}RANDOM"),
            ("", "${DB_PASSWORD:-tangerine}"),
            ("", "--api-key=tangerine"),
            ("", "serve --token tangerine --quiet"),
            ("", "Authorization:Bearer tangerine"),
            ("", "Server=db;User Id=sa;Password=tangerine;"),
            ("", "postgres://app:t@ngerine@db/app"),
            ("", "redis://:tangerine@cache"),
            ("", "https://RANDOM@git.example.com/a.git"),
            ("", "https://a.test/mcp?x=1&apiKey=tangerine"),
            ("", "https://a.test/mcp?code=RANDOM"),
            ("", "Server=a;Uid=b;Pwd=Xk29fjq1"),
            ("", "--header=X-API-Key:RANDOM"),
            ("", "postgresql://u:Ab3/xY9z@db/x"),
            ("", "root:Xk29fjq1@tcp(db:3306)/x"),
            ("DBPASS", "tangerine"),
            ("DB_PASSWORD", "KQ7!$WINTER24X"),
            ("API_KEY", "${RANDOM}"),
            ("API_KEY", "<RANDOM>"),
            ("API_KEY", "super-secret-tangerine"),
            ("API_KEY_PROD", "tangerine"),
            ("AUTH_HEADER", "Basic RANDOM"),
            ("PROMPT_LAYER_API_KEY", "RANDOM"),
            ("TELEGRAM_API_HASH", "RANDOM"),
            ("NEO4J_AUTH", "neo4j/Xk29fjq1"),
            ("bearer_token_env_var", "RANDOM"),
            ("", r#"{"client_secret":"tangerine"}"#),
            ("", r#"{\"Authorization\": \"Bearer tangerine\"}"#),
        ] {
            assert_eq!(verdict(name, text), Some(Verdict::Secret), "{name} {text}");
        }
    }

    #[test]
    fn lookalikes_are_not_reported() {
        let filler = format!("ghp_{}", "x".repeat(36));
        for (name, text) in [
            ("TOKEN", filler.as_str()),
            ("API_KEY", "<paste your key>"),
            ("API_KEY", "your-api-key-here"),
            ("API_KEY", "YOUR_KEY"),
            ("API_KEY", "sk-..."),
            ("API_KEY", "MY_SERVICE_API_KEY"),
            ("API_KEY", "${input:key}"),
            ("API_KEY", "%API_KEY%"),
            ("Authorization", "Bearer ${{ secrets.COPILOT_MCP_A }}"),
            ("TOKEN", "${TOKEN:-}"),
            ("TOKEN", "op://vault/item/field"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/gcp/account"),
            ("AUTH_TOKEN_PATH", "bridge-token"),
            ("MAX_TOKENS", "6000"),
            ("SONAR_PROJECT_KEY", "RANDOM"),
            ("AUTH", "azcli"),
            ("API_KEY", "brave_api_key"),
            ("API_KEY", "test-key-123"),
            ("API_KEY", "YourApiKeyGoesHere"),
            ("API_KEY", "REPLACE_WITH_21ST_DEV_V2_KEY"),
            ("API_KEY", "Get from dashboard"),
            ("API_KEY", "tu-token-aqui"),
            ("API_KEY", "sk-or-v1-"),
            ("API_KEY", "env.API_KEY"),
            ("API_KEY", "$apiKey"),
            ("API_KEY", "#{ApiKey}#"),
            ("API_KEY", "infisical://project/key"),
            ("PRIVATE_KEY", ".ssh/id_rsa"),
            ("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential"),
            ("CLAUDE_CODE_MODEL", "claude-3-5-sonnet-20241022"),
            ("TOKEN_OPTIMIZATION", "aggressive"),
            ("JWT_ALG", "HS256"),
            ("", "postgresql://your_user:password@your_host/db"),
            ("", "https://a.test:${PORT}/@scope/name"),
            (
                "",
                "export $(grep '^API_KEY=' .env | xargs) && exec server 'a'",
            ),
            ("", "TOKEN=`gh auth token` server; TOKEN=$1"),
            ("", "const token = process.env.T"),
            ("--no-token", "serve"),
            ("", "postgres://user:password@host/db"),
            ("", "postgres://${env:USER}:${env:PASSWORD}@db/app"),
            ("", "https://a.test:8443?to=me@a.test"),
            ("", "git+ssh://git@github.com/a/b"),
            ("", "Authorization: Bearer ${AUTH_TOKEN}"),
            ("", "--token=<your token>"),
            ("", "mcp-token==1.2.3"),
            ("", "vault-secret:latest"),
            ("", "0123456789abcdef0123456789abcdef01234567"),
        ] {
            assert!(
                verdict(name, text) <= Some(Verdict::Placeholder),
                "{name} {text}"
            );
        }
    }

    #[test]
    fn stock_passwords_are_told_apart() {
        assert_eq!(
            verdict("", "postgresql://postgres:postgres@localhost/dev"),
            Some(Verdict::Stock)
        );
        assert_eq!(verdict("MYSQL_PASSWORD", "root"), Some(Verdict::Stock));
    }
}
