"""Time, memory and recursion."""
