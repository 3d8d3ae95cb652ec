// Starts the page.
import { wireControls } from "./controls.js";
import { ForceEditor } from "./force-editor.js";
import { listenForGestures } from "./gestures.js";
import { Player } from "./player.js";
import { listenForSharing, namesSystem } from "./sharing.js";
import { NoWebGpuError, Simulator } from "./simulator.js";
import { byId, complain } from "./widgets.js";

const FIRST_PRESET = "plankton";
const WEBGPU_ADVICE = "A current Chrome, Edge, Safari or Firefox has it on most devices.";

/**
 * Replaces the page with a message. The first stays, since later failures follow from it.
 * @param {string} title
 * @param {string} detail
 */
function stop(title, detail) {
    if (document.body.dataset.state === "stopped") return;
    document.body.dataset.state = "stopped";
    byId("stop-title", HTMLElement).textContent = title;
    byId("stop-detail", HTMLElement).textContent = detail;
}

/**
 * Runs what the page ran before a reload, or else its link, or else a preset.
 * @param {Simulator} simulator
 */
async function runFirstRules(simulator) {
    try {
        const asked =
            history.state?.rules ?? (namesSystem(location.search) && (await simulator.readLink(location.search)));
        if (asked) return await simulator.apply(asked, true);
    } catch (error) {
        complain(error);
    }
    return simulator.apply(await simulator.readPreset(FIRST_PRESET), true);
}

async function start() {
    const simulator = await Simulator.open();
    const presets = new Map();
    for (const name of await simulator.presetNames()) presets.set(name, await simulator.readPreset(name));
    const canvas = byId("picture", HTMLCanvasElement);
    const player = new Player(simulator, canvas, await runFirstRules(simulator));
    player.paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
    player.addEventListener("error", (event) => complain(/** @type {ErrorEvent} */ (event).error));

    /** @param {{message: string}} cause */
    function onDeviceFailure({ message }) {
        player.paused = true;
        stop("The graphics device failed", `Reload the page to start again with the same rules. ${message}`);
    }
    simulator.device.lost.then(onDeviceFailure);
    simulator.device.addEventListener("uncapturederror", (event) => onDeviceFailure(event.error));

    wireControls(player, presets);
    new ForceEditor(player);
    listenForGestures(canvas, player);
    await player.change((rules) => rules);
    // Only now, so that a link that was refused stays in the address bar to be mended.
    listenForSharing(player);
    document.body.dataset.state ??= "running";
    return player;
}

/** The running page, for scripts that import this one. It is undefined if the page could not start. */
export const player = await start().catch((error) => {
    if (error instanceof NoWebGpuError) stop("Particle Life needs WebGPU", `${error.message} ${WEBGPU_ADVICE}`);
    else stop("Particle Life could not start", String(error));
});
