// Opens a Copilot SDK session from the output of `mcpermit emit`.

/** `options` is the host's own part of the session, such as its model. */
export async function openSession(client, { sessionConfig, optionsUpdate }, options = {}) {
  const owners = new Map();
  for (const [server, { tools }] of Object.entries(sessionConfig.mcpServers)) {
    for (const tool of tools) owners.set(`${server}-${tool.replaceAll(".", "-")}`, server);
  }
  const refusal = "This tool is not on the allowlist.";

  const session = await client.createSession({
    ...options,
    ...sessionConfig,
    onPermissionRequest: ({ kind, serverName, toolName, managedApprovalRequired }) => {
      const needsPerson = managedApprovalRequired !== undefined && managedApprovalRequired !== false;
      const isAllowed = kind === "mcp" && owners.has(toolName) && owners.get(toolName) === serverName;
      return isAllowed && !needsPerson ? { kind: "approve-once" } : { kind: "reject", feedback: refusal };
    },
    hooks: {
      // A tool that calls itself read-only never reaches the permission handler.
      onPreToolUse: ({ toolName }) =>
        owners.has(toolName) ? undefined : { permissionDecision: "deny", permissionDecisionReason: refusal },
    },
  });

  try {
    const { success } = await session.rpc.options.update(optionsUpdate);
    if (!success) throw new Error("the runtime refused the options update");
  } catch (error) {
    await session.disconnect();
    throw error;
  }
  return session;
}
