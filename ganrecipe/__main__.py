from ganrecipe.cli import main

main()
