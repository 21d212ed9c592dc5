//! The built-in profiles.

use super::{Descriptor, Kind, Profile, TransportName};
use crate::error::{Error, Result};
use crate::names::{AZURE, GITHUB_REVIEW_CONTEXT, MICROSOFT_LEARN, ProfileId, is_loopback};

/// The profiles that mcpermit defines itself. Only their switches can change.
#[derive(Clone, Debug)]
pub struct Catalogue(Vec<Profile>);

impl Catalogue {
    /// `microsoft-learn`, `azure` and `github-review-context`.
    pub fn standard() -> Self {
        let built_in = |descriptor: Descriptor| Profile {
            id: ProfileId::new(&descriptor.id).expect("a built-in ID is well formed"),
            kind: Kind::BuiltIn,
            descriptor: Descriptor {
                is_built_in: true,
                ..descriptor
            },
        };
        Self(
            [microsoft_learn(), azure(), github_review_context()]
                .map(built_in)
                .into(),
        )
    }

    /// For tests: this catalogue with the remote profile `id` pointed at a loopback address.
    pub fn with_loopback(mut self, id: &str, url: &str) -> Result<Self> {
        let profile = self.0.iter_mut().find(|profile| {
            profile.id.is(id) && profile.descriptor.transport == TransportName::Http
        });
        match profile {
            Some(profile) if url::Url::parse(url).is_ok_and(|url| is_loopback(&url)) => {
                url.clone_into(&mut profile.descriptor.url)
            }
            _ => {
                return Err(Error::Unsuitable(
                    "only a remote built-in profile can be moved, and only to loopback".into(),
                ));
            }
        }
        Ok(self)
    }

    pub(crate) fn profiles(&self) -> &[Profile] {
        &self.0
    }

    pub(crate) fn find(&self, id: &str) -> Option<&Profile> {
        self.0.iter().find(|profile| profile.id.is(id))
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn microsoft_learn() -> Descriptor {
    Descriptor {
        id: MICROSOFT_LEARN.into(),
        display_name: "Microsoft Learn".into(),
        description: "Searches and reads Microsoft's public documentation and code samples.".into(),
        transport: TransportName::Http,
        url: "https://learn.microsoft.com/api/mcp".into(),
        tools: words("microsoft_docs_search microsoft_docs_fetch microsoft_code_sample_search"),
        ..Descriptor::default()
    }
}

fn azure() -> Descriptor {
    Descriptor {
        id: AZURE.into(),
        display_name: "Azure".into(),
        description: "Lists your Azure subscriptions and resource groups.".into(),
        transport: TransportName::Stdio,
        command: "npx".into(),
        args: words(
            "-y @azure/mcp@2.0.5 server start --read-only --tool group_list --tool subscription_list",
        ),
        tools: words("group_list subscription_list"),
        ..Descriptor::default()
    }
}

fn github_review_context() -> Descriptor {
    let tools = words("get_file_contents issue_read pull_request_read");
    Descriptor {
        id: GITHUB_REVIEW_CONTEXT.into(),
        display_name: "GitHub review context".into(),
        description:
            "Reads files, issues and pull requests of the repositories that your token can see."
                .into(),
        transport: TransportName::Http,
        url: "https://api.githubcopilot.com/mcp/readonly".into(),
        headers: [
            ("X-MCP-Readonly".into(), "true".into()),
            ("X-MCP-Tools".into(), tools.join(",")),
        ]
        .into(),
        header_secret_refs: [("Authorization".into(), "github-review-context-pat".into())].into(),
        tools,
        ..Descriptor::default()
    }
}

pub fn disclosure(id: &ProfileId) -> &'static [&'static str] {
    match id.as_str() {
        AZURE => &[
            "It needs Node.js and an Azure sign-in, and npx may download its package.",
            "Requests go to Azure as you; the names and IDs of your subscriptions and resource groups come back.",
        ],
        GITHUB_REVIEW_CONTEXT => &[
            "Your token and the model's requests go to GitHub; files, issues and pull requests come back, private ones too.",
            "Limit the token to chosen repositories, and to reading Contents, Issues, Pull requests and Metadata.",
        ],
        _ => &[
            "The model's queries, which may quote your work, go to Microsoft; public documentation comes back.",
        ],
    }
}

#[test]
fn built_ins_break_only_the_rules_that_reserve_them() {
    for profile in Catalogue::standard().profiles() {
        let document = profile.to_document();
        let findings = super::inspect(document.sound_root().unwrap()).findings;
        let mut broken = findings
            .iter()
            .map(|finding| finding.rule.id)
            .filter(|rule| *rule != "secret-reference");
        assert_eq!(
            (broken.next(), broken.next()),
            (Some("reserved-id"), None),
            "{}",
            profile.id
        );
    }
}
