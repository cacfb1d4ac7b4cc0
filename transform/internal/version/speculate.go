package version

// Speculate names the check of work arrays while a loop runs.
const Speculate = "speculate"
