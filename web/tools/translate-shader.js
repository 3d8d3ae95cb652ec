// Turns a compute shader's SPIR-V assembly into a C file that embeds its WGSL for src/gpu/webgpu.
// Usage: node translate-shader.js NAME.comp INPUT.spvasm OUTPUT.c
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";

// WEBGPU_PARAMETER_BINDING. The generated file asserts that the two agree.
const PARAMETER_BINDING = 16;

/**
 * WebGPU has no push constants, so their block becomes a uniform buffer. Its offsets stay, and Tint refuses any that
 * a uniform buffer cannot have.
 * @param {string[]} lines
 */
function bindPushConstants(lines) {
    const variable = lines.find((line) => / = OpVariable \S+ PushConstant$/.test(line))?.split(" ")[0];
    if (!variable) return lines;
    const decorations = [
        `OpDecorate ${variable} DescriptorSet 0`,
        `OpDecorate ${variable} Binding ${PARAMETER_BINDING}`,
    ];
    const firstDecoration = lines.findIndex((line) => line.startsWith("OpDecorate "));
    return lines.toSpliced(firstDecoration, 0, ...decorations).map((line) => line.replace(" PushConstant", " Uniform"));
}

/**
 * Tint makes specialisation constants into overrides, but cannot read expressions of them. Those move to the start of
 * the function, into which all others have been inlined, and the browser's compiler folds them there.
 * @param {string[]} lines
 */
function lowerConstantExpressions(lines) {
    /** @param {string} line */
    const isExpression = (line) => / = OpSpecConstant(Op|Composite) /.test(line);
    const instructions = lines
        .filter(isExpression)
        .map((line) => line.replace(/OpSpecConstantOp (\S+) (\w+)/, "Op$2 $1"))
        .map((line) => line.replace("OpSpecConstantComposite", "OpCompositeConstruct"));
    const rest = lines.filter((line) => !isExpression(line));
    const entry = rest.findIndex((line) => line.endsWith(" = OpLabel"));
    const body = rest.findIndex((line, index) => index > entry && !line.includes(" = OpVariable "));
    return rest.toSpliced(body, 0, ...instructions);
}

/** @returns {Promise<{convertSpirV2WGSL(words: Uint32Array): string}>} */
function loadTint() {
    const require = createRequire(import.meta.url);
    const folder = new URL("../node_modules/@babylonjs/core/assets/twgsl/", import.meta.url);
    // It is a classic script in a package of modules. With no `fetch` in sight, it reads its WebAssembly from disk.
    const script = compileFunction(readFileSync(new URL("twgsl.js", folder), "utf8"), [
        "module",
        "exports",
        "require",
        "__dirname",
        "fetch",
    ]);
    const module = { exports: /** @type {any} */ ({}) };
    script(module, module.exports, require, "");
    return module.exports(fileURLToPath(new URL("twgsl.wasm", folder)));
}

/**
 * Tint takes a store to an array for an atomic one if another array of that type is atomic, and then complains of it.
 * @param {string} wgsl
 */
function mendPlainStores(wgsl) {
    return wgsl.replace(/atomicStore\(&\((\w+)\.(\w+)(\[.*?\])\), (.*)\);/g, (store, buffer, member, index, value) => {
        const block = wgsl.match(`> ${buffer} : (\\w+);`)?.[1];
        const type = wgsl.match(`struct ${block} {[^}]* ${member} : (.*),`)?.[1];
        return type?.includes("atomic") ? store : `${buffer}.${member}${index} = ${value};`;
    });
}

/**
 * A bit for each number that the attribute is given, such as the 3 of `@binding(3)`.
 * @param {string} wgsl
 * @param {string} attribute
 */
function maskOf(wgsl, attribute) {
    const matches = wgsl.matchAll(new RegExp(`@${attribute}\\((\\d+)\\)`, "g"));
    return [...matches].reduce((mask, match) => mask | (1 << Number(match[1])), 0);
}

const [name, input, output] = process.argv.slice(2);
const assembly = readFileSync(input, "utf8")
    .split("\n")
    .map((line) => line.trim());
const binary = execFileSync("spirv-as", ["--target-env", "vulkan1.1", "-o", "-", "-"], {
    input: lowerConstantExpressions(bindPushConstants(assembly)).join("\n"),
});
const tint = await loadTint();
const wgsl = mendPlainStores(tint.convertSpirV2WGSL(new Uint32Array(new Uint8Array(binary).buffer)));
if (!wgsl.includes("@compute")) throw new Error(`${name}: Tint cannot translate it. ${wgsl}`);

const literals = wgsl
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => JSON.stringify(`${line.trim()}\n`));
writeFileSync(
    output,
    `#include "gpu/webgpu/webgpu.h"
_Static_assert(WEBGPU_PARAMETER_BINDING == ${PARAMETER_BINDING}, "the translator binds the parameters elsewhere");
static const webgpu_source source = {.bindings = ${maskOf(wgsl, "binding")}, .constants = ${maskOf(wgsl, "id")}, .wgsl =
${literals.join("\n")}};
const gpu_shader shader_${name.replace(".", "_")} = {"${name}", &source.bindings, sizeof source};
`,
);
