//! Trying a registry as Copilot would use it.

use std::collections::HashSet;

use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::{Patience, Registry, RegistryError, encoded, version_path};
use crate::text::counted;

const LIST: &str = "/v0.1/servers";
const MAX_PAGES: usize = 1_000;
/// All the pages together get this many timeouts.
const PAGING_ALLOWANCE: u32 = 20;

/// One thing that was tried, with what was found or what is wrong.
pub struct Step {
    pub name: &'static str,
    pub outcome: Result<String, String>,
}

impl Registry {
    pub async fn audit(base: &str, patience: Patience) -> Vec<Step> {
        let registry = Self::new(base, patience);
        let outcome = registry
            .as_ref()
            .map(|_| "it is well formed".to_owned())
            .map_err(RegistryError::to_string);
        let mut steps = vec![Step {
            name: "base-url",
            outcome,
        }];
        if let Ok(registry) = registry {
            registry.audit_endpoints(&mut steps).await;
        }
        steps
    }

    async fn audit_endpoints(&self, steps: &mut Vec<Step>) {
        let mut step = |name, outcome| steps.push(Step { name, outcome });
        let (headers, page) = match self.page(&format!("{LIST}?limit=100")).await {
            Ok(first) => first,
            Err(RegistryError::Status(404)) if self.page("/v0/servers").await.is_ok() => {
                return step(
                    "list",
                    Err(format!("it serves only /v0, and Copilot needs {LIST}")),
                );
            }
            Err(error) => return step("list", Err(format!("GET {LIST}: {error}"))),
        };
        step("list", Ok(format!("GET {LIST} answers")));
        let mut answered = vec![("list", LIST.to_owned(), headers)];
        let listed = page["servers"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|item| status(item) != Some("deleted"));
        let sample = listed
            .filter_map(|item| {
                Some((
                    item["server"]["name"].as_str()?,
                    item["server"]["version"].as_str()?,
                ))
            })
            .next();
        step("paging", self.page_through(&page).await);
        match sample {
            None => step(
                "latest",
                Err("the list holds no server, so the version routes cannot be tried".to_owned()),
            ),
            Some((name, listed_version)) => {
                for (route, version, shown) in [
                    ("latest", "latest", "latest"),
                    ("version", listed_version, "{version}"),
                ] {
                    let (path, title) = (
                        version_path(name, version),
                        format!("GET {LIST}/{{name}}/versions/{shown}"),
                    );
                    let outcome = self.fetch(Method::GET, &path).await.and_then(|answer| {
                        let confirmed = answer.confirm_record(name, version);
                        answered.push((route, path, answer.headers));
                        confirmed
                    });
                    step(
                        route,
                        outcome
                            .map(|()| format!("{title} answers"))
                            .map_err(|error| format!("{title}: {error}")),
                    );
                }
            }
        }
        let mut gaps = Vec::new();
        for (route, path, headers) in answered {
            let missing = self.missing_cors(&path, &headers).await;
            gaps.extend(
                (!missing.is_empty())
                    .then(|| format!("the {route} route lacks {}", missing.join(" and "))),
            );
        }
        step(
            "cors",
            if gaps.is_empty() {
                Ok("each route has the three CORS headers".to_owned())
            } else {
                Err(format!("CORS headers are missing: {}", gaps.join("; ")))
            },
        );
    }

    async fn page(&self, path: &str) -> Result<(HeaderMap, Value), RegistryError> {
        let answer = self.fetch(Method::GET, path).await?;
        let page = answer.json()?;
        let is_list = page["servers"]
            .as_array()
            .is_some_and(|items| items.iter().all(|item| item["server"]["name"].is_string()));
        if is_list {
            Ok((answer.headers, page))
        } else {
            Err(RegistryError::Shape)
        }
    }

    async fn page_through(&self, first: &Value) -> Result<String, String> {
        let deadline = Instant::now() + self.patience.timeout * PAGING_ALLOWANCE;
        let (mut page, mut records, mut cursors) = (first.clone(), 0, HashSet::new());
        for number in 1..=MAX_PAGES {
            records += page["servers"].as_array().map_or(0, Vec::len);
            let cursor = match &page["metadata"]["nextCursor"] {
                Value::String(cursor) if !cursor.is_empty() => cursor,
                Value::String(_) | Value::Null => {
                    return Ok(format!(
                        "{} on {}",
                        counted(records, "record"),
                        counted(number, "page")
                    ));
                }
                _ => return Err(format!("page {number} has a cursor that is not a string")),
            };
            if !cursors.insert(Sha256::digest(cursor)) {
                return Err(format!(
                    "page {number} repeats a cursor, so a client would never finish"
                ));
            }
            if Instant::now() > deadline {
                return Err(format!(
                    "the list had not ended after {PAGING_ALLOWANCE} times the timeout"
                ));
            }
            let next = self
                .page(&format!("{LIST}?limit=100&cursor={}", encoded(cursor)))
                .await;
            (_, page) = next.map_err(|error| format!("page {}: {error}", number + 1))?;
        }
        Err(format!("the list passed the limit of {MAX_PAGES} pages"))
    }

    /// The origin must be on the answer itself. Methods and headers may come with the preflight.
    async fn missing_cors(&self, path: &str, answer: &HeaderMap) -> Vec<&'static str> {
        let has = |headers: &HeaderMap, line: &str| {
            let (name, wanted) = line.trim_matches('`').split_once(": ").unwrap_or_default();
            let given: Vec<&str> = headers
                .get_all(name)
                .iter()
                .filter_map(|value| value.to_str().ok())
                .flat_map(|value| value.split(','))
                .map(str::trim)
                .collect();
            // A browser takes one origin only, and no wildcard for `Authorization`.
            let covers = |word: &str, item: &str| {
                word.eq_ignore_ascii_case(item) || (word == "*" && item != "Authorization")
            };
            (wanted != "*" || given.len() == 1)
                && wanted
                    .split(", ")
                    .all(|item| given.iter().any(|word| covers(word, item)))
        };
        let origin = "`Access-Control-Allow-Origin: *`";
        let mut missing = vec![
            "`Access-Control-Allow-Methods: GET, OPTIONS`",
            "`Access-Control-Allow-Headers: Authorization, Content-Type`",
        ];
        missing.retain(|line| !has(answer, line));
        if !missing.is_empty()
            && let Ok(preflight) = self.fetch(Method::OPTIONS, path).await
        {
            // A preflight's answer may name only the method that was asked for.
            missing.retain(|line| !has(&preflight.headers, &line.replace(", OPTIONS", "")));
        }
        (!has(answer, origin))
            .then_some(origin)
            .into_iter()
            .chain(missing)
            .collect()
    }
}

fn status(item: &Value) -> Option<&str> {
    item["_meta"]["io.modelcontextprotocol.registry/official"]["status"].as_str()
}
