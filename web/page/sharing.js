// Rules files and links, in and out, and the page's own address.
import { byId, complain, element, say } from "./widgets.js";

/** @import { Player } from "./player.js" */

const MAX_FILE_BYTES = 4 << 20;
const SETTING =
    /(^|[?&;\s])((particle|species)Count|friction|centralForce|symmetricForces|loopingBorders|seed|width|height|depth|dt|forceLaw|annealSeconds)=/;
// Browsers refuse to change the address many times a second.
const ADDRESS_DELAY_MS = 200;

/**
 * @param {Player} player
 * @param {File} file
 */
async function load(player, file) {
    try {
        if (file.size > MAX_FILE_BYTES) throw new Error("it is over 4 MiB, which no rules file is");
        const rules = JSON.parse(await file.text());
        await player.change(() => rules, { restarts: true, undoable: true });
        say(`Loaded ${file.name}`);
    } catch (error) {
        const cause = error instanceof SyntaxError ? "invalid JSON: " : "";
        complain(`${file.name}: ${cause}${/** @type {Error} */ (error).message}`);
    }
}

/**
 * @param {Blob | null} content
 * @param {string} name
 */
function download(content, name) {
    if (!content) throw new Error(`cannot make ${name}`);
    const href = URL.createObjectURL(content);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Any other text would pass for a link with nothing but defaults.
 * @param {string} text
 */
export function namesSystem(text) {
    return SETTING.test(text);
}

/** @param {Player} player */
async function save(player) {
    const json = await player.run(async () => JSON.stringify(player.rules, null, 2));
    download(new Blob([json, "\n"], { type: "application/json" }), "life.json");
}

/**
 * @param {Player} player
 * @param {string} link
 */
async function openLink(player, link) {
    if (!namesSystem(link)) throw new Error("That is not a link to a system: it has no settings in it");
    await player.change((_, simulator) => simulator.readLink(link), { restarts: true, undoable: true });
    say("Opened the link");
}

/** @param {Player} player */
async function copyLink(player) {
    const link = await player.run(async () => player.link);
    if (!link) return say("A link holds only a seed: save these species as a file");
    try {
        await navigator.clipboard.writeText(link);
        say("Copied the link");
    } catch {
        const box = byId("link", HTMLInputElement);
        box.value = link;
        box.select();
        say("The browser keeps the clipboard closed: copy the link from its box");
    }
}

/**
 * The address has the query of the link, and its entry in the history has the rules, so a reload loses no edit.
 * @param {Player} player
 */
function keepAddressCurrent(player) {
    let timer = 0;
    player.addEventListener("rules", () => {
        clearTimeout(timer);
        timer = window.setTimeout(() => {
            const query = player.link && new URL(player.link).search;
            history.replaceState({ rules: player.rules }, "", location.pathname + query);
        }, ADDRESS_DELAY_MS);
    });
}

/** @param {Player} player */
export function listenForSharing(player) {
    const picker = byId("file", HTMLInputElement);
    byId("load", HTMLElement).addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
        if (picker.files?.[0]) load(player, picker.files[0]);
        // The same file may be chosen again after it has been edited.
        picker.value = "";
    });
    byId("save", HTMLElement).addEventListener("click", () => save(player));
    byId("screenshot", HTMLElement).addEventListener("click", () =>
        player
            .screenshot()
            .then((png) => download(png, "life.png"))
            .catch(complain),
    );
    byId("copy-link", HTMLElement).addEventListener("click", () => copyLink(player));
    byId("open-link", HTMLElement).addEventListener("submit", (event) => {
        event.preventDefault();
        openLink(player, byId("link", HTMLInputElement).value).catch(complain);
    });
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
        event.preventDefault();
        const file = event.dataTransfer?.files[0];
        if (file) load(player, file);
        else openLink(player, event.dataTransfer?.getData("text/plain") ?? "").catch(complain);
    });
    keepAddressCurrent(player);
}
