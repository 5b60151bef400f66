# A tokenizer and a recursive-descent parser, as nested functions.
import math
import operator

FUNCTIONS = {"sqrt": math.sqrt, "abs": abs, "twice": lambda x: 2 * x}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def tokenize(text):
    i = 0
    while i < len(text):
        if text[i].isspace():
            i += 1
        elif text[i].isalnum():
            start = i
            while i < len(text) and (text[i].isalnum() or text[i] == "."):
                i += 1
            yield text[start:i]
        else:
            yield text[i]
            i += 1


def evaluate(text):
    tokens = list(tokenize(text))
    position = 0

    def peek():
        return tokens[position] if position < len(tokens) else None

    def advance():
        nonlocal position
        position += 1
        return tokens[position - 1]

    def expression():
        value = term()
        while peek() in ("+", "-"):
            value = OPERATORS[advance()](value, term())
        return value

    def term():
        value = factor()
        while peek() in ("*", "/"):
            value = OPERATORS[advance()](value, factor())
        return value

    def factor():
        token = advance()
        if token == "-":
            return -factor()
        if token in FUNCTIONS:
            return FUNCTIONS[token](factor())
        if token == "(":
            value = expression()
            assert advance() == ")", "expected )"
            return value
        return float(token) if "." in token else int(token)

    return expression()


for source in ["1 + 2 * 3", "(1 + 2) * -3", "sqrt(16) + twice(2.5)", "7 / 2", "1 / (2 - 2)", "2 +", "abs(3 - x)"]:
    try:
        print(source, "=", evaluate(source))
    except Exception as error:
        print(source, "fails:", repr(error))
