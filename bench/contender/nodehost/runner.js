// Runs one program, exchanging a line of JSON with the host for each tool call.
// It reads and writes synchronously, since loading Node's streams would slow its start.
const { readSync, writeSync } = require("node:fs");

function send(message) {
  const line = Buffer.from(JSON.stringify(message) + "\n");
  for (let sent = 0; sent < line.length; ) sent += writeSync(1, line, sent);
}

const buffer = Buffer.allocUnsafe(1 << 16);

function receive() {
  const chunks = [];
  do {
    const size = readSync(0, buffer);
    if (size === 0) process.exit(1);
    chunks.push(Buffer.from(buffer.subarray(0, size)));
  } while (chunks.at(-1).at(-1) !== 10);
  return JSON.parse(Buffer.concat(chunks).toString());
}

const tools = new Proxy({}, {
  get: (_, tool) => async (input) => {
    send({ tool, value: input });
    return receive();
  },
});

const AsyncFunction = (async () => {}).constructor;
AsyncFunction("tools", receive())(tools).then((value) => send({ value }));
