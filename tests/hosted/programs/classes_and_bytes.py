# Subclasses that share members, bytes, big ints, `send` and recursive containers, inside hot calls.
import struct


class Account:
    def __init__(self, name):
        self.name, self.balance = name, 0

    def deposit(self, amount):
        self.balance += amount - self.fee()

    def fee(self):
        return 0


class Premium(Account):
    def fee(self):
        return 2


def pay_all(accounts, rounds):
    for step in range(rounds):
        for account in accounts:
            account.deposit(step)
            account.last = step


def checksum(data):
    total = 1
    for byte in data:
        total = total * 257 + byte
    return total, struct.pack(">I", total % 2**32) + data[:2]


def tally():
    total = 0
    while True:
        total += yield total


def add_up(count):
    adder = tally()
    next(adder)
    return [adder.send(n) for n in range(count)][-1]


def trie_of(words):
    root = {}
    for word in words:
        node = root
        for letter in word:
            node = node.setdefault(letter, {})
    return root


accounts = [Account("a"), Premium("b"), Account("c")]
accounts[2].fee = lambda: 1
for attempt in range(3):
    pay_all(accounts[:2], 50)
    pay_all(accounts, 5)
    print([(it.balance, it.last) for it in accounts], checksum(b"thirteen byte" * attempt), add_up(100))
    print(trie_of(["ab", "ac"]), len(trie_of(["x" * attempt])))
