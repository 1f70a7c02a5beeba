"""The one owner of writes to a user's files. Each write refuses, or keeps a copy of what it replaces.

`in_place` replaces drafts and adds files beside them, and `outputs` writes what an option names. Both go
through `transaction`, which writes all of its files or none. If that is cut short, `recovery` settles it.
"""
