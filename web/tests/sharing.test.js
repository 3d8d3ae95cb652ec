// Files and links, good and bad.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { native, nativeRules, scratch } from "../tools/native.js";
import { assertClose, ORIGINAL_PAGE, openPage, SMALL_SYSTEM } from "./support.js";

/** @import { User } from "./support.js" */

const FORCE = { strength: 40, radius: 20, collisionStrength: 400, collisionRadius: 5 };
// As the original saves it.
const FILE = {
    particleCount: 200,
    simulationSize: [64, 64],
    friction: "25",
    species: [{ color: [1, 0.2, 0.1, 1], forces: [FORCE] }],
};
const MARKUP = "<img src=x><b>bold</b>";

/**
 * @param {User} user
 * @param {string} name
 * @param {string} text
 */
async function load(user, name, text) {
    const [chooser] = await Promise.all([user.page.waitForEvent("filechooser"), user.press("Load")]);
    await chooser.setFiles({ name, mimeType: "application/json", buffer: Buffer.from(text) });
    await user.waitForMessage(name);
}

test("edited rules survive saving and loading, and a reload", async (t) => {
    const user = await openPage(t, `${SMALL_SYSTEM}&forceLaw=tent&dt=0.01&finalFriction=3&annealSeconds=2`);
    await user.openTab("Forces");
    await user.type("Strength", 12.345678901234);
    const edited = await user.rules();
    assert.equal(edited.species[0].forces[0].strength, 12.345678901234);

    await user.openTab("Share");
    await user.press("Copy link");
    await user.waitForMessage("A link holds only a seed");
    const [download] = await Promise.all([user.page.waitForEvent("download"), user.press("Save")]);
    const path = join(scratch, download.suggestedFilename());
    await download.saveAs(path);
    assert.deepEqual(nativeRules(path), edited);

    await user.press("Randomise");
    assert.notDeepEqual(await user.rules(), edited);
    await load(user, "saved.json", readFileSync(path, "utf8"));
    assert.deepEqual(await user.rules(), edited);

    await user.page.waitForFunction((seed) => history.state?.rules.seed === seed && !location.search, edited.seed);
    await user.page.reload();
    assert.deepEqual(await user.rules(), edited);
});

test("it opens the original's files and links, and writes its links", async (t) => {
    const user = await openPage(t, SMALL_SYSTEM, { permissions: ["clipboard-read", "clipboard-write"] });
    await user.openTab("Share");
    await load(user, "RULES.JSON", `\ufeff${JSON.stringify(FILE, null, "\t").replaceAll("\n", "\r\n")}\r\n\r\n`);
    const { friction, species } = await user.rules();
    assert.deepEqual([friction, species], [25, [{ ...FILE.species[0], spawnWeight: 1 }]]);

    const link = `${ORIGINAL_PAGE}?particleCount=400&speciesCount=2&friction=7.5&symmetricForces=true&seed=781562033`;
    await user.page.getByRole("textbox", { name: "Link" }).fill(link);
    await user.press("Open");
    assertClose(await user.rules(), nativeRules(link));
    await user.press("Copy link");
    await user.waitForMessage("Copied the link");
    const copied = await user.page.evaluate(() => navigator.clipboard.readText());
    assert.equal(copied, native(link, "--print-link").trim());
    await user.page.waitForFunction((query) => location.search === query, new URL(copied).search);
});

test("bad files and links are refused with the cause, as plain text", async (t) => {
    const user = await openPage(t, `?friction=${encodeURIComponent(MARKUP)}`, {
        viewport: { width: 480, height: 320 },
    });
    await user.waitForMessage("the link: friction: must be a number");
    await user.openTab("Share");
    const running = await user.rules();
    /** @param {object} fields */
    const fileWith = (fields) => JSON.stringify({ ...FILE, ...fields });
    for (const [index, [text, cause]] of [
        ["", "invalid JSON"],
        [MARKUP, "invalid JSON"],
        ["null", "particleCount: is missing"],
        [fileWith({ friction: MARKUP }), "friction: must be a number"],
        [fileWith({ particleCount: 1e12 }), "particleCount: must be a whole number from 1 to"],
        [fileWith({ species: [{ color: [1, 1, 1], forces: [FORCE, FORCE] }] }), "species[0]: forces: must list one"],
        [" ".repeat(2 ** 22 + 1), "over 4 MiB"],
    ].entries()) {
        await load(user, `<b>${index}.json`, text);
        const message = await user.page.locator("#messages").textContent();
        assert.ok(message?.includes(cause), `"${message}" lacks "${cause}"`);
        assert.equal(await user.page.locator("#messages button *").count(), 0);
    }
    await user.page.getByRole("textbox", { name: "Link" }).fill("hello?a=b");
    await user.press("Open");
    await user.waitForMessage("not a link");
    assert.deepEqual(await user.rules(), running);
});
