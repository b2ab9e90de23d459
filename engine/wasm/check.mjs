// Compares the checksums in WebAssembly with those that every contender of the benchmark must give.
import { readFile } from "node:fs/promises";

const file = new URL("target/wasm32-unknown-unknown/debug/botchart_wasm_check.wasm", import.meta.url);
const { instance } = await WebAssembly.instantiate(await readFile(file));

for (const [bots, expected] of [[40, "ee810578"], [1000, "ba99b8ac"]]) {
  const found = (instance.exports.soldier_checksum(bots, 200) >>> 0).toString(16).padStart(8, "0");
  console.log(`${bots} bots: ${found}, ${found === expected ? "which agrees" : `but expected ${expected}`}`);
  if (found !== expected) process.exitCode = 1;
}
