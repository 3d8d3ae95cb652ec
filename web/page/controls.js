// The toolbar, the keys, and the panel apart from its force table.
import { addSlider, byId, complain, element } from "./widgets.js";

/** @import { Player } from "./player.js" */
/** @import { Rules } from "./simulator.js" */
/** @import { SliderOptions } from "./widgets.js" */

const MAX_SPECIES = 64;
const KEYS = new Map([
    [" ", "pause"],
    [".", "step"],
    ["r", "restart"],
    ["n", "randomise"],
    ["z", "undo"],
    ["f", "frame"],
    ["c", "toggle-panel"],
]);

/**
 * @param {string} id
 * @param {() => Promise<unknown> | undefined | void} act
 */
function onClick(id, act) {
    byId(id, HTMLElement).addEventListener("click", () => act()?.catch(complain));
}

/** @param {Player} player */
function wireToolbar(player) {
    const pause = byId("pause", HTMLButtonElement);
    /** @param {boolean} paused */
    function setPaused(paused) {
        player.paused = paused;
        pause.ariaLabel = paused ? "Resume" : "Pause";
        pause.classList.toggle("paused", paused);
    }
    setPaused(player.paused);
    player.addEventListener("error", () => setPaused(true));
    onClick("pause", () => setPaused(!player.paused));
    onClick("step", () => {
        setPaused(true);
        return player.stepOnce();
    });
    onClick("restart", () => player.change((rules) => rules, { restarts: true }));
    onClick("randomise", () => {
        const [seed] = crypto.getRandomValues(new Uint32Array(1));
        const options = { restarts: true, undoable: true };
        return player.change((rules, simulator) => simulator.edited(rules, "generate_species", seed), options);
    });
    onClick("undo", () => player.undo());
    player.addEventListener("rules", () =>
        Object.assign(byId("undo", HTMLButtonElement), { disabled: !player.canUndo }),
    );
    onClick("frame", () => player.moveCamera("toggle_framing"));
}

function wirePanel() {
    const panel = byId("panel", HTMLElement);
    /** @param {boolean} open */
    function setOpen(open) {
        panel.hidden = !open;
        byId("toggle-panel", HTMLElement).ariaExpanded = String(open);
    }
    setOpen(matchMedia("(min-width: 900px)").matches);
    onClick("toggle-panel", () => setOpen(Boolean(panel.hidden)));
    const tabs = [...panel.querySelectorAll("[role=tab]")];
    for (const chosen of tabs) {
        chosen.addEventListener("click", () => {
            for (const tab of tabs) {
                tab.ariaSelected = String(tab === chosen);
                byId(tab.getAttribute("aria-controls") ?? "", HTMLElement).hidden = tab !== chosen;
            }
        });
    }
}

function wireKeys() {
    // Space would otherwise press the button that was last clicked, instead of pausing.
    for (const button of document.querySelectorAll("button"))
        button.addEventListener("click", (event) => event.detail > 0 && button.blur());
    addEventListener("keydown", (event) => {
        const id = KEYS.get(event.key.toLowerCase());
        const takesKey = event.key === " " ? "input, select, button" : "input[type=text], input[type=number], select";
        if (!id || event.ctrlKey || event.metaKey || event.altKey || document.activeElement?.matches(takesKey)) return;
        event.preventDefault();
        byId(id, HTMLElement).click();
    });
}

/**
 * @param {Player} player
 * @param {Map<string, Rules>} presets
 */
function wirePresets(player, presets) {
    const menu = byId("preset", HTMLSelectElement);
    for (const name of presets.keys())
        menu.add(element("option", { value: name }, name[0].toUpperCase() + name.slice(1)));
    menu.addEventListener("change", () => {
        const preset = presets.get(menu.value);
        // The particles and their world stay, as they were chosen to suit the device.
        const make = (/** @type {Rules} */ { particleCount, simulationSize }) => ({
            ...preset,
            particleCount,
            simulationSize,
        });
        player.change(make, { restarts: true, undoable: true }).catch(complain);
    });
    player.addEventListener("rules", () => {
        const { seed, species, symmetricForces } = player.rules;
        /** @param {Rules} preset */
        const isRunning = (preset) =>
            preset.seed === seed &&
            preset.species.length === species.length &&
            preset.symmetricForces === symmetricForces;
        menu.value = (player.link && [...presets].find(([, preset]) => isRunning(preset))?.[0]) || "";
    });
}

