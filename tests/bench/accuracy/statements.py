"""Finds the releases in C or C++ source, and the way out that follows each.

It reads statements and no expressions, and expands no macro, so offsets are those of the file.
"""

import re
from dataclasses import dataclass, field
from typing import Container, Iterator

TOKEN = re.compile(
    r"""(?P<skip>/\*.*?\*/|//[^\n]*|^[ \t]*\#(?:\\\r?\n|/\*.*?\*/|[^\n])*)
    |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|->|::|\S""",
    re.S | re.M | re.X,
)
RELEASES = re.compile(
    r"free|destroy|delete|_del$|unref|decref|release|dealloc|_put$|close|deinit|cleanup", re.I
)
JUMPS = {"return", "goto", "break", "continue", "throw"}
NO_FUNCTION = {("=", "{"), ("__attribute__", "(")}
BRACKETS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Token:
    text: str
    offset: int
    line: int


@dataclass
class Statement:
    kind: str  # "block", "if", "loop", "switch", "label", "jump" or "plain".
    tokens: list[Token]
    parts: list["Statement"] = field(default_factory=list)

    @property
    def lines(self) -> range:
        return range(self.tokens[0].line, self.tokens[-1].line + 1)

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens[0].offset, self.tokens[-1].offset + 1

    def can_jump(self) -> bool:
        return self.kind == "jump" or any(part.can_jump() for part in self.parts)


@dataclass(frozen=True)
class Release:
    statement: Statement
    callee: str
    way_out: range  # Its lines. Empty if the source leaves more than one open.


@dataclass(frozen=True)
class Function:
    body: Statement
    releases: list[Release]


def tokens_of(text: str, active_lines: Container[int]) -> Iterator[Token]:
    line, offset = 1, 0
    for match in TOKEN.finditer(text):
        line += text.count("\n", offset, match.start())
        offset = match.start()
        if not match["skip"] and line in active_lines:
            yield Token(match[0], offset, line)


class Parser:
    def __init__(self, tokens: list[Token]):
        self.tokens, self.at = tokens, 0

    def peek(self, ahead: int = 0) -> str:
        index = self.at + ahead
        return self.tokens[index].text if index < len(self.tokens) else ""

    def skip(self) -> None:
        """One token, or a pair of brackets with all that they hold."""
        closing = BRACKETS.get(self.tokens[self.at].text)
        self.at += 1
        if closing:
            self.skip_past(closing)

    def skip_past(self, end: str) -> None:
        while self.peek() != end:
            self.skip()
        self.at += 1

    def statement(self) -> Statement:
        start = self.at
        kind, parts = self.kind_and_parts()
        return Statement(kind, self.tokens[slice(start, self.at)], parts)

    def kind_and_parts(self) -> tuple[str, list[Statement]]:
        word, parts = self.peek(), []
        if word == "{":
            self.at += 1
            while self.peek() != "}":
                parts.append(self.statement())
            self.at += 1
            return "block", parts
        if word in ("if", "try"):
            return "if", self.branches()
        if word == "do":
            self.at += 1
            parts.append(self.statement())
            self.skip_past(";")
            return "loop", parts
        if word == "case" or (word.isidentifier() and self.peek(1) == ":"):
            self.skip_past(":")
            return "label", []
        if word.isidentifier() and word not in JUMPS and self.peek(1) == "(":
            self.skip()
            self.skip()
            # Of other words, only a macro such as for_each has a statement after its brackets.
            if word in ("for", "while") or self.peek() == "{" or self.peek().isidentifier():
                return "switch" if word == "switch" else "loop", [self.statement()]
        while self.peek() not in (";", "}"):
            self.skip()
        self.at += self.peek() == ";"
        return "jump" if word in JUMPS else "plain", []

    def branches(self) -> list[Statement]:
        parts: list[Statement] = []
        others = "else" if self.peek() == "if" else "catch"
        while not parts or self.peek() == others:
            word = self.peek()
            self.skip()
            if word in ("if", "catch"):
                self.skip()
            parts.append(self.statement())
            if word == "else":
                break
        return parts

    def bodies(self) -> Iterator[Statement]:
        """Other braces are passed through, since classes and namespaces hold functions."""
        while self.peek():
            if self.peek() in (")", "const") and self.peek(1) == "{":
                self.at += 1
                yield self.statement()
            elif (self.peek(), self.peek(1)) in NO_FUNCTION:
                self.at += 1
                self.skip()
            else:
                self.at += 1


def callee_of(statement: Statement) -> str:
    """The last name of `a->b(...);`, or the word `delete`. Empty for any other statement."""
    text = " ".join(token.text for token in statement.tokens)
    call = re.fullmatch(r"(delete) .* ;|(?:\w+ (?:->|\.|::) )*(\w+) \( .*\) ;", text)
    return (call[1] or call[2]) if call and statement.kind == "plain" else ""


def releases_in(statement: Statement, way_out: range) -> Iterator[Release]:
    """From last to first. `way_out` is the one that control must take after the statement."""
    if RELEASES.search(callee := callee_of(statement)):
        yield Release(statement, callee, way_out)
    if statement.kind == "loop":
        way_out = range(0)
    for part in reversed(statement.parts):
        yield from releases_in(part, way_out)
        if statement.kind == "block" and part.can_jump():
            way_out = part.lines if part.kind == "jump" else range(0)


def functions_of(text: str, active_lines: Container[int]) -> list[Function]:
    """`active_lines` are those that the preprocessor's conditions leave in."""
    bodies = Parser(list(tokens_of(text, active_lines))).bodies()
    return [Function(body, list(releases_in(body, body.lines[-1:]))[::-1]) for body in bodies]
