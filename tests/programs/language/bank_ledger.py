# Accounts, transfers that may fail, and a monthly statement.
from collections import defaultdict

accounts = {"alice": 1200, "bob": 300, "carol": 0}
log = []


def transfer(source, target, amount):
    if amount <= 0:
        raise ValueError("amount must be positive")
    if accounts[source] < amount:
        raise RuntimeError("%s has only %.2f" % (source, accounts[source]))
    accounts[source] -= amount
    accounts[target] = accounts.get(target, 0) + amount
    log.append((source, target, amount))


orders = [("alice", "bob", 250), ("bob", "dave", 99.5), ("carol", "alice", 10), ("erin", "bob", 5), ("bob", "bob", -1)]
for order in orders:
    try:
        transfer(*order)
    except KeyError as error:
        print("unknown account", error)
    except (ValueError, RuntimeError) as error:
        print(f"{type(error).__name__}: {error}", error.args)

for name in accounts:
    accounts[name] *= 1.015
flows = defaultdict(float)
for source, target, amount in log:
    flows[source] -= amount
    flows[target] += amount
print("{:<8}{:>12}{:>10}".format("name", "balance", "flow"))
for name, balance in sorted(accounts.items(), key=lambda item: -item[1]):
    print("{:<8}{:>12,.2f}{:>+10.1f}".format(name.title(), balance, flows[name]))
print(log, dict(flows))
