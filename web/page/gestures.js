// The mouse and fingers on the picture.

/** @import { Player } from "./player.js" */

const PIXELS_PER_DOUBLING = 400; // of the wheel
const PIXELS_PER_LINE = 33;
const RIGHT_BUTTON = 2;
const MIDDLE_BUTTON = 4;

/** @type {(a: number[], b: number[]) => number[]} */
const difference = (a, b) => [a[0] - b[0], a[1] - b[1]];

/**
 * @param {HTMLElement} surface
 * @param {Player} player
 */
export function listenForGestures(surface, player) {
    /** @type {Map<number, number[]>} Where each pointer that is down was last. */
    const pointers = new Map();
    let pinched = false;

    /**
     * In heights of the picture, from its centre.
     * @param {MouseEvent} event
     */
    function placeOf(event) {
        const { left, top, width, height } = surface.getBoundingClientRect();
        return [(event.clientX - left - width / 2) / height, (event.clientY - top) / height - 0.5];
    }

    /**
     * One of two fingers has moved. What is between them stays between them.
     * @param {number[]} from
     * @param {number[]} to
     * @param {number[]} other
     */
    function pinch(from, to, other) {
        const factor = Math.hypot(...difference(to, other)) / Math.hypot(...difference(from, other));
        player.moveCamera("pan", (to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
        if (factor > 0 && Number.isFinite(factor))
            player.moveCamera("zoom_at", factor, (to[0] + other[0]) / 2, (to[1] + other[1]) / 2);
    }

    /**
     * @param {PointerEvent} event
     * @param {number[]} place
     * @param {number[]} move
     */
    function drag(event, place, move) {
        // A finger has no other button to turn a deep world with.
        const turns = event.pointerType === "touch" && player.rules.simulationSize.length === 3;
        if (event.buttons & MIDDLE_BUTTON || event.shiftKey || pinched) player.moveCamera("pan", ...move);
        else if (event.buttons & RIGHT_BUTTON || turns || player.paused) player.moveCamera("orbit", ...move);
        else player.stir(place, move);
    }

    surface.addEventListener("pointerdown", (event) => {
        surface.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, placeOf(event));
        pinched = pointers.size > 1;
    });
    surface.addEventListener("pointermove", (event) => {
        const from = pointers.get(event.pointerId);
        if (!from) return;
        const to = placeOf(event);
        pointers.set(event.pointerId, to);
        const other = [...pointers.values()].find((place) => place !== to);
        if (!other) drag(event, to, difference(to, from));
        else if (pointers.size === 2) pinch(from, to, other);
    });
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"]))
        surface.addEventListener(end, (event) => pointers.delete(event.pointerId));
    // A quick stroke would otherwise count as a fling, and the next tap on a button would only stop that.
    surface.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener(
        "wheel",
        (event) => {
            event.preventDefault();
            // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
            const unit = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? PIXELS_PER_LINE : event.ctrlKey ? 4 : 1;
            player.moveCamera("zoom_at", 2 ** ((-event.deltaY * unit) / PIXELS_PER_DOUBLING), ...placeOf(event));
        },
        { passive: false },
    );
}
