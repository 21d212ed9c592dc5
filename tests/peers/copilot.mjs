// Gives the real Copilot runtime what `mcpermit emit` printed, through the documented host.
//
//   node copilot.mjs SDK ACCOUNT CALLS < emitted.json
//
// A loopback server stands in for GitHub and for its model, which makes the tool calls in CALLS. With an ACCOUNT of
// `stored`, the session uses the sign-in in the home folder; with `none`, it brings its own provider. Prints the
// servers, the tools, each call's result, and the token that the model was sent.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openSession } from "./sdk-host.mjs";

const [sdk, account, script] = process.argv.slice(2);
const { CopilotClient, RuntimeConnection } = await import(sdk);
const calls = Object.entries(JSON.parse(script));
const results = {};
let authorization;

async function complete(request) {
  authorization = request.headers.authorization;
  const answers = (await json(request)).messages.filter(({ role }) => role === "tool");
  for (const answer of answers) results[answer.tool_call_id] = answer.content;
  const [name, input] = calls[answers.length] ?? [];
  const call = { id: name, type: "function", function: { name, arguments: JSON.stringify(input) } };
  const message = name ? { role: "assistant", content: null, tool_calls: [call] } : { role: "assistant", content: "Done." };
  const choices = [{ index: 0, message, finish_reason: name ? "tool_calls" : "stop" }];
  return { id: "1", object: "chat.completion", created: 0, model: "scripted", choices };
}

const model = {
  id: "scripted",
  name: "scripted",
  capabilities: { supports: { tool_calls: true }, limits: { max_context_window_tokens: 128_000 } },
};
const routes = {
  "/copilot_internal/user": () => ({ login: "user", is_mcp_enabled: true, endpoints: { api: address } }),
  "/copilot/mcp_registry": () => ({ mcp_registries: [] }),
  "/models": () => ({ data: [model] }),
  "/chat/completions": complete,
};
const github = createServer(async (request, response) => {
  const answer = await routes[request.url.split("?")[0]]?.(request);
  response.writeHead(answer ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(answer ?? {}));
});
await new Promise((listening) => github.listen(0, "127.0.0.1", listening));
const address = `http://127.0.0.1:${github.address().port}`;

// The newest SDK brings its own runtime. The older one runs the Copilot command line.
const commandLine = fileURLToPath(import.meta.resolve(`@github/copilot-${process.platform}-${process.arch}`));
const client = new CopilotClient({
  connection: sdk === "@github/copilot-sdk" ? RuntimeConnection.forStdio({ path: commandLine }) : undefined,
  useLoggedInUser: account === "stored",
  logLevel: "none",
  env: {
    ...process.env,
    COPILOT_API_URL: address,
    COPILOT_DEBUG_GITHUB_API_URL: address,
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_DISABLE_KEYTAR: "1",
    COPILOT_PKG_CACHE_HOME: fileURLToPath(new URL("runtime-cache", import.meta.url)),
  },
});

try {
  const provider = account === "stored" ? undefined : { type: "openai", baseUrl: address };
  const session = await openSession(client, JSON.parse(readFileSync(0, "utf8")), { model: "scripted", provider });
  await session.rpc.tools.initializeAndValidate();
  const states = async () => (await session.rpc.mcp.list()).servers.map(({ name, status }) => [name, status]);
  while ((await states()).some(([, status]) => status === "pending")) await sleep(100);
  await session.sendAndWait({ prompt: "Go." });
  const tools = (await session.rpc.tools.getCurrentMetadata()).tools.map(({ name }) => name).sort();
  console.log(JSON.stringify({ servers: Object.fromEntries(await states()), tools, results, authorization }));
} finally {
  await client.stop();
  github.close();
}
