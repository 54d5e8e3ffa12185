"""How often the first answer is the line to fix.

docs/design/measuring-accuracy.md has the method.
"""
