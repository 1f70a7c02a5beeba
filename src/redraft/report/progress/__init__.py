"""What a terminal shows while a run or a batch is still under way."""
