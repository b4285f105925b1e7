// Package bench has the function's benchmarks, on requests that it generates. See docs/performance.md.
package bench
