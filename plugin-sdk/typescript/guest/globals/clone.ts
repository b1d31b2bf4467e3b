import structuredClone from "core-js-pure/actual/structured-clone.js";

Object.assign(globalThis, { structuredClone });
