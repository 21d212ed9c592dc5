// Gives the real Copilot runtime what `mcpermit emit` printed, through the documented host.
// A scripted model makes the calls in the first argument. Prints the servers, the tools and each call's result.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { CopilotClient, RuntimeConnection } from "@github/copilot-sdk";
import { openSession } from "./sdk-host.mjs";

const calls = Object.entries(JSON.parse(process.argv[2]));
const results = {};

const model = createServer(async (request, response) => {
  const answers = (await json(request)).messages.filter(({ role }) => role === "tool");
  for (const answer of answers) results[answer.tool_call_id] = answer.content;
  const [name, input] = calls[answers.length] ?? [];
  const call = { id: name, type: "function", function: { name, arguments: JSON.stringify(input) } };
  const message = name ? { role: "assistant", content: null, tool_calls: [call] } : { role: "assistant", content: "Done." };
  const choices = [{ index: 0, message, finish_reason: name ? "tool_calls" : "stop" }];
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ id: "1", object: "chat.completion", created: 0, model: "scripted", choices }));
});
await new Promise((listening) => model.listen(0, "127.0.0.1", listening));

const executable = fileURLToPath(import.meta.resolve(`@github/copilot-${process.platform}-${process.arch}`));
const unpacked = fileURLToPath(new URL("runtime-cache", import.meta.url));
const client = new CopilotClient({
  connection: RuntimeConnection.forStdio({ path: executable }),
  useLoggedInUser: false,
  logLevel: "none",
  env: { ...process.env, COPILOT_AUTO_UPDATE: "false", COPILOT_DISABLE_KEYTAR: "1", COPILOT_PKG_CACHE_HOME: unpacked },
});

try {
  const provider = { type: "openai", baseUrl: `http://127.0.0.1:${model.address().port}/v1` };
  const session = await openSession(client, JSON.parse(readFileSync(0, "utf8")), { model: "scripted", provider });
  await session.rpc.tools.initializeAndValidate();
  const states = async () => (await session.rpc.mcp.list()).servers.map(({ name, status }) => [name, status]);
  while ((await states()).some(([, status]) => status === "pending")) await sleep(100);
  await session.sendAndWait({ prompt: "Go." });
  const tools = (await session.rpc.tools.getCurrentMetadata()).tools.map(({ name }) => name).sort();
  console.log(JSON.stringify({ servers: Object.fromEntries(await states()), tools, results }));
} finally {
  await client.stop();
  model.close();
}
