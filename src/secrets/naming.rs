//! What the name of a variable, header or flag says about its value.

use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// `key` or `session`: a credential only if the value looks random.
    Ambiguous,
    /// `auth` or `credentials`: also if the value is `user:password`.
    Login,
    Token,
    /// Any literal counts, a short number too.
    Password,
}

/// An opening word that makes the name a switch or a quantity.
const SWITCHES: &str = "no use skip disable enable require allow is has with without max min show hide ignore ask prompt";

/// A closing word that makes the value a fact about the credential, and not the credential.
const ATTRIBUTES: &str = "path paths file files filename dir directory folder location url uri endpoint host server \
    port domain name names id ids arn ref type kind mode method scheme provider source store storage backend manager \
    helper command cmd prefix format encoding algorithm limit count size length budget ttl timeout expiry expires \
    expiration lifetime interval seconds minutes hours days ms enabled disabled required user username email scope \
    scopes audience issuer region version policy field param usage cache stdin address symbol mint contract decimals \
    threshold project level strategy tenant model vault";

const SECRET_KEYS: &str =
    "api access secret private license subscription master encryption signing account functions";
const PUBLIC_KEYS: &str = "public publishable pub project sort partition primary cache space ssh host site repo issue org organization";

pub fn is_credential_name(name: &str) -> bool {
    naming(name) > Some(Naming::Ambiguous)
}

pub fn naming(name: &str) -> Option<Naming> {
    if !(2..=128).contains(&name.len()) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let stems = [
        "key", "token", "secret", "pass", "pw", "auth", "pat", "cred", "cookie", "bearer", "sig",
        "jwt", "session", "code", "api", "ak", "sk", "mnemonic",
    ];
    if !stems.iter().any(|stem| lower.contains(stem)) {
        return None;
    }
    let words: Vec<String> = words(name).collect();
    let (first, last) = (words.first()?, words.last()?);
    if listed(ATTRIBUTES, last) {
        return None;
    }
    let of_word = |(index, word): (usize, &String)| {
        let is_last = index + 1 == words.len();
        match word_naming(
            index.checked_sub(1).map_or("", |previous| &words[previous]),
            word,
            is_last,
        )? {
            _ if listed(SWITCHES, first) || listed("env var variable vars", last) => {
                Some(Naming::Ambiguous)
            }
            // `TOKEN_OPTIMIZATION` is about tokens, and `TOKEN_PROD` is one.
            Naming::Login | Naming::Token
                if !is_last && !listed("value prod production dev staging header", last) =>
            {
                Some(Naming::Ambiguous)
            }
            Naming::Token if last == "header" => Some(Naming::Login),
            naming => Some(naming),
        }
    };
    words.iter().enumerate().filter_map(of_word).max()
}

fn word_naming(before: &str, word: &str, is_last: bool) -> Option<Naming> {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    Some(match word {
        "key" | "keys" if listed(SECRET_KEYS, before) => Naming::Token,
        "key" | "keys" if listed(PUBLIC_KEYS, before) => return None,
        "key" | "keys" | "sig" | "signature" | "tokens" | "secrets" => Naming::Ambiguous,
        "session" | "code" | "api" | "ak" | "sk" if is_last => Naming::Ambiguous,
        "hash" | "string" if listed("api session", before) => Naming::Ambiguous,
        "auth" | "authentication" | "credential" | "credentials" => Naming::Login,
        "authorization" | "pat" | "cookie" | "bearer" | "jwt" => Naming::Token,
        _ if ends_with(&["password", "passwd", "passphrase", "mnemonic"]) => Naming::Password,
        _ if is_last
            && (word == "pw" || ends_with(&["pwd", "pass"]))
            && !listed("bypass compass overpass", word) =>
        {
            Naming::Password
        }
        _ if ends_with(&[
            "token",
            "secret",
            "apikey",
            "accesskey",
            "secretkey",
            "privatekey",
        ]) =>
        {
            Naming::Token
        }
        _ => return None,
    })
}

/// The lower-case words of `snake_case`, `kebab-case` or `camelCase`, without digits.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .flat_map(|run| {
            run.as_bytes()
                .chunk_by(|left, right| !(left.is_ascii_lowercase() && right.is_ascii_uppercase()))
                .map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
        })
}
