"""What can be done with a result: follow it up, or take some of its changes. Each makes a new run."""
