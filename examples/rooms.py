"""Bookings of meeting rooms, by the hour."""

import sqlite3


def connect(path: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute("CREATE TABLE IF NOT EXISTS bookings (room TEXT, start INTEGER, finish INTEGER)")
    return db


def book(db: sqlite3.Connection, room: str, start: int, finish: int) -> bool:
    """Books the room, unless it is taken for a part of that time."""
    for taken_from, taken_until in db.execute("SELECT start, finish FROM bookings WHERE room = ?", [room]):
        if start < taken_until and taken_from < finish:
            return False
    db.execute("INSERT INTO bookings VALUES (?, ?, ?)", [room, start, finish])
    db.commit()
    return True
