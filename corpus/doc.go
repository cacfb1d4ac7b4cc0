// Package corpus holds the evidence that restructure is right: test programs,
// and tests that compile and run what it makes of them. See README.md.
package corpus
