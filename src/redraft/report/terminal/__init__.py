"""The terminal view. Highlighting and Markdown load only when a text is printed."""

from redraft.report.terminal.progress import Progress
from redraft.report.terminal.receipt import (
    print_check,
    print_comparison,
    print_receipt,
    print_result,
    print_round,
)

__all__ = ["Progress", "print_check", "print_comparison", "print_receipt", "print_result", "print_round"]
