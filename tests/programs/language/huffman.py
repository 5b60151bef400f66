# Huffman codes, run-length and LZW compression.
import heapq
import math
from collections import Counter

text = "she sells sea shells by the sea shore"
heap = [(weight, [(symbol, "")]) for symbol, weight in Counter(text).items()]
heapq.heapify(heap)
while len(heap) > 1:
    low, high = heapq.heappop(heap), heapq.heappop(heap)
    merged = [(s, "0" + code) for s, code in low[1]] + [(s, "1" + code) for s, code in high[1]]
    heapq.heappush(heap, (low[0] + high[0], merged))
codes = dict(sorted(heap[0][1], key=lambda pair: (len(pair[1]), pair)))
print(codes)
bits = "".join(map(codes.get, text))
entropy = -sum(n / len(text) * math.log2(n / len(text)) for n in Counter(text).values())
print(len(bits), f"{entropy:.4f}", hex(int(bits[:48], 2)))


def lzw(data):
    table = {chr(i): i for i in range(256)}
    word, out = "", []
    for ch in data:
        if word + ch in table:
            word += ch
        else:
            out.append(table[word])
            table[word + ch] = len(table)
            word = ch
    return out + [table[word]] if word else out


print(lzw("TOBEORNOTTOBEORTOBEORNOT"), lzw(""))
print(heapq.nlargest(3, codes, key=lambda s: len(codes[s])), list(heapq.merge([1, 4, 9], [2, 3, 10], [])))
