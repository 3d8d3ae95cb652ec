// The C simulator (src/session.c) on a WebGPU device. Rules cross as the objects of the rules file.
import createModule from "./myriad.js";

/**
 * @typedef {{strength: number, radius: number, collisionStrength: number, collisionRadius: number}} Force
 * @typedef {{color: number[], spawnWeight: number, forces: Force[]}} Species
 * @typedef {object} Rules
 * @property {number} particleCount
 * @property {number[]} simulationSize
 * @property {number} friction
 * @property {number} centralForce
 * @property {boolean} symmetricForces
 * @property {boolean} loopingBorders
 * @property {number} seed
 * @property {Species[]} species
 * @property {"linear" | "tent"} [forceLaw]
 * @property {number} [dt]
 * @property {number} [annealSeconds]
 */

const WORDS = 7; // of a myr_life_particle

export class NoWebGpuError extends Error {}

async function openDevice() {
    if (!isSecureContext) throw new NoWebGpuError("Browsers offer WebGPU only to pages on HTTPS or localhost.");
    if (!navigator.gpu) throw new NoWebGpuError("This browser does not have WebGPU.");
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new NoWebGpuError("This browser has WebGPU turned off, or cannot use this graphics card.");
    const { info, limits } = adapter;
    const most = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 30);
    return {
        device: await adapter.requestDevice({
            requiredLimits: { maxStorageBufferBindingSize: most, maxBufferSize: most },
        }),
        name: info.description || `${info.vendor} ${info.architecture}`.trim() || "the GPU",
        isCpu: Boolean(info.isFallbackAdapter),
        most,
    };
}

/** The C can be suspended in only one call at a time, so wait for each method before the next. */
export class Simulator {
    #module;
    #session = 0;

    /**
     * @param {import("./myriad.js").MyriadModule} module
     * @param {{device: GPUDevice, name: string, isCpu: boolean}} gpu
     */
    constructor(module, { device, name, isCpu }) {
        this.#module = module;
        this.device = device;
        this.deviceName = name;
        this.isCpu = isCpu;
    }

    static async open() {
        const gpu = await openDevice();
        const simulator = new Simulator(await createModule({ preinitializedWebGPUDevice: gpu.device }), gpu);
        simulator.#session = await simulator.#invoke("open", [gpu.name, gpu.isCpu, gpu.most]);
        if (!simulator.#session) throw new Error("out of memory");
        return simulator;
    }

    /**
     * @param {string} name
     * @param {(number | boolean | string)[]} values
     */
    async #invoke(name, values) {
        const module = this.#module;
        const words = values.map((value) =>
            typeof value === "string" ? module.stringToNewUTF8(value) : Number(value),
        );
        try {
            return await module.ccall(`session_${name}`, "number", [], words, { async: true });
        } finally {
            for (const [index, value] of values.entries()) if (typeof value === "string") module._free(words[index]);
        }
    }

    /**
     * @param {string} name
     * @param {(number | boolean | string)[]} values
     */
    #call(name, ...values) {
        return this.#invoke(name, [this.#session, ...values]);
    }

    /**
     * @param {string} name
     * @param {(number | boolean | string)[]} values
     */
    async #checked(name, ...values) {
        const result = await this.#call(name, ...values);
        if (!result) throw new Error(this.#module.UTF8ToString(await this.#call("error")));
        return result;
    }

    /** @param {unknown} rules */
    #setDraft(rules) {
        return this.#checked("read_file", JSON.stringify(rules));
    }

    /** @returns {Promise<Rules>} */
    async #getDraft() {
        return JSON.parse(this.#module.UTF8ToString(await this.#checked("write_file")));
    }

    async presetNames() {
        const names = [];
        for (;;) {
            const name = this.#module.UTF8ToString(await this.#call("preset_name", names.length));
            if (!name) return names;
            names.push(name);
        }
    }

    /** @param {string} name */
    async readPreset(name) {
        await this.#checked("read_preset", name);
        return this.#getDraft();
    }

    /** @param {string} link A whole link, or its query. */
    async readLink(link) {
        await this.#checked("read_link", link);
        return this.#getDraft();
    }

    /**
     * Empty if the species are not those of the seed.
     * @param {Rules} rules
     */
    async writeLink(rules) {
        await this.#setDraft(rules);
        return this.#module.UTF8ToString(await this.#checked("write_link"));
    }

    /**
     * Gives the rules as one of the library's editing functions leaves them.
     * @param {Rules} rules
     * @param {"generate_species" | "set_species_count" | "set_symmetry" | "fit_world"} edit
     * @param {(number | boolean)[]} values
     */
    async edited(rules, edit, ...values) {
        await this.#setDraft(rules);
        await this.#call(edit, ...values);
        return this.#getDraft();
    }

    /**
     * Checks the rules, runs them from now on, and gives them as a rules file would hold them. A failure changes nothing.
     * @param {unknown} rules
     * @param {boolean} restarts
     */
    async apply(rules, restarts) {
        await this.#setDraft(rules);
        await this.#checked("apply", restarts);
        return this.#getDraft();
    }

    /**
     * Stirs, or moves the camera. Places and moves are in heights of the picture, from its centre.
     * @param {"stir" | "pan" | "orbit" | "zoom_at" | "toggle_framing"} gesture
     * @param {number[]} values
     */
    async steer(gesture, ...values) {
        await this.#call(gesture, ...values);
    }

    /**
     * Queues the steps without waiting for the device.
     * @param {number} steps
     * @param {boolean} nineBins Whether to use the original's method, for comparison.
     */
    async step(steps, nineBins = false) {
        await this.#checked("step", steps, nineBins);
    }

    /**
     * @param {HTMLCanvasElement} canvas It may become a little wider than `width`.
     * @param {number} width
     * @param {number} height
     * @param {number} exposure In stops.
     * @param {number} tonemap A myr_tonemap.
     */
    async draw(canvas, width, height, exposure, tonemap) {
        await this.#checked("draw", `#${canvas.id}`, width, height, exposure, tonemap);
    }

    /** Each is x, y, z, vx, vy, vz and species. */
    async particles() {
        const count = await this.#call("particle_count");
        const first = await this.#checked("read_particles");
        const floats = new Float32Array(this.#module.HEAPU8.buffer, first, count * WORDS);
        const integers = new Uint32Array(floats.buffer, first, count * WORDS);
        return Array.from({ length: count }, (_, index) => {
            const last = (index + 1) * WORDS - 1;
            return [...floats.subarray(index * WORDS, last), integers[last]];
        });
    }

    /** @param {number[][]} particles To replace those that are running. */
    async setParticles(particles) {
        const first = this.#module._malloc(4 * WORDS * particles.length);
        if (!first) throw new Error("out of memory");
        const floats = new Float32Array(this.#module.HEAPU8.buffer, first, particles.length * WORDS);
        const integers = new Uint32Array(floats.buffer, first, floats.length);
        for (const [index, particle] of particles.entries()) {
            floats.set(particle, index * WORDS);
            integers[(index + 1) * WORDS - 1] = particle[WORDS - 1];
        }
        await this.#checked("write_particles", first, particles.length).finally(() => this.#module._free(first));
    }
}
