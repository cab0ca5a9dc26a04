from recapture.cli.main import main

main()
