"""Bookings of meeting rooms, by the hour."""

import sqlite3


def connect(path: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute("CREATE TABLE IF NOT EXISTS bookings (room TEXT, start INTEGER, finish INTEGER)")
    return db


def book(db: sqlite3.Connection, room: str, start: int, finish: int) -> bool:
    """Books the room, unless it is taken for a part of that time."""
    clash = "SELECT 1 FROM bookings WHERE room = ? AND start <= ? AND finish >= ?"
    if db.execute(clash, [room, finish, start]).fetchone():
        return False
    db.execute("INSERT INTO bookings VALUES (?, ?, ?)", [room, start, finish])
    db.commit()
    return True
