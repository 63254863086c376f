// Package bench measures curator side by side with git and Hermes. Run it with make bench.
//
// A benchmark reports ratios and never fails on one: docs/performance.md holds the targets and the figures.
package bench
