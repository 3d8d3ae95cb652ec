// The page in Chromium, as a user drives it, and the native program to compare it with.
import assert from "node:assert/strict";
import { after } from "node:test";
import { launch, playerOf } from "../tools/chromium.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const ORIGINAL_PAGE = "https://lisyarus.github.io/webgpu/particle-life.html";
export const SMALL_SYSTEM = "?particleCount=300&speciesCount=3&width=96&height=64&seed=5";

const TIMEOUT_MS = 120_000;

const chromium = await launch();
after(chromium.close);

/**
 * Whether two trees are alike, with their numbers within rounding.
 * @param {any} actual
 * @param {any} expected
 */
export function assertClose(actual, expected, tolerance = 1e-12, path = "value") {
    if (typeof expected === "number") {
        const close = Math.abs(actual - expected) <= tolerance * Math.max(Math.abs(expected), 1);
        assert.ok(close, `${path} is ${actual}, not ${expected}`);
    } else if (typeof expected === "object") {
        assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), path);
        for (const key of Object.keys(expected)) assertClose(actual[key], expected[key], tolerance, `${path}.${key}`);
    } else {
        assert.equal(actual, expected, path);
    }
}

/**
 * Opens the page paused. The test fails if the page throws, or if the browser finds fault with its use of WebGPU.
 * @param {import("node:test").TestContext} test
 * @param {string} query
 * @param {BrowserContextOptions & {before?: () => void}} options `before` runs in the page ahead of its scripts.
 */
export async function openPage(test, query, { before, ...options } = {}) {
    const page = await chromium.browser.newPage({
        viewport: { width: 640, height: 400 },
        reducedMotion: "reduce",
        ...options,
    });
    page.setDefaultTimeout(TIMEOUT_MS);
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
    test.after(async () => {
        await page.context().close();
        assert.deepEqual(faults, []);
    });
    if (before) await page.addInitScript(before);
    await page.goto(chromium.url + query);
    return new User(page);
}

export class User {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
    }

    /** Waits until all that was asked for is on the canvas, and gives the player. */
    async settle() {
        const player = await playerOf(this.page);
        await this.page.waitForFunction((player) => player.settled, player);
        return player;
    }

    async rules() {
        return (await this.settle()).evaluate((player) => player.rules);
    }

    /** Each is x, y, z, vx, vy, vz and species. */
    async particles() {
        return (await this.settle()).evaluate((player) => player.run((simulator) => simulator.particles()));
    }

    /** @param {string} name */
    press(name) {
        return this.page.getByRole("button", { name, exact: true }).click();
    }

    /** @param {string} name */
    async openTab(name) {
        await this.settle();
        if (await this.page.locator("#panel").isHidden()) await this.press("Controls");
        await this.page.getByRole("tab", { name }).click();
    }

    /**
     * @param {string} name
     * @param {number} value
     */
    async type(name, value) {
        const box = this.page.getByRole("spinbutton", { name, exact: true });
        await box.fill(String(value));
        await box.press("Enter");
    }

    /** @param {string | RegExp} text */
    waitForMessage(text) {
        return this.page.locator("#messages").getByText(text).waitFor();
    }

    /** What the screen shows of the canvas, with nothing over it: each pixel's brightest channel, by rows. */
    async picture() {
        await this.settle();
        /** @param {string} visibility */
        const setOverlays = (visibility) =>
            this.page.locator("#stage > :not(canvas)").evaluateAll((overlays, visibility) => {
                for (const overlay of overlays) overlay.style.visibility = visibility;
            }, visibility);
        await setOverlays("hidden");
        const clip = (await this.page.locator("#stage").boundingBox()) ?? undefined;
        const png = await this.page.screenshot({ clip, scale: "css" });
        await setOverlays("");
        return this.decode(png);
    }

    /** @param {Buffer} png */
    async decode(png) {
        const { width, height, levels } = await this.page.evaluate(async (bytes) => {
            const image = await createImageBitmap(new Blob([bytes]));
            const { width, height } = image;
            const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
            if (!context) throw new Error("no 2D canvas");
            context.drawImage(image, 0, 0);
            const { data } = context.getImageData(0, 0, width, height);
            const levels = new Uint8Array(width * height).map((_, at) =>
                Math.max(data[4 * at], data[4 * at + 1], data[4 * at + 2]),
            );
            return { width, height, levels };
        }, new Uint8Array(png));
        return { width, height, levels };
    }
}
