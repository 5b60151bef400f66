# A stack machine, and an interpreter for a language of eight commands.
program = [
    ("push", 10),
    ("store", "n"),
    ("push", 1),
    ("load", "n"),
    ("mul",),
    ("load", "n"),
    ("push", 1),
    ("sub",),
    ("dup",),
    ("store", "n"),
    ("jnz", 3),
    ("print",),
]


def run(program):
    stack, variables, pc, steps = [], {}, 0, 0
    while pc < len(program):
        op, *args = program[pc]
        pc, steps = pc + 1, steps + 1
        match op:
            case "push":
                stack.append(args[0])
            case "store":
                variables[args[0]] = stack.pop()
            case "load":
                stack.append(variables[args[0]])
            case "mul" | "sub":
                b, a = stack.pop(), stack.pop()
                stack.append(a * b if op == "mul" else a - b)
            case "dup":
                stack.append(stack[-1])
            case "jnz" if stack.pop():
                pc = args[0]
            case "print":
                print(stack)
    return steps


def interpret(code):
    jumps, opened = {}, []
    for i, c in enumerate(code):
        if c == "[":
            opened.append(i)
        elif c == "]":
            jumps[i] = j = opened.pop()
            jumps[j] = i
    tape, head, pc, out = [0] * 16, 0, 0, ""
    while pc < len(code):
        c = code[pc]
        if c in "+-":
            tape[head] = (tape[head] + (1 if c == "+" else -1)) % 256
        elif c in "<>":
            head += {"<": -1, ">": 1}[c]
        elif c == ".":
            out += chr(tape[head])
        elif (c == "[") == (tape[head] == 0):
            pc = jumps[pc]
        pc += 1
    return out


def describe(value):
    match value:
        case None:
            return "nothing"
        case (0, y) | (y, 0):
            return f"on an axis at {y}"
        case [first, *rest]:
            return f"{first} and {len(rest)} more"
        case int(n) if n < 0:
            return "negative"
        case str() | float() as other:
            return repr(other)
        case _:
            return "something"


print(run(program))
print(interpret("++++++++[>+++++++++<-]>.<+++[>+++++++++++<-]>."))
print([describe(v) for v in (None, (0, 4), (5, 0), (1, 2, 3), [7], [], -1, 2, "ab", 0.5)])
