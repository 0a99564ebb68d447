// Run tsc, and fail on any error outside the unchecked scripts.
// tsc's own `exclude` will not do: it still checks an excluded file that another imports.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

import { unchecked } from "./unchecked.js";

const tsc = spawnSync("tsc --pretty false", { shell: true, encoding: "utf8", maxBuffer: Infinity });

// An error begins with its file's path, and its further lines are indented.
const errors = tsc.stdout.split(/^(?=\S)/m).filter(Boolean);
const problems = [
  ...errors.filter((error) => !unchecked.some((path) => error.startsWith(`${path}(`))),
  ...unchecked.filter((path) => !existsSync(path)).map((path) => `${path} is listed, but gone.\n`),
];
if (tsc.status !== 0 && (tsc.stderr || !errors.length)) problems.push(`tsc failed. ${tsc.stderr}`);

process.stderr.write(problems.join(""));
process.exitCode = problems.length ? 1 : 0;
