from hearts_client.cli import main

main()
