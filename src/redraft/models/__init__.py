"""Where replies come from: hosted services, the embedded engine, or a script."""
