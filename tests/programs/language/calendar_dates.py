# Weekdays, Easter, a month's calendar and Roman numerals.
DAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
MONTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def is_leap(year):
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def ordinal(year, month, day):
    before = year - 1
    return (
        before * 365
        + before // 4
        - before // 100
        + before // 400
        + sum(MONTHS[: month - 1])
        + (month > 2 and is_leap(year))
        + day
    )


def easter(year):
    a, (b, c) = year % 19, divmod(year, 100)
    h = (19 * a + b - b // 4 - (b - (b + 8) // 25 + 1) // 3 + 15) % 30
    k = (32 + 2 * (b % 4) + 2 * (c // 4) - h - c % 4) % 7
    month, day = divmod(h + k - 7 * ((a + 11 * h + 22 * k) // 451) + 114, 31)
    return year, month, day + 1


def roman(n):
    out = []
    for value, letters in zip(
        [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1], "M CM D CD C XC L XL X IX V IV I".split()
    ):
        count, n = divmod(n, value)
        out += [letters] * count
    return "".join(out)


for stamp in ["1969-07-20", "2000-02-29", "2024-12-25"]:
    year, month, day = map(int, stamp.split("-"))
    print(stamp, DAYS[(ordinal(*map(int, stamp.split("-"))) - 1) % 7], roman(year), "%04d-%02d-%02d" % easter(year))

cells = [""] * ((ordinal(2024, 2, 1) - 1) % 7) + list(range(1, 30))
print("February 2024".center(27, "-"))
for i in range(0, len(cells), 7):
    print(" ".join(str(cell).rjust(3) for cell in cells[i : i + 7]))
