// The official TypeScript client: `MODE CALLS COMMAND ARG…`. Prints the tools and each call's outcome.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, calls, command, ...args] = process.argv.slice(2);
const versionNegotiation = { mode: mode === "legacy" ? mode : { pin: mode } };
const client = new Client({ name: "peer", version: "1.0.0" }, { versionNegotiation });
await client.connect(new StdioClientTransport({ command, args }));

const tools = (await client.listTools()).tools.map(({ name }) => name);
const results = {};
for (const [name, input] of Object.entries(JSON.parse(calls))) {
  results[name] = await client.callTool({ name, arguments: input }).then(
    (result) => result.content[0].text,
    (error) => `refused ${error.code}`,
  );
}
await client.close();
console.log(JSON.stringify({ tools, results }));
