// The toolbar, the panel, the mouse and fingers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { nativeRules } from "../tools/native.js";
import { assertClose, ORIGINAL_PAGE, openPage, SMALL_SYSTEM } from "./support.js";

/** @import { User } from "./support.js" */

const ONE_PARTICLE = "?particleCount=1&speciesCount=1&width=200&height=125&seed=19";
const PHONE = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };

/**
 * The centre and the radius, in pixels, of the only particle in the picture.
 * @param {User} user
 */
async function findDisc(user) {
    const { width, levels } = await user.picture();
    const threshold = levels.reduce((most, level) => Math.max(most, level)) * 0.75;
    assert.ok(threshold > 75, "a particle is in view");
    const lit = [...levels.keys()].filter((at) => levels[at] > threshold);
    /** @param {(at: number) => number} measure */
    const mean = (measure) => lit.reduce((sum, at) => sum + measure(at) + 0.5, 0) / lit.length;
    return {
        x: mean((at) => at % width),
        y: mean((at) => Math.floor(at / width)),
        radius: Math.sqrt(lit.length / Math.PI),
    };
}

/**
 * @param {{x: number, y: number, radius: number}} actual
 * @param {{x: number, y: number, radius: number}} expected
 */
function assertDisc(actual, expected) {
    const near =
        Math.hypot(actual.x - expected.x, actual.y - expected.y) < 2 && Math.abs(actual.radius - expected.radius) < 1;
    assert.ok(near, `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

/**
 * Drags across the only particle while time barely runs, so that the one step taken is the one that is stirred.
 * @param {User} user
 * @param {(x: number, y: number) => Promise<void>} dragRightTo By 20 pixels.
 */
async function speedGainedByStirring(user, dragRightTo) {
    const { x, y } = await findDisc(user);
    const [before] = await user.particles();
    await (await user.settle()).evaluate((player) => Object.assign(player, { speed: 0 }));
    await user.press("Resume");
    await dragRightTo(x, y);
    await user.press("One step");
    const [after] = await user.particles();
    const damping = Math.exp(-10 / 60);
    return [3, 4].map((axis) => after[axis] / damping - before[axis]);
}

test("the page runs by itself, pauses and restarts", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM, { reducedMotion: "no-preference" });
    const status = user.page.locator("#status");
    await status.getByText(/step ([3-9]|\d\d)/).waitFor();
    await user.press("Pause");
    const moved = await user.particles();
    await user.page.evaluate(async () => {
        for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
    });
    assert.deepEqual(await user.particles(), moved);
    await user.press("Restart");
    await status.getByText("300 particles · step 0").waitFor();
    const start = await user.particles();
    assert.notDeepEqual(start, moved);
    await user.page.keyboard.press(".");
    assert.notDeepEqual(await user.particles(), start);
    await user.page.keyboard.press("r");
    assert.deepEqual(await user.particles(), start);
    await user.page.keyboard.press("Space");
    await status.getByText(/step [1-9]/).waitFor();
});

test("the controls of the world and the species work", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM);
    const { page } = user;
    await user.openTab("World");
    await user.press("One step");

    const before = await user.particles();
    await user.type("Particles", 500);
    const more = await user.particles();
    assert.equal(more.length, 500);
    assert.deepEqual(more.slice(0, 300), before, "the particles that exist are kept");
    await user.type("Width", 192);
    assert.equal((await user.particles())[7][0], 2 * before[7][0]);

    await user.type("Height", 80);
    await user.type("Species", 5);
    // The answer to a move of one slider arrives while a number is being typed for another.
    const centralForce = page.getByRole("spinbutton", { name: "Central force", exact: true });
    await centralForce.fill("0.25");
    await page.getByRole("slider", { name: "Friction" }).evaluate((/** @type {HTMLInputElement} */ track) => {
        track.stepUp();
        track.dispatchEvent(new Event("input"));
    });
    await page.waitForURL(/friction=10\.5/);
    await centralForce.press("Enter");
    await page.getByLabel("Symmetric forces").check();
    await page.getByLabel("Looping borders").check();
    const query =
        "?particleCount=500&speciesCount=5&width=192&height=80&seed=5&friction=10.5&centralForce=0.25&symmetricForces=true&loopingBorders=true";
    const chosen = await user.rules();
    assertClose(chosen, nativeRules(ORIGINAL_PAGE + query));
    assert.equal(new Set((await user.particles()).map((particle) => particle[6])).size, 5);

    await user.type("Friction", -1);
    await user.waitForMessage(/friction: must be a number from 0/);
    assert.deepEqual(await user.rules(), chosen);
    assert.equal(await page.getByRole("spinbutton", { name: "Friction" }).inputValue(), "10.5");

    await user.press("Randomise");
    const random = await user.rules();
    assert.notEqual(random.seed, 5);
    assertClose(random, nativeRules(ORIGINAL_PAGE + query.replace("seed=5", `seed=${random.seed}`)));
    await user.press("Back to the rules before");
    assert.deepEqual(await user.rules(), chosen);

    await page.getByLabel("Preset").selectOption("beacons");
    const preset = await user.rules();
    assert.deepEqual([preset.seed, preset.species.length, preset.particleCount], [2609318066, 3, 500]);
    await user.press("Fit the world to the particles");
    assert.deepEqual((await user.rules()).simulationSize, [89, 50]);
});

test("the force editor changes the running system", async (t) => {
    const user = await openPage(t, "?particleCount=2&speciesCount=1&width=10&height=10&seed=5&friction=0");
    await user.openTab("Forces");
    const force = { Strength: 60, Radius: 20, "Collision strength": 0, "Collision radius": 0 };
    for (const [name, value] of Object.entries(force)) await user.type(name, value);
    const [a, b] = await user.particles();
    await user.press("One step");
    const [moved] = await user.particles();
    const distance = Math.hypot(b[0] - a[0], b[1] - a[1]);
    assertClose(moved[3] - a[3], ((1 - distance / 20) * (b[0] - a[0])) / distance, 1e-5);

    await user.openTab("World");
    await user.type("Species", 3);
    await user.openTab("Forces");
    await user.press("Force on species 2 from species 3");
    const { species } = await user.rules();
    assert.equal(species[0].forces[0].strength, 60, "more species keep the edits");
    await user.type("Strength", -42);
    await user.page.getByLabel("Colour").fill("#ff0000");
    species[1].forces[2].strength = -42;
    species[1].color = [1, 0, 0, 1];
    assert.deepEqual((await user.rules()).species, species);
    assert.equal(await user.page.locator("#force-table [aria-pressed=true]").textContent(), "-42");

    await user.openTab("World");
    await user.page.getByLabel("Symmetric forces").check();
    await user.openTab("Forces");
    await user.type("Radius", 7);
    const mirrored = (await user.rules()).species;
    assert.equal(mirrored[1].forces[2].radius, 7);
    assert.deepEqual(mirrored[2].forces[1], mirrored[1].forces[2]);

    await user.openTab("World");
    await user.type("Species", 64);
    await user.openTab("Forces");
    await user.page.locator("#force-table button").last().click();
    await user.type("Strength", 1);
    assert.equal((await user.rules()).species[63].forces[63].strength, 1);
});

test("the mouse zooms at the cursor, pans and stirs", async (t) => {
    const user = await openPage(t, ONE_PARTICLE);
    const { mouse } = user.page;
    const start = await findDisc(user);
    await mouse.move(Math.round(start.x) + 20, Math.round(start.y));
    await mouse.wheel(0, -400);
    await user.page.evaluate(() => new Promise(requestAnimationFrame));
    const zoomed = { x: start.x - 20, y: start.y, radius: 2 * start.radius + 0.3 };
    assertDisc(await findDisc(user), zoomed);

    await mouse.down({ button: "right" });
    await mouse.move(Math.round(start.x) + 50, Math.round(start.y) - 15);
    await mouse.up({ button: "right" });
    assertDisc(await findDisc(user), { ...zoomed, x: zoomed.x + 30, y: zoomed.y - 15 });
    await user.press("Whole world");
    assertDisc(await findDisc(user), start);

    const gained = await speedGainedByStirring(user, async (x, y) => {
        await mouse.move(x - 20, y);
        await mouse.down();
        await mouse.move(x, y);
        await mouse.up();
    });
    assertClose(gained, [20 * 20 * (125 / 400), 0], 0.01);
});

test("on a phone, fingers pinch and stir", async (t) => {
    const user = await openPage(t, ONE_PARTICLE.replace("width=200&height=125", "width=90&height=160"), PHONE);
    const { page } = user;
    const screen = await page.context().newCDPSession(page);
    /** @param {{x: number, y: number}[][]} stages Where the fingers are, from first to last. */
    async function touch(...stages) {
        for (const [index, touchPoints] of stages.entries())
            await screen.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints });
        await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }
    const { x, y, radius } = await findDisc(user);
    await touch(
        [
            { x, y: y - 30 },
            { x, y: y + 30 },
        ],
        [
            { x: x + 10, y: y - 60 },
            { x: x + 10, y: y + 60 },
        ],
    );
    assertDisc(await findDisc(user), { x: x + 10, y, radius: 2 * radius + 0.3 });
    const gained = await speedGainedByStirring(user, (x, y) => touch([{ x: x - 20, y }], [{ x, y }]));
    assertClose(gained, [20 * 20 * (80 / 640), 0], 0.01);
});

test("on a phone, the controls fit", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM, PHONE);
    const { page } = user;
    await page.getByRole("button", { name: "Controls" }).tap();
    for (const name of ["World", "Forces", "Share", "Help"]) {
        await page.getByRole("tab", { name }).tap();
        const outside = await page.locator("button, input, select").evaluateAll(
            (controls) =>
                controls.filter((control) => {
                    const { left, right } = control.getBoundingClientRect();
                    return left < 0 || right > 360;
                }).length,
        );
        assert.equal(outside, 0, `controls of ${name} past the screen's sides`);
    }
    assert.ok((await user.picture()).height >= 300, "the picture stays in view");
});
