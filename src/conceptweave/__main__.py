"""`python -m conceptweave`."""

from conceptweave.cli.main import main

main()
