// What Emscripten makes of module.cpp. <sparkwire/simulation.hpp> says what each call does.

/** Instances that are drawn alike. The numbers are those of <sparkwire/material.hpp>. */
export interface Group {
    /** The SHA-256 of a PNG in hexadecimal, or "" for white. */
    texture: string;
    blend: number;
    facing: number;
    smooth: boolean;
    shading: number;
    /** Vertices of triangles, each three floats and four bytes of colour; null for a quad or a block. */
    mesh: Uint8Array | null;
    /** Twenty floats for each instance, a tick ago and now. */
    before: Float32Array;
    now: Float32Array;
}

export interface Simulation {
    lookFrom(x: number, y: number, z: number): void;
    feed(records: Uint8Array, last: number): Uint8Array<ArrayBuffer>[];
    addAsset(hash: Uint8Array, bytes: Uint8Array): void;
    step(): boolean;
    skipTo(tick: number): boolean;
    restart(): void;
    tick(): number | null;
    tickRate(): number;
    particleCount(): number;
    digest(): string;
    particles(): Group[];
    blocks(): Group[];
    blocksRevision(): string;
}

export default function load(): Promise<{ Simulation: new (name: string, world: string) => Simulation }>;
