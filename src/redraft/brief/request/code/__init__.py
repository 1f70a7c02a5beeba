"""What a request says about code, reached as `intent_of(task).code`."""
