// Plays the first legal move, after making 400 MB of garbage that lives long enough to grow old.
import("node:readline").then(async ({ createInterface }) => {
  for (let round = 0; round < 25; round++) {
    Array.from({ length: 20000 }, () => new Array(100).fill(round));
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const { type, legal } = JSON.parse(line);
    if (type !== "end") {
      console.log(JSON.stringify(type === "start" ? { type: "ready" } : { type: "move", move: legal[0] }));
    }
  }
});
