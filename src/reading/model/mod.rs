//! What a server is, whichever file describes it.

mod address;
mod connection;
mod credential_kind;
mod dialect;
mod entry;
mod fingerprint;
mod gateway_call;
mod id;
mod invocation;
mod limits;
mod local_program;
mod paths;
pub mod sign_in;

pub use address::{
    is_header_name, is_https_or_loopback, is_loopback, is_transport_header, is_unambiguous_url,
};
pub use connection::{Connection, Endpoint, Process, expand_home, is_host_token_variable};
pub use credential_kind::CredentialKind;
pub use dialect::Dialect;
pub use entry::{Conventions, Entry, Evidence, Identity, Origin, Pair, Tilde, Transport};
pub use fingerprint::Fingerprint;
pub use gateway_call::{
    DIALECT_VARIABLE, Expected, GatewayCall, POLICY_VARIABLE, ROOT_VARIABLE, WORKSPACE_VARIABLE,
};
pub use id::{
    AMBIENT_GITHUB_SERVER, AZURE, GITHUB_REVIEW_CONTEXT, IdKey, MAX_ID_LENGTH, MAX_SDK_TOOL_NAME,
    MICROSOFT_LEARN, ProfileId, is_id_character, is_reserved, is_tool_name, sdk_tool_name,
    suggested_id,
};
pub use invocation::{Invocation, Pairs};
pub use limits::{PassedLimit, check_limits};
pub use paths::{anchored, data_folder, in_workspace, is_relative_value, with_placeholders};
