"""How often the first answer is the line to fix. docs/accuracy.md has the method."""
