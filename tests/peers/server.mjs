// A server on the official SDK, with a dotted tool name: `stdio|http serve|reject`. The last word is for handshakes.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const [transport, legacy] = process.argv.slice(2);

function notes() {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  for (const name of ["page.read", "search", "peek", "erase"]) {
    const annotations = { readOnlyHint: name === "peek" };
    const text = `ran ${name} with GH_TOKEN=[${process.env.GH_TOKEN}]`;
    server.registerTool(name, { description: name, annotations }, () => ({ content: [{ type: "text", text }] }));
  }
  return server;
}

if (transport === "stdio") serveStdio(notes, { legacy });
else createServer(toNodeHandler(createMcpHandler(notes, { legacy }))).listen(process.env.PORT, "127.0.0.1");
