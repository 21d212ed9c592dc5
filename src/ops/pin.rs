//! `inspect` and `pin`: the two tasks that look at what a server says about its tools.

use std::path::Path;

use serde_json::Value;

use super::descriptors::Descriptors;
use crate::diff;
use crate::document::{self, Document, Edit, Member, Node, Syntax, Text};
use crate::error::{Error, Result};
use crate::files::{Access, Effect, Replacement};
use crate::policy::Enforcement;
use crate::profile::PinnedTool;
use crate::runtime::{self, Listing, ProbeOptions, Runtime, Scope, ToolState};
use crate::secrets::{Reveal, shown};
use crate::settings::{Consent, Saved};
use crate::text::name_of;

/// A descriptor that is about to be asked for its tools. Its old pins play no part.
pub struct Subject {
    pub descriptors: Descriptors,
    scope: Scope,
}

impl Subject {
    /// For [`Scope::All`], the allowlist is not judged either, because it is yet to be chosen.
    pub fn read(path: &Path, scope: Scope) -> Result<Self> {
        let descriptors = Descriptors::check(
            vec![(path.to_owned(), Document::read(path, Syntax::Json))],
            |root| {
                let span = root.span;
                if let document::Value::Object(members) = &mut root.value {
                    members.retain(|member| {
                        member.key.value != "PinnedTools"
                            && !(scope == Scope::All && member.key.value == "Tools")
                    });
                    if scope == Scope::All {
                        let unchosen = Node {
                            value: document::Value::String("_".into()),
                            span,
                        };
                        members.push(Member {
                            key: Text::new("Tools", span),
                            node: Node {
                                value: document::Value::Array(vec![unchosen]),
                                span,
                            },
                        });
                    }
                }
            },
        )?;
        Ok(Self { descriptors, scope })
    }

    pub fn list(
        &self,
        enforcement: &Enforcement,
        options: &ProbeOptions,
        consent: Consent,
    ) -> Result<Listing> {
        let map = self.descriptors.server_map(enforcement, consent)?;
        let surveys = runtime::block_on(async {
            Runtime::default()
                .survey(&map, options, self.scope, runtime::interruption(), |_| {})
                .await
        })?;
        let (report, listing) = surveys
            .into_iter()
            .next()
            .expect("one descriptor makes one server");
        if report.passed {
            return Ok(listing);
        }
        let unready = report
            .tools
            .iter()
            .filter(|tool| tool.state != ToolState::Ready)
            .map(|tool| format!("\n{} is {}", tool.name, name_of(tool.state)));
        let (stage, message) = (name_of(report.stage), report.message.unwrap_or_default());
        Err(Error::Unsuitable(format!(
            "`{}` failed at {stage}: {message}{}",
            report.id,
            unready.collect::<String>()
        )))
    }

    /// Writes the listed definitions into the descriptor. The result's value is the diff.
    pub fn pin(&self, listing: &Listing, effect: Effect) -> Result<Saved<String>> {
        let file = &self.descriptors.files[0];
        let definitions = file
            .profile
            .tools()
            .iter()
            .filter_map(|name| listing.0.get(name));
        let pins: Vec<Value> = definitions
            .filter_map(|tool| serde_json::from_str(tool.definition.get()).ok())
            .collect();
        let written = file
            .document
            .root
            .iter()
            .flat_map(Node::members)
            .find(|member| member.key.eq_ignore_ascii_case("PinnedTools"));
        let pins = Value::from(pins);
        if written.is_some_and(|member| member.node.to_json() == pins) {
            return Ok(Saved {
                value: String::new(),
                changed: false,
                backup: None,
            });
        }
        let key = written.map_or("PinnedTools", |member| &member.key);
        let edited = file.document.edited(&[Edit::set(&[key], pins.clone())]);
        let edited = edited.map_err(|error| {
            Error::Unsuitable(format!("{} was left as it is: {error}", shown(&file.path)))
        })?;
        let pinned = check_result(&file.path, &edited.text, &pins)?;
        let diff = diff::between(&file.document, &pinned.files[0].document, Reveal::Launch);
        if effect == Effect::Apply {
            let replacement = Replacement {
                path: &file.path,
                old: Some(&file.document.to_bytes()),
                new: &edited.to_bytes(),
                access: Access::Unchanged,
                keeps_backup: false,
            };
            replacement.apply()?;
        }
        Ok(Saved {
            value: diff,
            changed: true,
            backup: None,
        })
    }
}

fn check_result(path: &Path, text: &str, pins: &Value) -> Result<Descriptors> {
    // No finding is shown, because its snippet would be the server's words.
    let refuse = |broken: &str| {
        Error::Unsuitable(format!(
            "the server's definitions break the rule {broken}, so nothing was written; `mcpermit inspect` shows their descriptions"
        ))
    };
    match Descriptors::check(vec![(path.to_owned(), Document::json(text))], |_| {}) {
        Ok(pinned)
            if serde_json::from_value::<Vec<PinnedTool>>(pins.clone())
                .is_ok_and(|pins| pins == pinned.files[0].profile.descriptor().pinned_tools) =>
        {
            Ok(pinned)
        }
        Err(Error::Invalid { diagnostics, .. }) => Err(refuse(
            diagnostics
                .iter()
                .find(|found| found.is_error())
                .map_or("schema", |found| found.rule),
        )),
        _ => Err(refuse("schema")),
    }
}
