// The module that the build makes of the C.
export interface MyriadModule {
    ccall(
        name: string,
        result: string | null,
        types: string[],
        values: number[],
        options: { async: true },
    ): Promise<number>;
    stringToNewUTF8(text: string): number;
    UTF8ToString(pointer: number): string;
    _malloc(size: number): number;
    _free(pointer: number): void;
    HEAPU8: Uint8Array<ArrayBuffer>;
}

export default function createModule(settings: { preinitializedWebGPUDevice: GPUDevice }): Promise<MyriadModule>;