/** @param {Player} player */
function wireSpecies(player) {
    /** @type {(edit: "set_species_count" | "set_symmetry", value: number | boolean, restarts: boolean) => void} */
    const editSpecies = (edit, value, restarts) =>
        player
            .change((rules, simulator) => simulator.edited(rules, edit, value), { restarts, undoable: true })
            .catch(complain);
    const count = addSlider(byId("species-count", HTMLElement), {
        label: "Species",
        min: 1,
        max: 16,
        step: 1,
        whole: true,
        onRelease: true,
        onChange(value) {
            const wanted = Math.min(Math.max(Math.round(value), 1), MAX_SPECIES);
            // A new species would have no particles until a restart.
            editSpecies("set_species_count", wanted, wanted > player.rules.species.length);
        },
    });
    const symmetric = byId("symmetric", HTMLInputElement);
    symmetric.addEventListener("change", () => editSpecies("set_symmetry", symmetric.checked, false));
    player.addEventListener("rules", () => {
        count.show(player.rules.species.length);
        symmetric.checked = player.rules.symmetricForces;
    });
}

/** @param {Player} player */
function wireWorld(player) {
    /**
     * @param {string} parent
     * @param {Omit<SliderOptions, "onChange">} options
     * @param {(rules: Rules) => number | undefined} get The slider is hidden while it gives nothing.
     * @param {(rules: Rules, value: number) => void} set
     */
    function addRule(parent, options, get, set) {
        const slider = addSlider(byId(parent, HTMLElement), {
            ...options,
            onChange: (value) => player.edit((rules) => set(rules, value)).catch(complain),
        });
        player.addEventListener("rules", () => {
            const value = get(player.rules);
            slider.row.hidden = value === undefined;
            slider.show(value ?? options.min);
        });
    }
    const size = { logarithmic: true, whole: true, onRelease: true };
    addRule(
        "world-sliders",
        { label: "Particles", min: 2 ** 8, max: 2 ** 20, step: 0.25, ...size },
        (rules) => rules.particleCount,
        (rules, particleCount) => Object.assign(rules, { particleCount }),
    );
    for (const [axis, label] of ["Width", "Height", "Depth"].entries()) {
        addRule(
            "world-sliders",
            { label, min: 64, max: 8192, step: 0.125, ...size },
            (rules) => rules.simulationSize[axis],
            (rules, value) => rules.simulationSize.splice(axis, 1, value),
        );
    }
    addRule(
        "motion-sliders",
        { label: "Friction", min: 0, max: 100, step: 0.5 },
        (rules) => rules.friction,
        (rules, friction) => Object.assign(rules, { friction, annealSeconds: 0 }),
    );
    addRule(
        "motion-sliders",
        { label: "Central force", min: 0, max: 2, step: 0.01 },
        (rules) => rules.centralForce,
        (rules, centralForce) => Object.assign(rules, { centralForce }),
    );
    onClick("fit-world", () => player.change((rules, simulator) => simulator.edited(rules, "fit_world")));
    const looping = byId("looping", HTMLInputElement);
    looping.addEventListener("change", () => {
        const loopingBorders = looping.checked;
        player.edit((rules) => Object.assign(rules, { loopingBorders })).catch(complain);
    });
    player.addEventListener("rules", () => Object.assign(looping, { checked: player.rules.loopingBorders }));
}

/**
 * @param {Player} player
 * @param {"speed" | "exposure"} key
 * @param {Omit<SliderOptions, "onChange">} options
 */
function addPlayerSlider(player, key, options) {
    const slider = addSlider(byId("motion-sliders", HTMLElement), {
        ...options,
        onChange(value) {
            player[key] = Math.min(Math.max(value, options.min), options.max);
            player.redraw();
            slider.show(player[key]);
        },
    });
    slider.show(player[key]);
}

/** @param {Player} player */
function wireStatus(player) {
    const status = byId("status", HTMLElement);
    let frames = 0;
    let since = performance.now();
    let rate = "";
    player.addEventListener("frame", () => {
        const now = performance.now();
        frames++;
        if (now - since > 1000) {
            rate = ` · ${Math.round((1000 * frames) / (now - since))} fps`;
            [frames, since] = [0, now];
        }
        const count = player.rules.particleCount.toLocaleString("en");
        status.textContent = `${count} particles · step ${player.steps.toLocaleString("en")}${player.paused ? "" : rate}`;
    });
    status.title = player.simulator.deviceName;
}

/**
 * @param {Player} player
 * @param {Map<string, Rules>} presets
 */
export function wireControls(player, presets) {
    wireToolbar(player);
    wirePanel();
    wireKeys();
    wirePresets(player, presets);
    wireSpecies(player);
    wireWorld(player);
    addPlayerSlider(player, "speed", { label: "Speed", min: 0.125, max: 16, step: 0.25, logarithmic: true });
    addPlayerSlider(player, "exposure", { label: "Exposure", min: -4, max: 4, step: 0.1 });
    const tonemap = byId("tonemap", HTMLSelectElement);
    tonemap.value = String(player.tonemap);
    tonemap.addEventListener("change", () => {
        player.tonemap = Number(tonemap.value);
        player.redraw();
    });
    wireStatus(player);
}
