"""Time and peak memory of leaml and its peers. See docs/performance.md."""
