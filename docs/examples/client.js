// A Hearts client that needs no packages, and does not reconnect: node client.js [HOST [PORT [TABLE [KEY]]]]
const net = require("node:net");
const readline = require("node:readline");
const tls = require("node:tls");

const [host = "127.0.0.1", port = 26013, table, key] = process.argv.slice(2);
// The key is the last part of the server's invitation. With it, the connection is encrypted.
const server = (key ? tls : net).connect({ host, port: Number(port), rejectUnauthorized: false });
const send = (message) => server.write(JSON.stringify(message) + "\n");

server.on(key ? "secureConnect" : "connect", () => {
  if (key && server.getPeerCertificate().fingerprint256.replaceAll(":", "").slice(0, 32).toLowerCase() !== key) {
    console.error("That server has a different key.");
    process.exit(1);
  }
  const password = process.env.HEARTS_PASSWORD;
  send({ type: "hello", versions: [1], name: "Example", kind: "bot", updates: "turns", password });
  send({ type: "join", id: "join", table });
});
readline.createInterface({ input: server }).on("line", (line) => {
  const { type, id, fatal, message, reason, prompt, view, setup } = JSON.parse(line);
  if (type === "error") {
    console.error(message);
    if (fatal || id) process.exit(1);
  } else if (prompt) {
    send({ type: "move", prompt: prompt.id, choice: prompt.options.slice(0, prompt.count) });
  } else if (type === "update" && view.phase === "over") {
    console.log("Final totals:", view.totals);
    if (setup.organised) send({ type: "rematch" }); // In a tournament, this asks for the next round.
    else server.end();
  } else if (type === "left" && reason !== "round_over") {
    console.log("Finished:", reason);
    server.end();
  }
});
