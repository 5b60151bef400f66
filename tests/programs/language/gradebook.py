# Records as dicts with values of several types, grouped and ranked.
import sys

CSV = """name,year,scores
Ada Lovelace,2,91;78;88
 alan turing ,1,67;;95
Grace Hopper,2,99;94;97
Edsger Dijkstra,1,"""

header, *lines = CSV.split("\n")
students = []
for line in lines:
    record = dict(zip(header.split(","), (field.strip() for field in line.split(","))))
    students.append(
        {
            "name": record["name"].title(),
            "year": int(record["year"]),
            "scores": [int(s) for s in record["scores"].split(";") if s],
        }
    )

for student in students:
    scores = student["scores"]
    student["mean"] = sum(scores) / len(scores) if scores else None
    if not scores:
        print("no scores for", student["name"], file=sys.stdout)

by_year = {}
for student in students:
    by_year.setdefault(student["year"], []).append(student["name"].split()[-1])
print(by_year)
ranked = sorted((s for s in students if s["mean"] is not None), key=lambda s: s["mean"], reverse=True)
for rank, student in enumerate(ranked, 1):
    sys.stdout.write(
        "{0}. {name:<16}{mean:6.2f} {1}\n".format(
            rank, "*" * int(student["mean"] // 20), name=student["name"], mean=student["mean"]
        )
    )
print(students[-1], "%(name)s is in year %(year)d" % students[0])
print({**students[0], "year": 3}.items())
