// A long form that comes back with a problem opens at that problem, which may be screens away.
document.querySelector(".errorlist")?.scrollIntoView({ block: "center" });
