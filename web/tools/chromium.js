// Headless Chromium on the built page, for the tests and the benchmark.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { serve } from "./serve.js";

export const SITE = fileURLToPath(new URL("../build/site", import.meta.url));

// WebGPU, and the compositor that shows its canvas, both on SwiftShader.
const ON_CPU = ["--use-webgpu-adapter=swiftshader", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
const ON_GPU = ["--use-angle=vulkan", "--disable-vulkan-surface", "--ignore-gpu-blocklist"];

function findChromium() {
    const folders = (process.env.PATH ?? "").split(delimiter);
    const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
        folders.map((folder) => join(folder, name)),
    );
    const path = process.env.MYRIAD_CHROMIUM ?? paths.find(existsSync);
    if (!path) throw new Error("Chromium is not on PATH. Install it, or name it in MYRIAD_CHROMIUM.");
    return path;
}

/** @param {{onGpu?: boolean}} options */
export async function launch({ onGpu = false } = {}) {
    const browser = await chromium.launch({
        executablePath: findChromium(),
        args: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--disable-quic", ...(onGpu ? ON_GPU : ON_CPU)],
    });
    const { server, url } = await serve(SITE, 0);
    async function close() {
        await browser.close();
        server.close();
    }
    return { browser, url, close };
}

/**
 * The page's player, once it has started.
 * @param {import("playwright-core").Page} page
 * @returns {Promise<import("playwright-core").JSHandle<import("../page/player.js").Player>>}
 */
export function playerOf(page) {
    return page.evaluateHandle("import('./main.js').then((main) => main.player)");
}
