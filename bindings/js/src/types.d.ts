/** World coordinates, in blocks. Y is up. */
export type Position = readonly [number, number, number] | readonly number[];

/** A whole number from 0. Use a bigint from 2^53 on. */
export type Uint64 = number | bigint;

export interface ViewerSettings {
    /** Who it is, to a log or to a server with no token key. A token or a game's own connection says so itself. */
    name?: string;
    /** A server's token. A function is asked at each joining, so that it can give a newer one. */
    token?: string | (() => string);
    /** Where it is at first, which decides what is in range. */
    at?: Position;
    world?: string;
    /** The most that it will show. A server can lower them. */
    caps?: Caps;
    /** Multiplies the work and the memory that a server may cost it. */
    allowance?: number;
    /** Of a server's timeline, to keep in memory for `rewind`. At most 600. */
    rewindSeconds?: number;
    /** Called once for each sound, contact or death that an effect marks, at the end of the call that reaches it. */
    onSound?: (sound: Sound) => void;
    /** Told of damage in a log, and the like. By default, `console.warn` is. */
    onWarning?: (message: string) => void;
}

/** A game's own connection. It may lose, repeat and reorder datagrams, but must not let them be forged or altered. */
export interface LineSettings {
    /** Carries one datagram to the server's end of the line. */
    send: (datagram: Uint8Array<ArrayBuffer>) => void;
    /** The most that the game can carry in one message, from 256. No datagram is over 1,200 in any case. */
    datagramBytes?: number;
}

/** What is left out has no cap. */
export interface Caps {
    particles?: number;
    perEmitter?: number;
    /** By layer, from 0 to 15. */
    layers?: readonly (number | null | undefined)[];
    /** Bytes a second from the server. */
    byteRate?: number;
    /** Live particles that collide. */
    colliding?: number;
    /** Live particles that are attracted, times open attractors. */
    attractorPairs?: number;
    /** Which particles go without. The default is "thin". */
    policy?: "thin" | "drop_new" | "evict_oldest";
    /** No effects but the essential ones. */
    off?: boolean;
}

export interface Link {
    /** A server that is "lost" or has "ended" its timeline is called again until one answers. */
    state: "connecting" | "connected" | "lost" | "ended";
    /** Why the WebSocket is closed, or else "". */
    reason: string;
    /** Seconds, as the server last reported; 0 until it has. */
    roundTrip: number;
    /** Seconds that the picture waits, to allow for jitter. */
    delay: number;
    bytesReceived: number;
    rejoins: number;
}

/** Angles are degrees about y, x and z, anticlockwise from each axis's tip. */
export interface Pose {
    at: Position;
    yaw?: number;
    pitch?: number;
    roll?: number;
}

/** One playing of an effect, on this viewer alone. */
export interface EffectEvent {
    /** From the entity, if there is one. */
    at?: Position;
    /** What it follows. `Viewer.place` must have placed it. */
    entity?: Uint64;
    /** The server's event of the same effect and key takes over from this one. */
    key?: Uint64;
    /** What it aims at, such as the far end of a beam. `at` is from the entity, if there is one. */
    target?: { at?: Position; entity?: Uint64 };
    seed?: Uint64;
    /** Numbers, and arrays for vectors and colours. Those that the effect does not read are ignored. */
    params?: Record<string, number | boolean | readonly number[]>;
    /** Turns the effect's y axis to this. */
    normal?: Position;
    /** Blocks a second, added to each particle's. */
    velocity?: Position;
    /** A burst of this many, in place of the effect's own births. */
    count?: number;
}

/** A moment that an effect has marked with a name, such as a contact or a death. */
export interface Sound {
    /** The same on every viewer. */
    id: string;
    tick: number;
    name: string;
    position: [number, number, number];
    emitter: string;
    effect: string;
    /** Of what its particle was touching; all 0 if that was nothing. */
    normal: [number, number, number];
    /** A collider's surface, or a block's name. */
    surface: string;
    /** Of its particle before any contact, in blocks a second. */
    speed: number;
}

/** By default from the origin, in perspective, along -z. Its axes are of length 1 and square to each other. */
export interface View {
    eye?: Position;
    right?: Position;
    up?: Position;
    back?: Position;
    /** Degrees from the bottom of the picture to the top (45). */
    fieldOfView?: number;
    /** Blocks (0.05). */
    nearest?: number;
    /** Blocks (Infinity). */
    farthest?: number;
    /** Above 0, the view is orthographic and shows this many blocks from bottom to top. */
    height?: number;
}

export interface DrawSettings {
    /** Blocks from the eye beyond which only essential effects are drawn. */
    distance?: number;
    /** List the blocks and colliders too, for a host that does not draw its own. */
    blocks?: boolean;
    /** The picture's height, for effects that have `min_pixels` (1080). */
    pixels?: number;
    /** What the host can draw beyond plain quads and meshes. The list has nothing that needs any other. */
    features?: { blends?: boolean; mapping?: boolean; shading?: boolean; decals?: boolean; distortion?: boolean };
}

/**
 * What to draw, and in what order. Places are measured from the view's eye. Its typed arrays are views of the
 * module's memory, and last only until you next call a viewer or return to the event loop.
 */
export interface DrawList {
    materials: Material[];
    /**
     * 20 words each. As floats: position (3), axes (9) and uv (4). Then 4 bytes of colour, 4 bytes of colour at the
     * right edge, the material's index in 32 bits, and light and glow in 16 bits each.
     */
    sprites: Float32Array;
    /**
     * 13 floats for each sprite: offset (2), tiling (2), next cell (2), next share, dissolve, custom (4) and
     * emissive. It is empty unless a material `hasDetails`.
     */
    details: Float32Array;
    /** Indices of the sprites, in the order in which they must be drawn. */
    order: Uint32Array;
    batches: Batch[];
    /** 7 floats each: position (3), radius and colour (3). */
    lights: Float32Array;
}

/** A run of `DrawList.order` whose sprites are all quads, all decals or all of one mesh. */
export interface Batch {
    pass: "blocks" | "solid" | "translucentBlocks" | "alpha" | "additive" | "distortion";
    first: number;
    count: number;
}

export type TextureMap = "texture" | "mask" | "ramp" | "normalMap";

/** Each of its maps is the SHA-256 of an image, for `Viewer.texture`. Colours are 4 bytes. */
export interface Material extends Record<TextureMap, string | null> {
    blend: "alpha" | "additive" | "cutout" | "opaque" | "multiply" | "subtract" | "distort";
    shading: "faces" | "up" | "none";
    smooth: boolean;
    softness: number;
    shadows: boolean;
    tag: string;
    hasDetails: boolean;
    /** In place of a quad. A vertex is 16 bytes: 3 floats and a colour. `uvs` and `normals` may be empty. */
    mesh: { vertices: Uint8Array; uvs: Float32Array; normals: Float32Array; twoSided: boolean } | null;
    edge: { width: number; color: number[]; emissive: number };
    rim: { color: number[]; alpha: number[]; power: number };
    distortion: number;
    decalAngle: number;
}

/** Rows of RGBA from the top, premultiplied by alpha. */
export interface Texels {
    width: number;
    height: number;
    pixels: Uint8Array;
}
