from echolocate.frontends.cli import run

run()
