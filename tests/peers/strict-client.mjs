// The 1.x TypeScript client, which rejects a whole list for one odd tool: `COMMAND ARG…`. Prints the tools.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "peer", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args }));
try {
  console.log(JSON.stringify((await client.listTools()).tools.map(({ name }) => name)));
} finally {
  await client.close();
}
