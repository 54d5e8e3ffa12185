"""Long trials of the native recorder on real programs. docs/design/trials.md lists them."""
