# The proleptic Gregorian calendar and ISO 8601, in days and months since 1970.

# The days in 400 years, and from 1 March of the year 0 to 1970. A year that starts in March has its leap day last.
_ERA = 146097
_EPOCH = 719468


def first_day(months):
    years, month = divmod(months + 1970 * 12 - 2, 12)
    return 365 * years + years // 4 - years // 100 + years // 400 + (153 * month + 2) // 5 - _EPOCH


def month_of(days):
    era, day = divmod(days + _EPOCH, _ERA)
    year = (day - day // 1460 + day // 36524 - day // (_ERA - 1)) // 365
    month = (5 * (day - (365 * year + year // 4 - year // 100)) + 2) // 153
    return (400 * era + year - 1970) * 12 + month + 2


# A moment in full, from which each unit takes as much as it needs.
def iso_text(days, nanoseconds):
    months, seconds = month_of(days), nanoseconds // 10**9
    date = f"{1970 + months // 12:04d}-{months % 12 + 1:02d}-{days - first_day(months) + 1:02d}"
    return f"{date}T{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}.{nanoseconds % 10**9:09d}"


_EARLIEST = "0000-01-01T00:00:00.000000000"


# The inverse of `iso_text`, for a start of such a text.
def parse(text):
    full = text.replace(" ", "T") + _EARLIEST[len(text) :]
    _guard(
        (full[:4] + full[5:7] + full[8:10] + full[11:13] + full[14:16] + full[17:19] + full[20:]).isdigit(),
        UnsupportedError,
        "this form of a date is not supported",
    )
    days = first_day((int(full[:4]) - 1970) * 12 + int(full[5:7]) - 1) + int(full[8:10]) - 1
    nanoseconds = (int(full[11:13]) * 3600 + int(full[14:16]) * 60 + int(full[17:19])) * 10**9 + int(full[20:])
    is_valid = nanoseconds < 86400 * 10**9 and iso_text(days, nanoseconds) == full
    _guard(is_valid, ValueError, _paraphrase("this is not a valid date"))
    return days, nanoseconds
