// A bot with no socket: hearts arena "exec:node engine.js" casual
const readline = require("node:readline");

const rank = (card) => "23456789TJQKA".indexOf(card[0]);

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { prompt } = JSON.parse(line);
  // Play low, and get rid of high cards when asked for anything else.
  const options = prompt.options.sort((a, b) => (prompt.kind === "play" ? rank(a) - rank(b) : rank(b) - rank(a)));
  console.log(JSON.stringify({ type: "move", prompt: prompt.id, choice: options.slice(0, prompt.count) }));
});
