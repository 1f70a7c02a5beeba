"""A Ray cluster as the place where a batch makes its calls and runs its checks."""
