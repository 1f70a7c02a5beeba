"""Small projects on disk."""

import subprocess
from pathlib import Path

PAGE = """const { clamp } = require('./util');

function paginate(items, page, size) {
  const pages = Math.floor(items.length / size);
  const p = clamp(page, 1, Math.max(pages, 1));
  return { page: p, pages, items: items.slice((p - 1) * size, p * size) };
}

module.exports = { paginate };
"""
NODE = {
    "src/util.js": "exports.clamp = (n, lo, hi) => Math.min(hi, Math.max(lo, n));\n",
    "src/page.js": PAGE,
    "test/page.test.js": """const test = require('node:test'); const assert = require('node:assert');
const { paginate } = require('../src/page');
test('full pages', () => assert.equal(paginate([1,2,3,4], 1, 2).pages, 2));
test('last partial page', () => assert.deepEqual(paginate([1,2,3,4,5], 3, 2).items, [5]));
""",
}


def write(files, root="."):
    for name, content in files.items():
        file = Path(root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root).absolute()


def git(*arguments, **options):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, **options).stdout
