// Prints the size of a folder's files under gzip, and fails if it is over the page's budget.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const BUDGET = 400_000;

const folder = process.argv[2];
const size = readdirSync(folder).reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0);
console.log(`The page takes ${Math.ceil(size / 1000)} KB compressed; its budget is ${BUDGET / 1000} KB.`);
process.exitCode = size < BUDGET ? 0 : 1;
