"""What the user asks for: the request, read once, and the rules that a version must keep."""
