//! A host's side of the library: build the map, prove it, and answer a permission request.
//!
//! `cargo run --example session -- ROOT`

use mcpermit::{
    DEFAULT_SYSTEM_MESSAGE, PermissionRequest, ProbeOptions, Runtime, ServerMap, Store,
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = std::env::args_os()
        .nth(1)
        .map_or_else(Store::default_root, |root| Ok(root.into()))?;
    let map = ServerMap::new(Store::new(root).select_available()?)?;

    // This goes to the SDK. It may hold the token, so only the tools are printed.
    let session = map.session_config(DEFAULT_SYSTEM_MESSAGE)?;
    println!("tools: {}", session["availableTools"]);

    let never = std::future::pending();
    let report = Runtime::default()
        .probe(&map, &ProbeOptions::default(), never, |_| {})
        .await?;
    println!("probe passed: {}", report.passed());

    let request = PermissionRequest {
        kind: "shell".into(),
        ..PermissionRequest::default()
    };
    println!("a shell: {}", serde_json::to_string(&map.decide(&request))?);
    Ok(())
}
