use crate::document::{Span, Text};
use crate::entry::{Entry, Pair, Transport};
use crate::finding::{Check, Finding, Rule};
use crate::launch::{is_absolute, split_command_line};
use crate::names::{is_header_name, is_host_token_variable, is_plainly_spelt};
use crate::reference::has_reference;
use crate::secrets::{MASK, quote, veil};
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "invalid-transport",
    summary: "The fields do not describe one way to reach the server.",
    why: "A server is either a command or an address. A command is one program, because no shell splits it; in a \
        profile it is a bare name or an absolute path. Addresses, header names and variable names must be well \
        formed, and a profile cannot use the deprecated `sse` transport.",
    example: example!("invalid-transport", "descriptor.json"),
    check: Check::All(check),
};

/// Headers that route or frame a request, which the transport sets itself.
const TRANSPORT_HEADERS: &str = "host content-length transfer-encoding connection mcp-session-id mcp-protocol-version mcp-method mcp-name";

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    if entry.is_profile() {
        warn_of_blanked_variables(entry, findings);
    }
    let mut fail =
        |span: Span, message: String, help: &str| findings.push(RULE.error(span, message, help));
    if entry.is_profile() {
        profile_fields(entry, &mut fail);
    } else {
        host_fields(entry, &mut fail);
    }
    if let Some(command) = &entry.command {
        command_field(entry, command, &mut fail);
    }
    if let Some(url) = &entry.url
        && let Some(problem) = url_problem(entry, url)
    {
        fail(
            url.span,
            format!("the address is malformed: {problem}"),
            "write a whole address, such as https://mcp.example.com/mcp",
        );
    }
    for name in entry.headers.iter().map(|header| &header.name) {
        if !is_header_name(name) {
            fail(
                name.span,
                format!("{} is not a header name", quote(name)),
                "write the name alone, without spaces or a colon",
            );
        } else if entry.is_profile() && listed(TRANSPORT_HEADERS, &name.to_ascii_lowercase()) {
            fail(
                name.span,
                format!("the transport sets {} itself", quote(name)),
                "remove this header",
            );
        }
    }
    for name in entry.env.iter().map(|variable| &variable.name) {
        let is_unportable =
            name.starts_with(|c: char| c.is_ascii_digit()) || name.contains(['$', '{']);
        if name.is_empty()
            || name.contains(|c: char| c == '=' || c.is_whitespace())
            || (entry.is_profile() && is_unportable)
        {
            fail(
                name.span,
                format!("{} is not a variable name", quote(name)),
                "use letters, digits and _, starting with a letter",
            );
        }
    }
}

fn warn_of_blanked_variables(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for Pair { name, .. } in entry
        .env
        .iter()
        .filter(|pair| is_host_token_variable(&pair.name) && !pair.value.is_empty())
    {
        findings.push(RULE.warning(
            name.span,
            format!("{} never reaches a profile's server", quote(name)),
            "remove it",
        ));
    }
}

fn profile_fields(entry: &Entry<'_>, fail: &mut impl FnMut(Span, String, &str)) {
    for value in entry.launch_values().filter(|value| value.contains(MASK)) {
        fail(
            value.span,
            "this value was masked when the descriptor was printed".into(),
            "remove it, or write it again if it is no credential",
        );
    }
    let Some(declared) = entry
        .node
        .get("Transport")
        .filter(|node| node.as_str().is_some())
    else {
        return;
    };
    let (name, required, foreign) = match entry.transport {
        Transport::Stdio => ("stdio", "Command", "Url Headers"),
        Transport::Http => ("http", "Url", "Command Args Environment WorkingDirectory"),
        Transport::Sse => {
            return fail(
                declared.span,
                "a profile cannot use the deprecated `sse` transport".into(),
                "write \"http\", with the server's Streamable HTTP address",
            );
        }
        _ => {
            return fail(
                declared.span,
                "this is not a transport".into(),
                "write \"stdio\" or \"http\"",
            );
        }
    };
    if entry.node.get(required).is_none() {
        fail(
            declared.span,
            format!("the {name} transport needs `{required}`"),
            &format!("add `{required}`"),
        );
    }
    for member in entry
        .node
        .members()
        .iter()
        .filter(|member| listed(foreign, &member.key))
    {
        fail(
            member.key.span,
            format!(
                "`{}` does not belong to the {name} transport",
                member.key.value
            ),
            "remove it, or change `Transport`",
        );
    }
    if let Some(folder) = entry
        .cwd
        .as_ref()
        .filter(|folder| folder.value != "." && !is_absolute(folder) && !has_reference(folder))
    {
        fail(
            folder.span,
            "`WorkingDirectory` is relative".into(),
            "write an absolute path, one below {home}, or \".\" for the host's own folder",
        );
    }
}

fn host_fields(entry: &Entry<'_>, fail: &mut impl FnMut(Span, String, &str)) {
    match (entry.transport, &entry.command, &entry.url) {
        (Transport::External, ..) => {}
        (_, Some(_), Some(url)) => fail(
            url.span,
            "the server has both a command and an address".into(),
            "keep the one that is meant",
        ),
        (_, None, None) => fail(
            entry.name.span,
            "the server has neither a command nor an address".into(),
            "add one, or remove the entry",
        ),
        (Transport::Stdio, None, Some(url)) => fail(
            url.span,
            "a local server has an address and no command".into(),
            "change its type to the remote one",
        ),
        (Transport::Http | Transport::Sse | Transport::Ws, Some(command), None) => {
            fail(
                command.span,
                "a remote server has a command and no address".into(),
                "change its type to the local one",
            );
        }
        _ => {}
    }
}

fn command_field(entry: &Entry<'_>, command: &Text, fail: &mut impl FnMut(Span, String, &str)) {
    if split_command_line(command).is_some() {
        let shown = veil(command);
        let help = match split_command_line(&shown).as_deref() {
            Some([program, args @ ..]) => {
                format!(
                    "make the command \"{program}\", and start the arguments with {}",
                    serde_json::json!(args)
                )
            }
            _ => "keep only the program here, and move the rest to the arguments".to_owned(),
        };
        fail(
            command.span,
            "the command holds a whole command line, and no shell splits it".into(),
            &help,
        );
    } else if command.trim().len() != command.len() {
        fail(
            command.span,
            "the command starts or ends with a space".into(),
            "remove the space",
        );
    } else if entry.is_profile()
        && command.contains(['/', '\\'])
        && !is_absolute(command)
        && !has_reference(command)
    {
        fail(
            command.span,
            "the command is a relative path".into(),
            "write a bare name, an absolute path, or one below {home}",
        );
    }
}

fn url_problem(entry: &Entry<'_>, url: &str) -> Option<String> {
    // A host fills in references, and a registry's client fills in `{name}`.
    if has_reference(url) || (!entry.is_profile() && url.contains('{')) {
        return None;
    }
    let schemes = if entry.is_profile() {
        "http https"
    } else {
        "http https ws wss unix pipe"
    };
    match url::Url::parse(url) {
        Err(error) => Some(error.to_string()),
        Ok(parsed) if !listed(schemes, parsed.scheme()) => {
            Some("it does not start with https:// or http://".to_owned())
        }
        // A reviewer could be shown another host than the one that is called.
        Ok(parsed) if parsed.is_special() && !is_plainly_spelt(url) => {
            Some("it holds a space or a backslash, or lacks the two slashes".to_owned())
        }
        Ok(_) => None,
    }
}
