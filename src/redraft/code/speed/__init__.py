"""Measures time, memory and recursion."""
