// Small parts of the page. Text goes in as text, never as markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
    const made = document.createElement(tag);
    Object.assign(made, properties);
    made.append(...children);
    return made;
}

/**
 * Shows a line over the picture. A problem stays until it is clicked or replaced.
 * @param {string} text
 * @param {"notice" | "problem"} kind
 */
export function say(text, kind = "notice") {
    const line = element("button", { className: `message ${kind}` }, text);
    line.addEventListener("click", () => line.remove());
    line.addEventListener("animationend", () => line.remove());
    byId("messages", HTMLElement).replaceChildren(line);
}

/** @param {unknown} error */
export function complain(error) {
    say(error instanceof Error ? error.message : String(error), "problem");
}

/**
 * @typedef {object} SliderOptions
 * @property {string} label
 * @property {number} min Of the slider. Any number may be typed.
 * @property {number} max
 * @property {number} step A logarithmic slider's is in doublings.
 * @property {boolean} [logarithmic]
 * @property {boolean} [whole]
 * @property {boolean} [onRelease] For a change that is costly or loses something on the way.
 * @property {(value: number) => void} onChange
 */

/**
 * Adds a slider with a number box, and gives the function that shows a value in both.
 * @param {HTMLElement} parent
 * @param {SliderOptions} options
 */
export function addSlider(parent, { label, min, max, step, logarithmic, whole, onRelease, onChange }) {
    /** @param {number} value */
    const toTrack = (value) => String(logarithmic ? Math.log2(value) : value);
    const box = element("input", { type: "number", step: whole ? "1" : "any" });
    const track = element("input", { type: "range", min: toTrack(min), max: toTrack(max), step: String(step) });
    track.ariaLabel = label;
    const row = element("div", { className: "slider" }, element("label", {}, label, box), track);
    parent.append(row);
    let shown = min;
    let typing = false;

    /** @param {number} value */
    const rounded = (value) => (whole ? Math.round(value) : Number(value.toPrecision(4)));
    const trackValue = () => rounded(logarithmic ? 2 ** track.valueAsNumber : track.valueAsNumber);
    /** @param {number} value */
    function display(value) {
        box.value = String(rounded(value));
        track.value = toTrack(value);
        track.ariaValueText = box.value;
        const share = (track.valueAsNumber - Number(track.min)) / (Number(track.max) - Number(track.min));
        track.style.setProperty("--share", String(share));
    }
    track.addEventListener("input", () => display(trackValue()));
    track.addEventListener(onRelease ? "change" : "input", () => onChange(trackValue()));
    for (const type of ["input", "change", "blur"]) {
        box.addEventListener(type, () => {
            typing = type === "input";
        });
    }
    box.addEventListener("change", () => (box.value === "" ? display(shown) : onChange(box.valueAsNumber)));
    return {
        row,
        /** @param {number} value */
        show(value) {
            shown = value;
            // The answer to an earlier move must not pull the slider from under the finger, nor wipe what is typed.
            if (!typing && !track.matches(":active")) display(value);
        },
    };
}
