from cart import shipping


def test_small_orders_pay():
    assert shipping(1200) == 499


def test_large_orders_ship_free():
    assert shipping(9000) == 0
