"""Functions of known growth, written the way that people write them."""

KNOWN = [
    ("constant", "def triangle(n):\n    return n * (n + 1) // 2"),
    ("constant", "def middle(items):\n    return items[len(items) // 2] if items else None"),
    (
        "logarithmic",
        "def digit_sum(n):\n    total = 0\n    while n > 0:\n        total += n % 10\n        n //= 10\n"
        "    return total",
    ),
    (
        "logarithmic",
        "def find(items, target):\n    lo, hi = 0, len(items) - 1\n    while lo <= hi:\n"
        "        mid = (lo + hi) // 2\n        if items[mid] == target:\n            return mid\n"
        "        if items[mid] < target:\n            lo = mid + 1\n        else:\n            hi = mid - 1\n"
        "    return -1",
    ),
    (
        "square root",
        "def is_prime(n):\n    d = 2\n    while d * d <= n:\n        if n % d == 0:\n"
        "            return False\n        d += 1\n    return n > 1",
    ),
    ("linear", "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a"),
    (
        "linear",
        "from functools import cache\n@cache\n"
        "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)",
    ),
    ("linear", "def total(numbers: list[int]) -> int:\n    return sum(numbers)"),
    ("linear", "def backwards(s: str) -> str:\n    return s[::-1]"),
    (
        "linear",
        "def is_palindrome(s):\n    for i in range(len(s) // 2):\n        if s[i] != s[-1 - i]:\n"
        "            return False\n    return True",
    ),
    (
        "linear",
        "def count_words(text):\n    counts = {}\n    for word in text.split():\n"
        "        counts[word] = counts.get(word, 0) + 1\n    return counts",
    ),
    ("n log n", "def ordered(xs):\n    return sorted(xs)"),
    (
        "n log n",
        "def merge_sort(xs):\n    if len(xs) < 2:\n        return xs\n"
        "    a, b, out = merge_sort(xs[: len(xs) // 2]), merge_sort(xs[len(xs) // 2 :]), []\n"
        "    while a and b:\n        out.append((a if a[-1] > b[-1] else b).pop())\n"
        "    return a + b + out[::-1]",
    ),
    (
        "quadratic",
        "def has_duplicates(xs):\n    for i in range(len(xs)):\n        for j in range(i):\n"
        "            if xs[i] == xs[j]:\n                return True\n    return False",
    ),
    (
        "quadratic",
        "def unique(items):\n    out = []\n    for item in items:\n        if item not in out:\n"
        "            out.append(item)\n    return out",
    ),
    (
        "quadratic",
        "def distance(a: str, b: str) -> int:\n    row = list(range(len(b) + 1))\n"
        "    for i, x in enumerate(a, 1):\n        new = [i]\n        for j, y in enumerate(b):\n"
        "            new.append(min(new[j] + 1, row[j + 1] + 1, row[j] + (x != y)))\n        row = new\n"
        "    return row[-1]",
    ),
    (
        "cubic",
        "def zero_triples(nums):\n    n = len(nums)\n    return sum(nums[i] + nums[j] + nums[k] == 0\n"
        "               for i in range(n) for j in range(i) for k in range(j))",
    ),
    ("exponential", "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"),
    (
        "exponential",
        "def subsets(items):\n    out = [[]]\n    for item in items:\n"
        "        out += [subset + [item] for subset in out]\n    return out",
    ),
    (
        "exponential",
        "def common(a: str, b: str) -> int:\n    if not a or not b:\n        return 0\n    if a[0] == b[0]:\n"
        "        return 1 + common(a[1:], b[1:])\n    return max(common(a[1:], b), common(a, b[1:]))",
    ),
]
