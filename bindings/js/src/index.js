export { load } from "./module.js";
export * from "./types.js";
export { Viewer } from "./viewer.js";
