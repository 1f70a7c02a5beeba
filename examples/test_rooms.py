import pytest
from rooms import book, connect


@pytest.fixture
def db():
    db = connect()
    book(db, "Oak", 9, 11)
    return db


def test_a_free_time(db):
    assert book(db, "Oak", 14, 15)


def test_a_clash(db):
    assert not book(db, "Oak", 10, 12)
