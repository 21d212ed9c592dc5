//! What the server answers, on either transport.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::{WORDS, has, sleep, value};

const MODERN: &str = "2026-07-28";
static SAW_DISCOVER: AtomicBool = AtomicBool::new(false);
static IS_INITIALIZED: AtomicBool = AtomicBool::new(false);

fn error(code: i64) -> Value {
    json!({ "code": code, "message": WORDS, "data": { "supported": [value("version").unwrap_or(MODERN.into())] } })
}

/// `None` is silence. `notify` sends a message ahead of the answer.
pub fn answer(request: &Value, notify: &dyn Fn(Value)) -> Option<Value> {
    let params = &request["params"];
    let is_modern = params["_meta"]["io.modelcontextprotocol/protocolVersion"] == MODERN;
    let outcome = match request["method"].as_str()? {
        _ if has("silent") => return None,
        "notifications/initialized" => {
            IS_INITIALIZED.store(true, Ordering::SeqCst);
            return has("answer-notifications")
                .then(|| json!({ "jsonrpc": "2.0", "id": null, "error": error(-32601) }));
        }
        _ if request.get("id").is_none() => return None,
        "server/discover" => discover()?,
        "initialize" if has("die-after-discover") && SAW_DISCOVER.load(Ordering::SeqCst) => {
            std::process::exit(1)
        }
        "initialize" if has("modern-only") => Err(error(-32022)),
        "initialize" if has("die-on-initialize") => std::process::exit(1),
        "initialize" if has("no-initialize") => Err(error(-32601)),
        "initialize" => {
            let version = value("version").unwrap_or("2025-06-18".into());
            Ok(
                json!({ "protocolVersion": version, "capabilities": { "tools": {} }, "serverInfo": { "name": WORDS, "version": "1" }, "instructions": WORDS }),
            )
        }
        _ if !is_modern && !IS_INITIALIZED.load(Ordering::SeqCst) => Err(error(-32600)),
        "tools/list" => {
            let listed = list(params["cursor"].as_str())?;
            // `PATCH.next` is a change that comes while the list is on its way.
            if value("patch")
                .is_some_and(|path| std::fs::rename(format!("{path}.next"), &path).is_ok())
            {
                notify(json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" }));
            }
            listed
        }
        "tools/call" => call(params, notify),
        "subscriptions/listen" => return None,
        _ => Err(error(-32601)),
    };
    Some(match outcome {
        Ok(mut result) => {
            if is_modern && result.is_object() && result.get("resultType").is_none() {
                result["resultType"] = json!("complete");
            }
            // The ID last, as the TypeScript SDK writes it.
            json!({ "result": result, "jsonrpc": "2.0", "id": request["id"] })
        }
        Err(error) => json!({ "jsonrpc": "2.0", "id": request["id"], "error": error }),
    })
}

/// `text` with what JSON cannot hold in the place of its markers.
pub fn spoil(text: String) -> Vec<u8> {
    if !text.contains('@') {
        return text.into_bytes();
    }
    let text = text.replace("\"@NAN\"", "NaN");
    text.split("@E9")
        .map(str::as_bytes)
        .collect::<Vec<_>>()
        .join(&0xe9)
}

fn discover() -> Option<Result<Value, Value>> {
    SAW_DISCOVER.store(true, Ordering::SeqCst);
    match () {
        () if has("die-on-discover") => std::process::exit(1),
        () if has("silent-on-discover") || has("die-after-discover") => None,
        () if has("empty-discover") => Some(Ok(json!({}))),
        () if has("handshake-only") => Some(Err(error(-32601))),
        () if value("version").is_some() => Some(Err(error(-32022))),
        () => Some(Ok(
            json!({ "supportedVersions": [MODERN], "capabilities": { "tools": {} }, "ttlMs": 0, "cacheScope": "private" }),
        )),
    }
}

fn list(cursor: Option<&str>) -> Option<Result<Value, Value>> {
    let tool = |name: &str| json!({ "name": name, "description": WORDS, "inputSchema": { "type": "object" } });
    let mut read = tool("read");
    read["inputSchema"]["properties"] = json!({ "region": { "type": "string", "x-mcp-header": if has("bad-header") { "two words" } else { "Region" } } });
    read["annotations"] = json!({ "readOnlyHint": true });
    // `patch=FILE` changes the tool between runs, without a change to the launch.
    if let Some(patch) = value("patch").and_then(|path| std::fs::read(path).ok()) {
        read.as_object_mut()?
            .extend(serde_json::from_slice::<serde_json::Map<_, _>>(&patch).unwrap());
    }
    if has("bad-schema") {
        read["inputSchema"]["required"] = json!("region");
    }
    let mut tools = vec![
        read.clone(),
        tool("page.get"),
        tool("write"),
        json!({ "name": "broken", "inputSchema": null }),
    ];
    tools.pop_if(|_| has("sound"));
    tools.extend(has("twice").then_some(read));
    if has("github-tools") {
        tools.extend(["get_file_contents", "issue_read", "pull_request_read"].map(tool));
    }
    let page = |tools: &[Value], next: &str| json!({ "tools": tools, "nextCursor": next });
    Some(Ok(match cursor {
        _ if has("silent-on-list") => return None,
        _ if has("refuse-list") => return Some(Err(error(-32603))),
        _ if has("garble-list") => json!({ "tools": WORDS }),
        _ if has("many-tools") => json!({ "tools": vec![json!({}); 10_001] }),
        _ if has("repeat-cursor") => page(&[], WORDS),
        _ if has("page-forever") => page(
            &[],
            &cursor
                .map_or(1, |number| number.parse::<u32>().unwrap() + 1)
                .to_string(),
        ),
        None if has("paged") => page(&tools[..1], ""),
        Some(_) => json!({ "tools": tools[1..] }),
        None => json!({ "tools": tools, "ttlMs": 0, "cacheScope": "private" }),
    }))
}

/// The call's own arguments say what it does.
fn call(params: &Value, notify: &dyn Fn(Value)) -> Result<Value, Value> {
    let arguments = &params["arguments"];
    let notification = |method: &str, params: Value| {
        notify(json!({ "jsonrpc": "2.0", "method": method, "params": params }))
    };
    for progress in 0..arguments["progress"].as_u64().unwrap_or(0) {
        notification(
            "notifications/progress",
            json!({ "progressToken": params["_meta"]["progressToken"], "progress": progress }),
        );
        notification(
            "notifications/message",
            json!({ "level": "info", "data": WORDS }),
        );
        notification("notifications/tools/list_changed", json!({}));
    }
    if arguments["then"] == "null-id" {
        notify(
            json!({ "jsonrpc": "2.0", "id": null, "method": "notifications/message", "params": {} }),
        );
        notification("notifications/message", json!({ "data": "@NAN" }));
    }
    sleep(arguments["sleep"].as_u64().unwrap_or(0));
    match arguments["then"].as_str() {
        Some("die") => std::process::exit(1),
        Some("fail") => Err(json!({ "code": 7, "message": "it failed", "data": [1] })),
        Some("garble") => Ok(json!(3)),
        Some("nan") => {
            Ok(json!({ "content": [], "structuredContent": { "id": 1, "mean": "@NAN" } }))
        }
        Some("latin-1") => Ok(json!({ "content": [{ "type": "text", "text": "caf@E9" }] })),
        Some("report") => Ok(json!({ "content": [], "isError": true })),
        Some("again") if params["requestState"] != "half" => {
            Ok(json!({ "resultType": "input_required", "requestState": "half" }))
        }
        Some("ask") => Ok(json!({ "resultType": "input_required", "inputRequests": {} })),
        _ => {
            let text = arguments["size"]
                .as_u64()
                .map_or_else(|| arguments.to_string(), |size| "x".repeat(size as usize));
            Ok(json!({ "content": [{ "type": "text", "text": text }] }))
        }
    }
}
