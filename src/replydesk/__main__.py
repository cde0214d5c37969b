from replydesk.cli.app import main

main()
