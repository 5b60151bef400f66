# k-mers, reverse complements and translation of a DNA strand.
from collections import Counter
from itertools import groupby, product

strand = "ATGGCCATTGTAATGGGCCGCTGAAAGGGTGCCCGATAG"
PAIRS = dict(zip("ACGT", "TGCA"))
AMINO = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
CODONS = {"".join(codon): acid for codon, acid in zip(product("TCAG", repeat=3), AMINO)}

print("".join(PAIRS[base] for base in reversed(strand)))
print("".join(CODONS[strand[i : i + 3]] for i in range(0, len(strand) - 2, 3)).split("*"))
bases = Counter(strand)
print(bases, f"GC {(bases['G'] + bases['C']) / len(strand):.1%}", bases["N"])
kmers = Counter(strand[i : i + 3] for i in range(len(strand) - 2))
print(kmers.most_common(4), kmers.total())
print(max(((base, len(list(run))) for base, run in groupby(strand)), key=lambda run: run[1]))
print(bases - Counter("GGGGAAAAAAAAAAAA"), sorted((bases & Counter("GATTACA")).elements()))
print(strand.translate(str.maketrans("T", "U"))[:12])
