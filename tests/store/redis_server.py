"""A real Redis or Valkey on a free loopback port."""

import socket
import subprocess
import time

import redis

from tests.support.tools import program

PASSWORD = "open-sesame"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    """It can be stopped and started again, and keeps its data meanwhile."""

    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self._command = [program("redis-server", "valkey-server"), "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--requirepass", PASSWORD, "--save", "", *map(str, options)]

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                self.client.ping()
                return self
            except redis.ConnectionError:
                time.sleep(0.02)
        raise RuntimeError("redis-server did not start")

    def stop(self):
        self.client.save()
        self.__exit__()

    __enter__ = start

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.wait()
