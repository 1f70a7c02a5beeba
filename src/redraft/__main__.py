from redraft.frontends.cli import main

main()
