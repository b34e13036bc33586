"""The `conceptweave` command: options in, results on standard output."""
