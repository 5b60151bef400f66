# Wraps and justifies a paragraph, and indexes its words.
import string

TEXT = """It was the best of times, it was the worst of times, it was the age of wisdom,
it was the age of foolishness; it was the epoch of belief."""


def wrap(words, width):
    line = []
    for word in words:
        if line and len(" ".join(line + [word])) > width:
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def justify(words, width):
    gaps = max(len(words) - 1, 1)
    each, extra = divmod(width - sum(map(len, words)), gaps)
    return "".join(word + " " * (each + (i < extra)) for i, word in enumerate(words)).rstrip()


*body, last = wrap(TEXT.split(), 34)
for line in body:
    print(f"|{justify(line, 34)}|")
print(f"|{' '.join(last):34}|")

words = [word.strip(string.punctuation) for word in map(str.lower, TEXT.split())]
index = {word: [i for i, w in enumerate(words) if w == word] for word in dict.fromkeys(words) if len(word) > 4}
print(index, sorted(set(words), key=lambda w: (-len(w), w))[:3], sorted("bAc", key=str.lower))
print(TEXT.rsplit(" ", 2)[1:], TEXT.rpartition(";")[2].removeprefix(" it "), TEXT.startswith(("A", "It")))
print("snake_case_name".replace("_", " ").title().replace(" ", ""), "a\tb".expandtabs(4), "Straße".casefold())
