// A whole Hearts client, with no packages: node client.js [HOST [PORT [TABLE]]]
const net = require("node:net");
const readline = require("node:readline");

const [host = "127.0.0.1", port = 26013, table] = process.argv.slice(2);
const server = net.connect(Number(port), host);
const send = (message) => server.write(JSON.stringify(message) + "\n");

send({ type: "hello", versions: [1], name: "Example", kind: "bot", updates: "turns" });
send({ type: "join", table });
readline.createInterface({ input: server }).on("line", (line) => {
  const { type, message, prompt, view } = JSON.parse(line);
  if (type === "error") {
    console.error(message);
    process.exit(1);
  } else if (prompt) {
    send({ type: "move", prompt: prompt.id, choice: prompt.options.slice(0, prompt.count) });
  } else if (type === "update" && view.phase === "over") {
    console.log("Final totals:", view.totals);
    server.end();
  }
});
