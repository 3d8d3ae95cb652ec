// The native program, which the tests compare the page with and the benchmark takes its particles from.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PROGRAM = process.env.MYRIAD_PROGRAM ?? fileURLToPath(new URL("../../build/myriad", import.meta.url));

/** The folder that it runs in. */
export const scratch = mkdtempSync(join(tmpdir(), "myriad-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** @param {string[]} options Of `myriad life`. */
export function native(...options) {
    return execFileSync(PROGRAM, ["life", ...options], { cwd: scratch, encoding: "utf8", stdio: "pipe" });
}

/**
 * @param {string} source A link or a rules file.
 * @returns {import("../page/simulator.js").Rules}
 */
export function nativeRules(source) {
    native(source, "--save-rules", "native.json");
    return JSON.parse(readFileSync(join(scratch, "native.json"), "utf8"));
}

/**
 * Each is x, y, z, vx, vy, vz and species.
 * @param {string} source
 * @param {number} steps
 */
export function nativeParticles(source, steps) {
    native(source, "--steps", String(steps), "--save-state", "state.csv");
    const lines = readFileSync(join(scratch, "state.csv"), "utf8").trim().split("\n");
    const [header, ...rows] = lines.map((line) => line.split(","));
    const columns = ["x", "y", "z", "vx", "vy", "vz", "species"].map((name) => header.indexOf(name));
    return rows.map((row) => columns.map((column) => Math.fround(Number(row[column] ?? 0))));
}
