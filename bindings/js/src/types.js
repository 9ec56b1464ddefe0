// types.d.ts has the types. This file lets index.js export them.
export {};
