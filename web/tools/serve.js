// Serves the files of one folder on loopback. Usage: node serve.js FOLDER PORT
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = new Map([
    [".html", "text/html; charset=utf-8"],
    [".css", "text/css"],
    [".js", "text/javascript"],
    [".svg", "image/svg+xml"],
    [".wasm", "application/wasm"],
]);

/**
 * @param {string} folder
 * @param {number} port 0 takes a free one.
 */
export async function serve(folder, port) {
    const server = createServer(async (request, response) => {
        const name = request.url?.split("?")[0].slice(1) || "index.html";
        try {
            // Only names from the listing become paths.
            if (!(await readdir(folder)).includes(name)) throw new Error("no such file");
            const body = await readFile(join(folder, name));
            const type = TYPES.get(extname(name)) ?? "application/octet-stream";
            response.writeHead(200, { "Content-Type": type, "Cache-Control": "no-cache" }).end(body);
        } catch {
            response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found\n");
        }
    });
    await once(server.listen(port, "127.0.0.1"), "listening");
    const address = /** @type {import("node:net").AddressInfo} */ (server.address());
    return { server, url: `http://127.0.0.1:${address.port}/` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
    const [folder, port] = process.argv.slice(2);
    try {
        console.log(`Particle Life is at ${(await serve(folder, Number(port))).url} (Ctrl+C stops the server)`);
    } catch (error) {
        console.error(`myriad: cannot serve on port ${port}; try "scripts/web serve PORT". ${error}`);
        process.exitCode = 1;
    }
}
