"""Every option, declared once for Python, the command line, batch files and the page."""
