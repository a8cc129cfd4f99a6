from brain_git.cli.main import run

run()
