// Times the page's step beside the original's method (life_nine_bins.comp), in one browser and on the same particles.
// Usage: node bench.js [--gpu] [PRESET...]
import { parseArgs } from "node:util";
import { launch, playerOf } from "./chromium.js";
import { native, nativeParticles } from "./native.js";

const LEAST_SPEEDUP = 3;
const SETTLING_STEPS = 200;
const ROUNDS = 5;

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Milliseconds for each step by the wall clock, from the call until the device has finished.
 * @param {Awaited<ReturnType<typeof playerOf>>} player
 * @param {{steps: number, nineBins: boolean}} run
 */
function timeSteps(player, run) {
    return player.evaluate(
        (player, { steps, nineBins }) =>
            player.run(async (simulator) => {
                await simulator.device.queue.onSubmittedWorkDone();
                const start = performance.now();
                await simulator.step(steps, nineBins);
                await simulator.device.queue.onSubmittedWorkDone();
                return (performance.now() - start) / steps;
            }),
        run,
    );
}

/**
 * The methods take turns, so that they meet the same clumps and the same load on the machine.
 * @param {Awaited<ReturnType<typeof playerOf>>} player
 * @param {string} link
 * @param {number} steps In a round.
 */
async function compare(player, link, steps) {
    await player.evaluate(
        async (player, { link, json }) => {
            await player.change((_, simulator) => simulator.readLink(link), { restarts: true });
            await player.run((simulator) => simulator.setParticles(JSON.parse(json)));
        },
        { link, json: JSON.stringify(nativeParticles(link, SETTLING_STEPS)) },
    );
    const [ours, baseline] = /** @type {number[][]} */ ([[], []]);
    // The first round compiles the shaders.
    for (let round = 0; round <= ROUNDS; round++) {
        ours.push(await timeSteps(player, { steps, nineBins: false }));
        baseline.push(await timeSteps(player, { steps, nineBins: true }));
    }
    return [median(ours.slice(1)), median(baseline.slice(1))];
}

const { values, positionals } = parseArgs({ options: { gpu: { type: "boolean" } }, allowPositionals: true });
const { browser, url, close } = await launch({ onGpu: values.gpu });
try {
    const page = await browser.newPage({ viewport: { width: 320, height: 240 }, reducedMotion: "reduce" });
    await page.goto(url);
    const player = await playerOf(page);
    const [name, isCpu] = await player.evaluate(({ simulator }) => [simulator.deviceName, simulator.isCpu]);
    console.log(`Chromium ${browser.version()} on ${name}: 65,536 particles after ${SETTLING_STEPS} steps`);
    for (const system of positionals.length > 0 ? positionals : ["default"]) {
        const link = native(...(system === "default" ? [] : ["--preset", system]), "--print-link").trim();
        const [ours, baseline] = await compare(player, link, isCpu ? 1 : 64);
        const times = `step ${ours.toFixed(2)} ms, baseline ${baseline.toFixed(2)} ms`;
        console.log(`${system}: ${times}, ${(baseline / ours).toFixed(1)} times (at least ${LEAST_SPEEDUP} wanted)`);
        if (baseline / ours < LEAST_SPEEDUP) process.exitCode = 1;
    }
} finally {
    await close();
}
