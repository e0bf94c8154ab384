"""Prepare sqlglot's tokens, so that a column may have any name and a function is parsed as it is written."""

import re
from collections.abc import Callable

from sqlglot.dialects.sqlite import SQLite
from sqlglot.tokenizer_core import Token, TokenType

from ...text.refusals import ExpressionError

# Each name becomes a quoted identifier, whose first letter says how it was written.
FUNCTION = "f"
NAME = "n"
DOUBLE_QUOTED = "q"

_WORD = re.compile(r"[@$]?[^\W\d][\w.]*")
_BARE_DATE = re.compile(r"(?:\d{4}-\d\d(?:-\d\d)?|\d\d?/\d\d?/\d{4}|\d{4}/\d\d?/\d\d?)\b")
_COMPARISONS = frozenset(("=", "==", "!=", "<>", "<", "<=", ">", ">="))
_VALUE_WORDS = frozenset(("null", "true", "false"))
_CLOCK_WORDS = frozenset(("current_date", "current_time", "current_timestamp"))
_CALLS_WITH_KEYWORDS = frozenset(("cast", "try_cast", "extract", "position"))
_QUERY_WORDS = frozenset(("select", "with", "values"))
_TYPED_LITERALS = frozenset(("date", "time", "timestamp", "timestamptz", "datetime", "interval"))
_OPERATOR_WORDS = frozenset(
    "and or is in like ilike glob regexp rlike between when then else escape from for div xor".split()
)
_BEFORE_A_KEYWORD = (TokenType.ALIAS, TokenType.DCOLON, TokenType.COLLATE)
_OPERAND_ENDS = (TokenType.STRING, TokenType.NUMBER, TokenType.HEX_STRING, TokenType.R_PAREN)
_AFTER_A_COLUMN = (TokenType.IS, TokenType.IN, TokenType.LIKE, TokenType.BETWEEN, TokenType.COMMA, TokenType.R_PAREN)
_PANDAS = "pandas' methods are not known. Write column LIKE '%x%', column IN ('a', 'b') or column IS NULL."
_REGEX = "regular expressions are not known. Write column LIKE '%x%', or GLOB '*[0-9]*', joined with OR."


def tokens_of(source: str, is_column: Callable[[str], bool]) -> list[Token]:
    """Raises ExpressionError, and sqlglot's TokenError."""
    return _Preparation(source, is_column).tokens()


class _Preparation:
    """One pass, which knows at each token whether an operand or an operator comes next."""

    def __init__(self, source: str, is_column: Callable[[str], bool]) -> None:
        self._source = source
        self._is_column = is_column
        self._waiting = SQLite().tokenize(source)[::-1]
        self._done: list[Token] = []
        self._expects_operand = True

    def tokens(self) -> list[Token]:
        while self._waiting:
            token = self._waiting.pop()
            if self._is_keyword_due():
                self._add(token, ends_operand=True)
            elif self._expects_operand:
                self._take_operand(token)
            else:
                self._take_operator(token)
        return self._done

    def _is_keyword_due(self) -> bool:
        """Whether a type, a collation or the part of a date comes next."""
        if self._done and self._done[-1].token_type in _BEFORE_A_KEYWORD:
            return True
        last_two = [token.text.lower() for token in self._done[-2:] if token.token_type is not TokenType.STRING]
        return last_two == ["extract", "("]

    def _take_operand(self, token: Token) -> None:
        kind = token.token_type
        word = _WORD.match(self._source, token.start)
        if kind is TokenType.IDENTIFIER:
            self._take_quoted_name(token)
        elif kind is TokenType.VAR or (word and kind not in (TokenType.HEX_STRING, TokenType.NATIONAL_STRING)):
            self._take_word(token, word.end() if word else 0)
        else:
            date = _BARE_DATE.match(self._source, token.start)
            if date:
                raise ExpressionError(f"{date[0]} would be taken for a sum. Put a date in single quotes.")
            self._add(token, ends_operand=kind in _OPERAND_ENDS)

    def _take_quoted_name(self, token: Token) -> None:
        opening = self._source[token.start]
        if opening == "[" and self._done[-1].token_type is TokenType.IN:
            # A list as Python writes it.
            self._done += tokens_of(f"({token.text})", self._is_column)
            self._expects_operand = False
        else:
            self._add_name(token, DOUBLE_QUOTED if opening == '"' else NAME, token.text)

    def _take_word(self, token: Token, end: int) -> None:
        # A dotted name, such as that of a nested key, is several tokens.
        end = max(end, token.end + 1)
        while self._waiting and self._waiting[-1].start < end:
            end = max(end, self._waiting.pop().end + 1)
        word = self._source[token.start : end]
        following = self._waiting[-1] if self._waiting else token
        lower = word.lower()
        is_compared = following.text in _COMPARISONS and following.token_type is not TokenType.STRING
        if lower in _VALUE_WORDS:
            self._add(token, ends_operand=True)
        elif is_compared and self._is_column(word):
            self._add_name(token, NAME, word)
        elif self._is_keyword(lower, following):
            self._add(token, ends_operand=lower == "distinct")
        elif following.token_type is TokenType.L_PAREN:
            if "." in word:
                raise ExpressionError(_PANDAS)
            self._add_name(token, FUNCTION, lower)
        elif lower in _CLOCK_WORDS and not self._is_column(word):
            self._add(token, ends_operand=True)
        elif lower in _QUERY_WORDS and not self._is_column(word):
            raise ExpressionError("it may not hold a query.")
        else:
            self._add_name(token, NAME, word)

    def _is_keyword(self, word: str, following: Token) -> bool:
        kind = following.token_type
        if word in _CALLS_WITH_KEYWORDS:
            return kind is TokenType.L_PAREN
        if word == "interval":
            return kind in (TokenType.STRING, TokenType.NUMBER)
        if word in _TYPED_LITERALS:
            return kind is TokenType.STRING
        if word in ("when", "distinct"):
            return self._done[-1].text.lower() in ("case", "is", "not") and kind not in _AFTER_A_COLUMN
        return word == "not" or (word == "case" and kind not in _AFTER_A_COLUMN)

    def _take_operator(self, token: Token) -> None:
        word = token.text.lower()
        if token.token_type in (TokenType.RLIKE, TokenType.IRLIKE, TokenType.TILDE, TokenType.SIMILAR_TO):
            raise ExpressionError(_REGEX)
        if token.token_type is TokenType.DOT:
            raise ExpressionError("a point stands where none can. Put a value such as 1.2.3 in single quotes.")
        if token.token_type is TokenType.DAMP:
            token.token_type = TokenType.AND
        # A word such as END, NOT or an interval's unit leaves an operator to come.
        is_plain_word = word.isalpha() and word not in _OPERATOR_WORDS
        self._add(token, ends_operand=is_plain_word or token.token_type in _OPERAND_ENDS)

    def _add_name(self, token: Token, kind: str, name: str) -> None:
        named = Token(TokenType.IDENTIFIER, kind + name, token.line, token.col, token.start, token.end)
        self._add(named, ends_operand=True)

    def _add(self, token: Token, *, ends_operand: bool) -> None:
        self._done.append(token)
        self._expects_operand = not ends_operand
