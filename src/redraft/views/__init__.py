"""Terminal, Markdown and HTML views. `reading` decides what to say; the others lay it out."""
