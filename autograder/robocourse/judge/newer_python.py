"""What a newer Python has and an older one lacks. It imports only the standard library."""

import ast
import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress

Version = tuple[int, int]
NEWER_NAMES: dict[str, Version] = {
    "itertools.batched": (3, 12),
    "math.sumprod": (3, 12),
    "random.binomialvariate": (3, 12),
    "typing.override": (3, 12),
    "copy.replace": (3, 13),
    "math.fma": (3, 13),
    "heapq.heappush_max": (3, 14),
    "heapq.heappop_max": (3, 14),
}


def newer_syntax(text: str, python: Version) -> Iterator[tuple[int, str]]:
    """Each line that this Python can read and `python` cannot, with what is new in it."""
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass  # the loader reports that
    else:
        try:
            ast.parse(text, feature_version=python)
        except SyntaxError as error:
            yield error.lineno or 1, f"this syntax ({error.msg})"
    if python < (3, 12):
        # `feature_version` does not cover the rules for f-strings.
        with suppress(tokenize.TokenError, SyntaxError):
            yield from _newer_f_strings(text)


def _newer_f_strings(text: str) -> Iterator[tuple[int, str]]:
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind, line = tokenize.tok_name[token.type], token.start[0]
        if kind == "FSTRING_END":
            quotes.pop()
        elif quotes and (kind != "FSTRING_MIDDLE" or len(quotes) > 1):
            around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
            if any(quote in token.string for quote in around):
                yield line, "an f-string that has its own kind of quotes inside its braces"
            elif "\\" in token.string:
                yield line, "an f-string that has a backslash inside its braces"
            elif kind == "COMMENT" or (kind == "NL" and len(quotes[0]) == 1):
                yield line, "an f-string that has a comment or a line break inside its braces"
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
