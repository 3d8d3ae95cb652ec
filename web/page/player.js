// Runs the simulator in real time on a canvas, and takes changes of its rules one after another.

/** @import { Rules, Simulator } from "./simulator.js" */

const MAX_PIXELS = 4_000_000;
// The browser would otherwise let the work pile up, and the controls would answer seconds late.
const MAX_FRAMES_IN_FLIGHT = 3;
const MAX_STEPS_PER_FRAME = 16;
const MAX_UNDO = 50;

/** Fires "rules" when they have changed, "frame" when the device has finished one, and "error" when one failed. */
export class Player extends EventTarget {
    paused = false;
    speed = 1;
    exposure = 0;
    tonemap = 1; // MYR_TONEMAP_ACES
    /** Since the last restart. */
    steps = 0;
    /** To the running rules. Empty if no link describes them. */
    link = "";
    /** @type {Rules[]} */
    #earlier = [];
    /** @type {((rules: Rules) => void)[]} */
    #edits = [];
    #canvas;
    /** @type {Promise<unknown>} */
    #queue = Promise.resolve();
    #tasks = 0;
    #framesInFlight = 0;
    #stale = true;
    #stepsOwed = 0;
    #lastTime = 0;
    /** @type {number[] | undefined} */
    #stir;

    /**
     * @param {Simulator} simulator
     * @param {HTMLCanvasElement} canvas It fills its parent.
     * @param {Rules} rules Those that `simulator` is running.
     */
    constructor(simulator, canvas, rules) {
        super();
        this.simulator = simulator;
        this.rules = rules;
        this.#canvas = canvas;
        new ResizeObserver(() => this.redraw()).observe(this.#stage);
        requestAnimationFrame((time) => this.#tick(time));
    }

    get #stage() {
        return /** @type {HTMLElement} */ (this.#canvas.parentElement);
    }

    get canUndo() {
        return this.#earlier.length > 0;
    }

    /** Whether the canvas shows all that was asked for. */
    get settled() {
        return this.#tasks === 0 && this.#framesInFlight === 0 && !this.#stale;
    }

    /**
     * Runs `task` when the simulator is free.
     * @template T
     * @param {(simulator: Simulator) => Promise<T>} task
     */
    run(task) {
        this.#tasks++;
        const result = this.#queue.then(() => task(this.simulator)).finally(() => this.#tasks--);
        this.#queue = result.catch(() => {});
        return result;
    }

    redraw() {
        this.#stale = true;
    }

    /**
     * @param {(rules: Rules, simulator: Simulator) => unknown} make Gives the new rules, from a copy of the old.
     * @param {{restarts?: boolean, undoable?: boolean, undoes?: boolean}} options
     */
    change(make, { restarts = false, undoable = false, undoes = false } = {}) {
        return this.run(async (simulator) => {
            const before = this.rules;
            try {
                this.rules = await simulator.apply(await make(structuredClone(before), simulator), restarts);
                this.link = await simulator.writeLink(this.rules);
                if (undoable) this.#earlier = [...this.#earlier, before].slice(-MAX_UNDO);
                if (undoes) this.#earlier.pop();
                if (restarts) this.steps = 0;
                this.redraw();
            } finally {
                // After a failure too, so that the controls go back to what is running.
                this.dispatchEvent(new Event("rules"));
            }
        });
    }

    /**
     * Changes the rules in place. Edits that come faster than they are applied go together.
     * @param {(rules: Rules) => void} alter
     */
    async edit(alter) {
        if (this.#edits.push(alter) > 1) return;
        await this.change((rules) => {
            for (const pending of this.#edits.splice(0)) pending(rules);
            return rules;
        });
    }

    undo() {
        return this.change((rules) => this.#earlier.at(-1) ?? rules, { restarts: true, undoes: true });
    }

    /** @returns {Promise<Blob | null>} A PNG file. */
    screenshot() {
        // A canvas can be read only in the task that drew it.
        return this.run(async () => {
            await this.#frame(0);
            return new Promise((resolve) => this.#canvas.toBlob(resolve));
        });
    }

    stepOnce() {
        return this.run(() => this.#step(1));
    }

    /** @param {Parameters<Simulator["steer"]>} gesture */
    moveCamera(...gesture) {
        this.run((simulator) => simulator.steer(...gesture).then(() => this.redraw()));
    }

    /**
     * Moves add up until the next step.
     * @param {number[]} place
     * @param {number[]} move
     */
    stir(place, move) {
        const [, , across, down] = this.#stir ?? [0, 0, 0, 0];
        this.#stir = [...place, across + move[0], down + move[1]];
    }

    /** @param {number} steps */
    async #step(steps) {
        const stir = this.#stir;
        this.#stir = undefined;
        if (stir) await this.simulator.steer("stir", ...stir);
        await this.simulator.step(steps);
        this.steps += steps;
        this.redraw();
    }

    /**
     * A slow device slows the simulation, rather than taking ever more steps for each frame.
     * @param {number} seconds
     */
    #stepsDue(seconds) {
        if (this.paused) return 0;
        const perSecond = this.speed / (this.rules.dt ?? 1 / 60);
        const most = Math.min(Math.ceil(perSecond / 60 - 1e-6), MAX_STEPS_PER_FRAME);
        this.#stepsOwed += seconds * perSecond;
        const steps = Math.max(Math.min(Math.round(this.#stepsOwed), most), 0);
        this.#stepsOwed = Math.min(this.#stepsOwed - steps, 0.5);
        return steps;
    }

    /** @param {number} time */
    #tick(time) {
        requestAnimationFrame((next) => this.#tick(next));
        if (this.#tasks > 0 || this.#framesInFlight >= (this.simulator.isCpu ? 1 : MAX_FRAMES_IN_FLIGHT)) return;
        const steps = this.#stepsDue((time - this.#lastTime) / 1000);
        this.#lastTime = time;
        if (steps === 0 && !this.#stale) return;
        this.#framesInFlight++;
        this.run(() => this.#frame(steps))
            .then(() => this.simulator.device.queue.onSubmittedWorkDone())
            .then(() => this.dispatchEvent(new Event("frame")))
            .catch((error) => {
                this.paused = true;
                this.#stale = false;
                this.dispatchEvent(new ErrorEvent("error", { error }));
            })
            .finally(() => this.#framesInFlight--);
    }

    /** @param {number} steps */
    async #frame(steps) {
        if (steps > 0) await this.#step(steps);
        this.#stale = false;
        const { clientWidth: width, clientHeight: height } = this.#stage;
        if (width === 0 || height === 0) return;
        const density = Math.min(
            this.simulator.isCpu ? 1 : 2,
            devicePixelRatio,
            Math.sqrt(MAX_PIXELS / (width * height)),
        );
        await this.simulator.draw(
            this.#canvas,
            Math.ceil(width * density),
            Math.ceil(height * density),
            this.exposure,
            this.tonemap,
        );
    }
}
