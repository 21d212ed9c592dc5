use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "host-format",
    summary: "The host would refuse or ignore this.",
    why: "Hosts differ in the key that holds servers, the names of transports, the types and units of values, and \
        whether JSON may have comments. Most skip a wrong entry without a word. A BOM, and whatever rests on a fact \
        that the host's makers have not confirmed, is a warning.",
    example: example!("host-format", ".mcp.json"),
    check: Check::Reader,
};
