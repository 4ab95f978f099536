export const $ = (selector) => document.querySelector(selector);
// Listeners capture, so they also hear events that do not bubble.
export const on = (name, handle) => document.addEventListener(name, handle, true);
