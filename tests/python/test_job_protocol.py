"""The channel, the code version and the pool, without a fork server."""

import os
import socket
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
from lateconf._jobs import protocol
from lateconf._jobs.channel import Channel
from lateconf._jobs.client.pool import PoolOptions, ServerPool
from lateconf._jobs.code_version import CodeVersion
from lateconf._jobs.pickling import JobError


@pytest.fixture
def channels():
    sender, remote_end = Channel.create_pair()
    with sender.socket, remote_end:
        yield sender, Channel(remote_end)


def test_messages_keep_their_types_and_their_order(channels):
    sender, receiver = channels
    messages = [
        protocol.JobStarted(7),
        protocol.JobExited(),
        protocol.ReleaseJob(),
        protocol.JobFinished(0, ("x" * 10**7,)),
    ]
    with ThreadPoolExecutor() as executor:
        executor.submit(lambda: list(map(sender.send, messages)))
        received = [receiver.receive() for _ in messages]
    assert [(type(message), message) for message in received] == [(type(message), message) for message in messages]


def test_messages_from_several_threads_do_not_interleave(channels):
    sender, receiver = channels
    messages = [letter * 10**6 for letter in "abcd"]
    with ThreadPoolExecutor(4) as executor:
        executor.map(sender.send, messages)
        assert sorted(receiver.receive() for _ in messages) == messages


def test_descriptors_arrive_with_their_message_and_are_not_inheritable(channels, tmp_path):
    sender, receiver = channels
    with open(tmp_path / "file", "w") as file:
        sender.send("first")
        sender.send("second", [file.fileno()])
    assert receiver.receive_with_descriptors() == ("first", [])
    message, [descriptor] = receiver.receive_with_descriptors()
    with open(descriptor, "w") as file:
        assert (message, os.get_inheritable(descriptor)) == ("second", False)
        file.write("text")
    assert (tmp_path / "file").read_text() == "text"


@pytest.mark.parametrize("partial_message", [b"", b"\0\0\0", (100).to_bytes(8, "big") + b"short"])
def test_a_closed_channel_raises_eof_error(channels, partial_message):
    sender, receiver = channels
    sender.socket.sendall(partial_message)
    sender.socket.shutdown(socket.SHUT_WR)
    with pytest.raises(EOFError):
        receiver.receive()


@pytest.mark.parametrize(
    ("name", "is_change"),
    [
        ("loaded.py", True),
        ("missing", True),
        ("missing.py", True),
        ("new.pth", True),
        ("missing.log", False),
        ("other.py", False),
    ],
)
def test_only_a_file_that_an_import_could_find_changes_the_code_version(tmp_path, name, is_change):
    (tmp_path / "loaded.py").write_text("")
    version = CodeVersion([f"{tmp_path}/loaded.py"], [str(tmp_path)], ["loaded", "missing"], time.time_ns())
    assert version.find_changed_path() is None
    time.sleep(0.02)  # Longer than a tick of the file system's clock.
    (tmp_path / name).write_text("text")
    assert version.find_changed_path() == (f"{tmp_path}/{name}" if is_change else None)


def test_a_file_that_changed_during_preloading_counts_as_changed(tmp_path):
    (tmp_path / "loaded.py").write_text("")
    version = CodeVersion([f"{tmp_path}/loaded.py"], [], [], start_time_ns=time.time_ns() - 10**10)
    assert version.find_changed_path() == f"{tmp_path}/loaded.py"


class FakeRequirements:
    """`color` is a dependency, which a server learns while it starts."""

    def __init__(self, key, color="red"):
        self.key, self.color = key, color
        self.may_finish_start = threading.Event()
        self.may_finish_start.set()
        self.start_error = None

    def find_mismatch(self, key, dependencies):
        return None if (key, dependencies.get("color", self.color)) == (self.key, self.color) else "color"


class FakeChannel:
    def __init__(self, server):
        self.server = server

    def receive(self):
        if isinstance(self.server.reply, Exception):
            raise self.server.reply
        return self.server.reply

    def close(self):
        pass


class FakeServer:
    reply = protocol.SupervisorReady()

    def __init__(self, key):
        self.key, self.dependencies, self.start_finished = key, {}, threading.Event()
        self.returncode, self.has_forked, self.is_closed = None, False, False

    def start(self, requirements, check_cancelled):
        self.dependencies = {"color": requirements.color}
        assert requirements.may_finish_start.wait(60)
        if requirements.start_error is not None:
            raise requirements.start_error

    def fork_supervisor(self, request):
        self.has_forked = True
        return FakeChannel(self)

    def close(self):
        self.is_closed = True


def connect(pool, requirements, limit=8, check_cancelled=lambda: None):
    return pool.connect(requirements, PoolOptions(limit=limit), check_cancelled).server


@pytest.fixture
def pool():
    return ServerPool(FakeServer)


@pytest.fixture
def starting_job(pool, shell):
    """Yields the requirements of a job whose server is starting, and the future of that server."""
    requirements = FakeRequirements("key")
    requirements.may_finish_start.clear()
    with ThreadPoolExecutor() as executor:
        future = executor.submit(connect, pool, requirements)
        shell.wait_for(lambda: any(server.dependencies for server in pool._servers))
        yield requirements, future
        requirements.may_finish_start.set()


def test_jobs_that_match_wait_for_one_server(pool, starting_job):
    requirements, first = starting_job
    second = connect(pool, FakeRequirements("key"), check_cancelled=requirements.may_finish_start.set)
    assert second is first.result()


@pytest.mark.parametrize("other", [FakeRequirements("other key"), FakeRequirements("key", color="blue")])
def test_a_job_that_differs_does_not_wait_for_a_starting_server_or_evict_it(pool, starting_job, other):
    requirements, first = starting_job
    assert connect(pool, other, limit=1).dependencies == {"color": other.color}
    assert not first.done()
    requirements.may_finish_start.set()
    assert not first.result().is_closed


def test_a_failed_start_is_not_the_error_of_a_job_that_waited(pool, starting_job):
    requirements, first = starting_job
    requirements.start_error = CancelledError()
    assert connect(pool, FakeRequirements("key"), check_cancelled=requirements.may_finish_start.set).has_forked
    assert isinstance(first.exception(), CancelledError)


def test_the_least_recently_used_server_is_evicted(pool):
    servers = {key: connect(pool, FakeRequirements(key), limit=2) for key in "abac"}
    assert {key: server.is_closed for key, server in servers.items()} == {"a": False, "b": True, "c": False}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(protocol.ServerOutdated("/a.py"), "/a.py has changed"), (EOFError(), "the previous server has exited")],
)
def test_an_outdated_or_dead_server_is_replaced_and_the_log_says_why(pool, caplog, reply, reason):
    caplog.set_level("DEBUG", "lateconf")
    server = connect(pool, FakeRequirements("key"))
    server.reply = reply
    assert connect(pool, FakeRequirements("key")) is not server
    assert server.is_closed
    assert caplog.messages[-1] == f"starting a fork server: {reason}"


def test_servers_that_keep_exiting_raise(pool, monkeypatch):
    monkeypatch.setattr(FakeServer, "reply", ConnectionResetError())
    with pytest.raises(JobError, match="after 5 attempts: the previous server has exited"):
        connect(pool, FakeRequirements("key"))
