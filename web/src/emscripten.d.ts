// What Emscripten gives a library such as json.js.
declare function addToLibrary(library: object): void;
declare function UTF8ToString(pointer: number, maxBytes?: number): string;
declare function stringToUTF8(text: string, pointer: number, maxBytes: number): void;
declare function stringToNewUTF8(text: string): number;
declare function _free(pointer: number): void;

// json.js's own $Json.
declare const Json: {
    // biome-ignore lint/suspicious/noExplicitAny: as JSON.parse gives them
    values: any[];
    strings: number[];
    owners: number;
    lend(value: unknown): number;
    give(value: unknown): number;
    release(handle: number): void;
};
