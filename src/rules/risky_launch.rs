use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::launch::Risk;
use crate::secrets::quote;
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "risky-launch",
    summary: "A launch weakens the protection that its pin or its container gives.",
    why: "A privileged container, or one that mounts the root folder or the engine's socket, owns the machine. Loader \
        variables run code that no pin covers. Another registry, or TLS checks that are off, can deliver other code \
        under the same version, and so can a repository's `.npmrc` when the server starts in the host's own folder. \
        Each can be deliberate, so this is a warning.",
    example: example!("risky-launch", "descriptor.json"),
    check: Check::All(check),
};

const LOADERS: &str = "LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH BASH_ENV \
    PYTHONSTARTUP DOTNET_STARTUP_HOOKS PERL5OPT RUBYOPT";
const OPTION_VARIABLES: &str =
    "NODE_OPTIONS NPM_CONFIG_NODE_OPTIONS JAVA_TOOL_OPTIONS _JAVA_OPTIONS";

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let mut risks = entry.launch.risks.clone();
    for (name, value) in entry.variables() {
        let upper = name.to_ascii_uppercase();
        let preloads = || {
            value.split([' ', '=', ':']).any(|word| {
                listed(
                    "-r --require --import --loader --experimental-loader -javaagent",
                    word,
                )
            })
        };
        if (listed(LOADERS, &upper) && !value.is_empty())
            || (listed(OPTION_VARIABLES, &upper) && preloads())
        {
            let message = format!("{} loads further code into the server", quote(name));
            findings.push(RULE.warning(
                name.span,
                message,
                "remove it, or review that code as you would the server",
            ));
        } else if turns_tls_off(&upper, &value.to_ascii_lowercase()) {
            risks.push((Risk::TlsOff, name.span));
        }
    }
    findings.extend(risks.into_iter().map(|(risk, span)| {
        let (message, help) = match risk {
            Risk::Privileged => {
                ("the container can take over the machine", "remove this flag, and grant only what the server needs")
            }
            Risk::RootMounted => {
                ("the container can reach every file of the machine", "mount only the folder that the server needs")
            }
            Risk::EngineSocket => {
                ("the container controls the container engine, and so the machine", "remove the socket")
            }
            Risk::TlsOff => (
                "certificates are not checked",
                "remove this, and trust your own authority with NODE_EXTRA_CA_CERTS or SSL_CERT_FILE",
            ),
            Risk::OtherSettingsFolder => ("the launcher reads its settings from this folder, and they can defeat a pin", "remove it, or review the settings in that folder"),
Risk::DigestNotChecked => ("uv does not compare the wheel with this digest, so its host can deliver other code under the same version", "make sure that the host is your organisation's own, or use `pipx run --spec`, which compares them"),
Risk::OtherRegistry => (
                "packages come from another registry",
                "make sure that it is your organisation's own, or set it in the user's settings",
            ),
        };
        RULE.warning(span, message, help)
    }));
    if let Some(folder) = entry
        .cwd
        .as_ref()
        .filter(|folder| entry.is_profile() && folder.value == ".")
    {
        let message =
            "the server starts in the host's folder, where a repository's files can defeat a pin";
        findings.push(RULE.warning(
            folder.span,
            message,
            "remove `WorkingDirectory`, and pass the folder as an argument",
        ));
    }
}

fn turns_tls_off(name: &str, value: &str) -> bool {
    let is_off = listed("0 false no off", value);
    if listed(
        "NODE_TLS_REJECT_UNAUTHORIZED PYTHONHTTPSVERIFY NPM_CONFIG_STRICT_SSL PNPM_CONFIG_STRICT_SSL",
        name,
    ) || name.ends_with("SSL_VERIFY")
        || name.ends_with("VERIFY_SSL")
    {
        return is_off;
    }
    name == "GIT_SSL_NO_VERIFY" && !is_off && !value.is_empty()
}
