function showTide(level) {}
function reset() {}
