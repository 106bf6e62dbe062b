from echolocate.cli import run

run()
