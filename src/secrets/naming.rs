//! What the name of a variable, header or flag says about its value.

use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// `key` or `auth`: a credential only if the value looks random.
    Ambiguous,
    Token,
    /// Any literal counts, a short number too.
    Password,
}

/// An opening word that makes the name a switch or a quantity.
const SWITCHES: &str =
    "no use skip disable enable require allow is has with without max min show hide ignore ask prompt";

/// A closing word that makes the value a fact about the credential, and not the credential.
const ATTRIBUTES: &str = "path paths file files filename dir directory folder location url uri endpoint host server \
    port domain name names id ids arn ref env var variable vars type kind mode method scheme provider source store \
    storage backend manager helper command cmd header prefix format encoding algorithm limit count size length budget \
    ttl timeout expiry expires expiration lifetime interval seconds minutes hours days ms enabled disabled required \
    user username email scope scopes audience issuer region version policy field param usage cache stdin address \
    symbol mint contract decimals threshold project level strategy";

const PUBLIC_KEYS: &str =
    "public publishable pub project sort partition primary cache space ssh host site repo issue org organization";

pub fn is_credential_name(name: &str) -> bool {
    naming(name) > Some(Naming::Ambiguous)
}

pub fn naming(name: &str) -> Option<Naming> {
    if !(2..=128).contains(&name.len()) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let stems = [
        "key", "token", "secret", "pass", "pw", "auth", "pat", "cred", "cookie", "bearer", "sig", "jwt", "session",
        "code",
    ];
    if !stems.iter().any(|stem| lower.contains(stem)) {
        return None;
    }
    let words: Vec<String> = words(name).collect();
    let (first, last) = (words.first()?, words.last()?);
    if listed(SWITCHES, first) || listed(ATTRIBUTES, last) {
        return None;
    }
    let before = |index: usize| index.checked_sub(1).map_or("", |previous| &words[previous]);
    let of_word = |(index, word): (usize, &String)| match word.as_str() {
        "pwd" | "pass" | "pw" if index > 0 && word == last => Some(Naming::Password),
        "key" | "keys"
            if listed(
                "api access secret private license subscription master encryption signing account functions",
                before(index),
            ) =>
        {
            Some(Naming::Token)
        }
        "key" | "keys" if listed(PUBLIC_KEYS, before(index)) => None,
        "key" | "keys" | "auth" | "pass" | "pwd" | "sig" | "signature" | "session" | "code" | "tokens" | "secrets" => {
            Some(Naming::Ambiguous)
        }
        "authorization" | "pat" | "credential" | "credentials" | "cookie" | "bearer" | "jwt" => Some(Naming::Token),
        _ if ["password", "passwd", "passphrase"].iter().any(|end| word.ends_with(end)) => Some(Naming::Password),
        _ if ["token", "secret", "apikey", "accesskey", "secretkey", "privatekey"]
            .iter()
            .any(|end| word.ends_with(end)) =>
        {
            Some(Naming::Token)
        }
        _ => None,
    };
    words.iter().enumerate().filter_map(of_word).max()
}

/// The lower-case words of `snake_case`, `kebab-case` or `camelCase`, without digits.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|run| {
        run.as_bytes()
            .chunk_by(|left, right| !(left.is_ascii_lowercase() && right.is_ascii_uppercase()))
            .map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
    })
}
