// Times the page's step beside the original's method (life_nine_bins.comp), in one browser and on the same particles.
// Usage: node bench.js [--gpu] [PRESET...]
import { parseArgs } from "node:util";
import { launch, playerOf } from "./chromium.js";

const LEAST_SPEEDUP = 3;
const SETTLING_STEPS = 200;
const ROUNDS = 7;
// Both have the default density and a whole number of the original's bins.
const GPU_SYSTEM = { particleCount: 65536, simulationSize: [1024, 576] };
const CPU_SYSTEM = { particleCount: 8192, simulationSize: [384, 192] };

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

const { values, positionals } = parseArgs({ options: { gpu: { type: "boolean" } }, allowPositionals: true });
const { browser, url, close } = await launch({ onGpu: values.gpu });
try {
    const page = await browser.newPage({ viewport: { width: 320, height: 240 }, reducedMotion: "reduce" });
    await page.goto(url);
    const player = await playerOf(page);
    const [name, isCpu] = await player.evaluate(({ simulator }) => [simulator.deviceName, simulator.isCpu]);
    const system = isCpu ? CPU_SYSTEM : GPU_SYSTEM;
    const steps = isCpu ? 2 : 64;
    console.log(
        `Chromium ${browser.version()} on ${name}: ${system.particleCount} particles after ${SETTLING_STEPS} steps`,
    );
    for (const preset of positionals.length > 0 ? positionals : ["plankton"]) {
        await player.evaluate(
            (player, { preset, system }) =>
                player.change(async (_, simulator) => ({ ...(await simulator.readPreset(preset)), ...system }), {
                    restarts: true,
                }),
            { preset, system },
        );
        await timeSteps(player, { steps: SETTLING_STEPS, nineBins: false });
        await timeSteps(player, { steps: 1, nineBins: true });
        // The methods take turns, so that they meet the same clumps and the same load on the machine.
        const [ours, baseline] = /** @type {number[][]} */ ([[], []]);
        for (let round = 0; round < ROUNDS; round++) {
            ours.push(await timeSteps(player, { steps, nineBins: false }));
            baseline.push(await timeSteps(player, { steps, nineBins: true }));
        }
        const speedup = median(baseline) / median(ours);
        const times = `step ${median(ours).toPrecision(3)} ms, baseline ${median(baseline).toPrecision(3)} ms`;
        console.log(`${preset}: ${times}, ${speedup.toFixed(1)} times (at least ${LEAST_SPEEDUP} wanted)`);
        if (speedup < LEAST_SPEEDUP) process.exitCode = 1;
    }
} finally {
    await close();
}
