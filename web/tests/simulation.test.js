// The page computes and draws what the native program does.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { native, nativeParticles, nativeRules, scratch } from "../tools/native.js";
import { assertClose, ORIGINAL_PAGE, openPage, SMALL_SYSTEM } from "./support.js";

// A GPU gets other variants of the force pass than a CPU does.
function passForGpu() {
    Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });
}

test("a link from the article's gallery loads", async (t) => {
    const query =
        "?particleCount=65536&speciesCount=1&friction=10&centralForce=0&symmetricForces=true&loopingBorders=true&seed=1964178017";
    const user = await openPage(t, query);
    const rules = await user.rules();
    const force = { strength: -50.970549, radius: 28.200503, collisionStrength: 646.252653, collisionRadius: 4.416089 };
    assertClose(
        rules.species,
        [{ color: [0.7969645, 0.4666539, 0.202089, 1], spawnWeight: 0.3231244, forces: [force] }],
        1e-6,
    );
    assertClose(rules, nativeRules(ORIGINAL_PAGE + query));
    assert.equal(await user.page.locator("#preset").inputValue(), "sand");
    const { levels } = await user.picture();
    assert.ok(levels.filter((level) => level > 128).length > levels.length / 10, "the picture is full of particles");
});

const FLAT = "?particleCount=1024&width=128&height=72&speciesCount=4&seed=3588165106";
for (const { name, query, before } of [
    { name: "looping", query: `${FLAT}&loopingBorders=true` },
    { name: "looping, as on a GPU", query: `${FLAT}&loopingBorders=true`, before: passForGpu },
    { name: "in 3D with walls and the tent law", query: `${FLAT}&depth=40&forceLaw=tent&centralForce=1&friction=5` },
]) {
    test(`ten steps agree with the native build: ${name}`, async (t) => {
        const user = await openPage(t, query, { before, viewport: { width: 340, height: 140 } });
        const start = await user.particles();
        for (let step = 0; step < 10; step++) await user.press("One step");
        const [actual, expected] = [await user.particles(), nativeParticles(ORIGINAL_PAGE + query, 10)];
        /** @type {(a: number[][], b: number[][], first: number) => number[]} */
        const distances = (a, b, first) =>
            a
                .map((particle, index) =>
                    Math.hypot(...[0, 1, 2].map((axis) => particle[first + axis] - b[index][first + axis])),
                )
                .sort((x, y) => x - y);
        const [travel, errors, speedErrors] = [
            distances(start, expected, 0),
            distances(actual, expected, 0),
            distances(actual, expected, 3),
        ];
        t.diagnostic(
            `median travel ${travel[512]}, largest errors ${errors.at(-1)} and ${speedErrors.at(-1)} a second`,
        );
        assert.ok(travel[512] > 0.5, "the particles have moved");
        assert.ok(Math.max(...errors) < 1e-3 && Math.max(...speedErrors) < 2e-2);
        assert.deepEqual(
            actual.map((particle) => particle[6]),
            expected.map((particle) => particle[6]),
        );
    });
}

test("the picture shows each particle where it is, and darkness far from them", async (t) => {
    const user = await openPage(t, "?particleCount=40&speciesCount=2&width=200&height=125&seed=2");
    const { width, height, levels } = await user.picture();
    const scale = height / 125;
    const centres = (await user.particles()).map(([x, y]) => [width / 2 + x * scale, height / 2 - y * scale]);
    for (const [x, y] of centres)
        assert.ok(levels[Math.floor(y) * width + Math.floor(x)] > 100, `a particle at ${x}, ${y}`);
    const far = levels.filter((_, at) =>
        centres.every(([x, y]) => Math.hypot(x - (at % width), y - at / width) > 13 * scale),
    );
    assert.ok(far.length > levels.length / 4 && far.every((level) => level < 16));
});

for (const { name, query } of [
    { name: "large discs", query: SMALL_SYSTEM.replace("width=96&height=64", "width=48&height=30") },
    { name: "crowded pixels", query: "?particleCount=20000&width=640&height=400&speciesCount=1&seed=14" },
    { name: "perspective", query: `${SMALL_SYSTEM}&depth=64` },
]) {
    test(`the picture is the native build's: ${name}`, async (t) => {
        const user = await openPage(t, query, { viewport: { width: 320, height: 200 } });
        await user.press("One step");
        native(ORIGINAL_PAGE + query, "--steps", "1", "--size", "320x200", "-o", "picture.png");
        const expected = await user.decode(readFileSync(join(scratch, "picture.png")));
        const { levels } = await user.picture();
        const worst = levels.reduce((most, level, at) => Math.max(most, Math.abs(level - expected.levels[at])), 0);
        assert.ok(levels.some((level) => level > 100) && worst <= 2, `pixels differ by up to ${worst}`);
    });
}

test("the tone curve and the exposure reach the screenshot", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM);
    await user.openTab("World");
    await user.page.getByLabel("Tone curve").selectOption("Reinhard");
    await user.type("Exposure", 1);
    await user.openTab("Share");
    await user.press("Whole world");
    const [download] = await Promise.all([user.page.waitForEvent("download"), user.press("Screenshot")]);
    const { width, height, levels } = await user.decode(readFileSync(await download.path()));
    const look = ["--tonemap", "reinhard", "--exposure", "1", "--size", `${width}x${height}`];
    native(ORIGINAL_PAGE + SMALL_SYSTEM, "--steps", "0", ...look, "-o", "toned.png");
    const expected = await user.decode(readFileSync(join(scratch, "toned.png")));
    assert.ok(levels.every((level, at) => Math.abs(level - expected.levels[at]) <= 2));
});

test("without WebGPU, the page says so", async (t) => {
    for (const before of [
        () => Reflect.deleteProperty(Navigator.prototype, "gpu"),
        () => Object.assign(GPU.prototype, { requestAdapter: async () => null }),
    ]) {
        const { page } = await openPage(t, "", { before });
        await page.getByRole("heading", { name: "Particle Life needs WebGPU" }).waitFor();
        assert.ok(await page.locator("#toolbar").isHidden());
    }
});

test("a lost device is reported", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM);
    await (await user.settle()).evaluate((player) => player.simulator.device.destroy());
    await user.page.getByRole("heading", { name: "The graphics device failed" }).waitFor();
});
