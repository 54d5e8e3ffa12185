"""Long trials of the native recorder on real programs and systems. docs/trials.md lists them."""
