// The force table: a cell for each pair of species, and sliders for the chosen one.
import { addSlider, byId, complain, element } from "./widgets.js";

/** @import { Player } from "./player.js" */
/** @import { Force, Rules } from "./simulator.js" */

const GAMMA = 2.2;

/** @type {{key: keyof Force, label: string, min: number, max: number, step: number}[]} */
const NUMBERS = [
    { key: "strength", label: "Strength", min: -100, max: 100, step: 1 },
    { key: "radius", label: "Radius", min: 0, max: 32, step: 0.1 },
    { key: "collisionStrength", label: "Collision strength", min: 0, max: 2000, step: 10 },
    { key: "collisionRadius", label: "Collision radius", min: 0, max: 16, step: 0.1 },
];

/** @param {number[]} color Linear. */
function toHex(color) {
    const bytes = color.slice(0, 3).map((value) => Math.round(255 * Math.min(value, 1) ** (1 / GAMMA)));
    return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string} hex */
function fromHex(hex) {
    return [1, 3, 5].map((at) => (Number.parseInt(hex.slice(at, at + 2), 16) / 255) ** GAMMA);
}

export class ForceEditor {
    #player;
    #table = byId("force-table", HTMLElement);
    #color = byId("species-color", HTMLInputElement);
    /** @type {HTMLButtonElement[]} By species, and then by the species that acts on it. */
    #cells = [];
    /** @type {HTMLElement[]} The heads of the columns, then those of the rows. */
    #dots = [];
    #mine = 0;
    #other = 0;
    #sliders;
    #weight;

    /** @param {Player} player */
    constructor(player) {
        this.#player = player;
        this.#sliders = NUMBERS.map(({ key, ...options }) =>
            addSlider(byId("force-sliders", HTMLElement), {
                ...options,
                onChange: (value) =>
                    this.#edit((rules, mine, other) => {
                        rules.species[mine].forces[other][key] = value;
                        if (rules.symmetricForces) rules.species[other].forces[mine][key] = value;
                    }),
            }),
        );
        this.#weight = addSlider(byId("species-sliders", HTMLElement), {
            label: "Share at a restart",
            min: 0.01,
            max: 1,
            step: 0.01,
            onChange: (value) =>
                this.#edit((rules, mine) => Object.assign(rules.species[mine], { spawnWeight: value })),
        });
        this.#color.addEventListener("input", () => {
            const color = fromHex(this.#color.value);
            this.#edit((rules, mine) => rules.species[mine].color.splice(0, 3, ...color));
        });
        this.#table.addEventListener("keydown", (event) => this.#moveByKey(event));
        player.addEventListener("rules", () => this.#show());
    }

    /** @param {(rules: Rules, mine: number, other: number) => void} alter */
    #edit(alter) {
        const [mine, other] = [this.#mine, this.#other];
        this.#player.edit((rules) => alter(rules, mine, other)).catch(complain);
    }

    /** @param {KeyboardEvent} event */
    #moveByKey(event) {
        const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
        if (!move) return;
        event.preventDefault();
        const count = this.#player.rules.species.length;
        this.#choose((this.#mine + move[0] + count) % count, (this.#other + move[1] + count) % count);
        this.#cells[this.#mine * count + this.#other].focus();
    }

    /**
     * @param {number} mine
     * @param {number} other
     */
    #choose(mine, other) {
        this.#mine = mine;
        this.#other = other;
        this.#show();
        // On a phone, the sliders may be below the fold.
        this.#sliders[0].row.scrollIntoView({ block: "nearest" });
    }

    /** @param {number} count */
    #build(count) {
        this.#dots = Array.from({ length: 2 * count }, () => element("i", { className: "dot" }));
        this.#cells = Array.from({ length: count * count }, (_, index) => {
            const [mine, other] = [Math.floor(index / count), index % count];
            const title = `Force on species ${mine + 1} from species ${other + 1}`;
            return element("button", {
                type: "button",
                title,
                ariaLabel: title,
                onclick: () => this.#choose(mine, other),
            });
        });
        const rows = this.#dots
            .slice(count)
            .flatMap((dot, row) => [dot, ...this.#cells.slice(row * count, (row + 1) * count)]);
        this.#table.replaceChildren(element("span", {}), ...this.#dots.slice(0, count), ...rows);
        this.#table.style.setProperty("--count", String(count));
        this.#mine = Math.min(this.#mine, count - 1);
        this.#other = Math.min(this.#other, count - 1);
    }

    #show() {
        const { species } = this.#player.rules;
        const count = species.length;
        if (this.#cells.length !== count * count) this.#build(count);
        for (const [index, dot] of this.#dots.entries()) dot.style.color = toHex(species[index % count].color);
        for (const [index, cell] of this.#cells.entries()) {
            const { strength } = species[Math.floor(index / count)].forces[index % count];
            const chosen = index === this.#mine * count + this.#other;
            cell.className = strength < 0 ? "repels" : "attracts";
            cell.style.setProperty("--amount", `${Math.min(Math.abs(strength), 100)}%`);
            cell.textContent = count <= 10 && Math.abs(strength) < 1000 ? String(Math.round(strength)) : "";
            cell.ariaPressed = String(chosen);
            cell.tabIndex = chosen ? 0 : -1;
        }
        const mine = species[this.#mine];
        for (const [index, { key }] of NUMBERS.entries()) this.#sliders[index].show(mine.forces[this.#other][key]);
        this.#weight.show(mine.spawnWeight);
        this.#color.value = toHex(mine.color);
        for (const [role, index] of Object.entries({ mine: this.#mine, other: this.#other })) {
            for (const name of document.querySelectorAll(`[data-species=${role}]`)) {
                const dot = element("i", { className: "dot" });
                dot.style.color = toHex(species[index].color);
                name.replaceChildren(dot, `species ${index + 1}`);
            }
        }
    }
}
