// Makes ordinary library calls, and then resigns. With an argument, only those that need no namespaces.
const os = require("node:os");

process.memoryUsage();
os.cpus();
require("node:child_process").execSync("true");
if (process.argv.length === 2) {
  os.userInfo();
}
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(line.includes('"start"') ? '{"type":"ready"}' : '{"type":"resign"}');
});
