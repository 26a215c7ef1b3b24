// On its turn, keeps as many MiB alive as its argument says, replaces them often, and resigns.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  if (line.includes('"turn"')) {
    const live = new Array(1024 * Number(process.argv[2])).fill(null);
    for (let at = 0; at < 6 * live.length; at++) {
      live[at % live.length] = new Array(120).fill(at);
    }
  }
  console.log(line.includes('"start"') ? '{"type":"ready"}' : '{"type":"resign"}');
});
