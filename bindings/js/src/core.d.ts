// The types of what Emscripten makes of module/exports.cpp. Every function returns an Error in place of throwing it.
import type * as types from "./types.js";

export interface Status {
    tick: number | null;
    tickRate: number;
    earliestTick: number | null;
    latestTick: number | null;
    rewound: boolean;
    complete: boolean;
    ended: boolean;
    waitingEmitters: number;
    particleCount: number;
}

export interface Picture extends types.DrawSettings {
    view: types.View;
    aspect: number;
    /** From the view's axes to clip space, column by column. */
    projection: number[];
    /** x, y, width and height, in pixels from the bottom left. */
    viewport: number[];
    blocksOnlyHide: boolean;
    reversedDepth: boolean;
    hdr: "none" | "bloom" | "linear";
}

export interface Target {
    framebuffer: number;
    colorFormat: number;
    depthFormat: number;
    multisampled: boolean;
}

export interface CoreRenderer {
    draw(picture: Picture, target: Target): number | Error;
    delete(): void;
}

export interface CoreViewer {
    receive(datagram: Uint8Array): void | Error;
    take(): Uint8Array<ArrayBuffer> | null | Error;
    advance(seconds: number): void | Error;
    seek(tick: number): void | Error;
    settle(tick: number): boolean | Error;
    rewind(tick: number): boolean | Error;
    returnToPresent(): void | Error;
    lookFrom(at: types.Position, world: string | undefined): void | Error;
    setCaps(caps: types.Caps): void | Error;
    place(entity: types.Uint64, pose: types.Pose): void | Error;
    play(effect: string, event: types.EffectEvent, once: boolean): boolean | Error;
    stop(key: types.Uint64): boolean | Error;
    cancel(key: types.Uint64): boolean | Error;
    drawList(view: types.View, aspect: number, settings: types.DrawSettings): types.DrawList | Error;
    texture(material: number, map: types.TextureMap): types.Texels | null | Error;
    status(): Status | Error;
    link(): (Omit<types.Link, "state" | "reason"> & { connected: boolean }) | null | Error;
    digest(): string | Error;
    sight(from: types.Position, to: types.Position): number | Error;
    makeRenderer(): CoreRenderer | Error;
    delete(): void;
}

export type Source = { log: Uint8Array; name: string } | { name: string } | { datagramBytes: number };

export interface Core {
    openViewer(source: Source, settings: object, sounds: types.Sound[]): CoreViewer | Error;
    /** Emscripten's tables of WebGL's contexts and objects. */
    GL: {
        framebuffers: (WebGLFramebuffer | null)[];
        getNewId(table: unknown[]): number;
        registerContext(gl: WebGL2RenderingContext, attributes: object): number;
        makeContextCurrent(context: number): void;
        deleteContext(context: number): void;
    };
}

export default function createCore(given: object): Promise<Core>;
