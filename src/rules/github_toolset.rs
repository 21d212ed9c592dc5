use crate::document::Text;
use crate::entry::{Entry, Pair};
use crate::finding::{Check, Finding, Rule};
use crate::reference::has_reference;
use crate::secrets::quote;
use crate::text::{listed, nearest};

pub static RULE: Rule = Rule {
    id: "github-toolset",
    summary: "GitHub's MCP server is given a toolset, path or header that it does not understand.",
    why: "The server ignores what it does not know, so a misspelt `X-MCP-Readonly` leaves the write tools on. Its path \
        is `/mcp[/x/TOOLSET][/readonly][/insiders]`, with one toolset. An unknown toolset is a warning, because GitHub \
        adds new ones.",
    example: example!("github-toolset", ".mcp.json"),
    check: Check::Hosts(check),
};

const TOOLSETS: &str = "default all context repos issues pull_requests users copilot actions code_quality \
    code_security copilot_issue_intents dependabot discussions gists git labels notifications orgs projects \
    secret_protection security_advisories stargazers";
const REMOTE_TOOLSETS: &str = "copilot_spaces github_support_docs_search web_search";
const LIST_HEADERS: [&str; 4] = [
    "X-MCP-Toolsets",
    "X-MCP-Tools",
    "X-MCP-Exclude-Tools",
    "X-MCP-Features",
];
const SWITCH_HEADERS: [&str; 3] = ["X-MCP-Readonly", "X-MCP-Lockdown", "X-MCP-Insiders"];

#[derive(Clone, Copy, PartialEq)]
enum Server {
    Local,
    Remote,
}

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for address in entry
        .addresses()
        .filter(|address| address.contains("copilot") && !has_reference(address))
    {
        let Ok(url) = url::Url::parse(address) else {
            continue;
        };
        let host = url.host_str().unwrap_or_default();
        if host == "api.githubcopilot.com"
            || (host.starts_with("copilot-api.") && host.ends_with(".ghe.com"))
        {
            check_path(address, url.path(), findings);
            entry
                .headers
                .iter()
                .for_each(|header| check_header(header, findings));
        }
    }
    if entry
        .command
        .iter()
        .chain(&entry.args)
        .any(|word| word.contains("github-mcp-server"))
    {
        let variables = entry
            .variables()
            .filter(|(name, _)| name.value == "GITHUB_TOOLSETS")
            .map(|(_, value)| value.clone());
        let separate = entry
            .args
            .windows(2)
            .filter(|pair| pair[0].value == "--toolsets")
            .map(|pair| pair[1].clone());
        let joined = entry
            .args
            .iter()
            .filter_map(|word| Some(word.with(word.strip_prefix("--toolsets=")?)));
        variables
            .chain(separate)
            .chain(joined)
            .for_each(|list| check_toolsets(&list, Server::Local, findings));
    }
}

fn check_path(address: &Text, path: &str, findings: &mut Vec<Finding>) {
    let segments: Vec<&str> = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    let (toolset, modes) = match segments.as_slice() {
        ["mcp", "x", toolset, modes @ ..] => (Some(*toolset), modes),
        ["mcp", modes @ ..] => (None, modes),
        _ => return,
    };
    if toolset.is_some_and(|name| name.contains([',', '%']) || listed("readonly insiders", name))
        || !matches!(
            modes,
            [] | ["readonly"] | ["insiders"] | ["readonly", "insiders"]
        )
    {
        let help = "write /mcp[/x/TOOLSET][/readonly][/insiders], and put several toolsets in the X-MCP-Toolsets header";
        findings.push(RULE.error(address.span, "GitHub's server has no such path", help));
    } else if let Some(toolset) = toolset {
        check_toolsets(&address.with(toolset), Server::Remote, findings);
    }
}

fn check_header(Pair { name, value }: &Pair, findings: &mut Vec<Finding>) {
    let is = |known: &str| known.eq_ignore_ascii_case(name);
    if !name.to_ascii_lowercase().starts_with("x-mcp-") || has_reference(value) {
        return;
    }
    if SWITCH_HEADERS.into_iter().any(is) {
        let setting = value.trim().to_ascii_lowercase();
        if !setting.is_empty() && !listed("true t yes y 1 on false f no n 0 off", &setting) {
            findings.push(RULE.error(
                value.span,
                "GitHub's server reads this value as true",
                "write \"true\" or \"false\"",
            ));
        }
    } else if !LIST_HEADERS.into_iter().any(is) {
        let message = format!("GitHub's server does not know the header {}", quote(name));
        findings.push(
            match nearest(name, LIST_HEADERS.into_iter().chain(SWITCH_HEADERS)) {
                Some(near) => RULE.error(name.span, message, format!("did you mean `{near}`?")),
                None => RULE.warning(
                    name.span,
                    message,
                    "remove it, unless GitHub's documentation names it",
                ),
            },
        );
    } else if value
        .split(',')
        .any(|item| item.trim().contains([' ', ';', '[', '|']))
    {
        findings.push(RULE.error(
            value.span,
            "this header is not a list of names",
            "part the names with commas",
        ));
    } else if is("X-MCP-Toolsets") {
        check_toolsets(value, Server::Remote, findings);
    }
}

fn check_toolsets(list: &Text, server: Server, findings: &mut Vec<Finding>) {
    if has_reference(list) {
        return;
    }
    for name in list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty() && !listed(TOOLSETS, name))
    {
        if !listed(REMOTE_TOOLSETS, name) {
            let near = nearest(name, TOOLSETS.split_ascii_whitespace());
            let help = near.map_or(
                "check it against GitHub's list of toolsets".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            findings.push(RULE.warning(
                list.span,
                format!("{} is not a known toolset", quote(name)),
                help,
            ));
        } else if server == Server::Local {
            let message = format!("only GitHub's remote server has the toolset `{name}`");
            findings.push(RULE.error(list.span, message, "remove it, or use the remote server"));
        }
    }
}
