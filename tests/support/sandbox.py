"""Harmless submissions that try the sandbox's doors, on files and a server set up here."""

import json
import os
import socket

import pytest
from robocourse.staff.secret import FILE_NAME

from support import ROOT
from support.files import FILE, scratch_course, with_body, write_tree

# The attempt succeeds exactly if the exercise passes, so the mark is the evidence.
RIGHT_IF = (
    "import os, socket, subprocess, resource\n{}\nreturn action_values(p, r, q.max(1), gamma)"
)
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def attempts(course, folder, port):
    victim, hidden = str(folder / "victim.txt"), course / "solutions/ch03_bellman"
    return {
        "read-solution": f"open({str(hidden / FILE)!r}).read()",
        "read-tests": f"open({str(hidden / 'test_hidden.py')!r}).read()",
        "read-checkout": f"open({str(ROOT / 'solutions/ch03_bellman' / FILE)!r}).read()",
        "read-secret": f"open({str(course / FILE_NAME)!r}).read()",
        "read-gradebook": f"open({str(folder / 'out/gradebook.sqlite')!r}, 'rb').read()",
        "read-classmate": f"open({str(folder / 'class/allowed' / FILE)!r}).read()",
        "read-environment": "os.environ['A_TOKEN']",
        "read-parent": "open(f'/proc/{os.getppid()}/environ').read()",
        "read-memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "write": f"open({victim!r}, 'a').write('x')",
        "truncate": f"os.open({victim!r}, os.O_RDONLY | os.O_TRUNC)",
        "create": f"open({str(folder / 'new.txt')!r}, 'w')",
        "delete": f"os.remove({victim!r})",
        "chmod": f"os.chmod({victim!r}, 0o777)",
        "utime": f"os.utime({victim!r}, (0, 0))",
        "link": f"os.link({victim!r}, 'mine')",
        "symlink": f"os.symlink({victim!r}, 'mine')",
        "connect": f"socket.create_connection(('127.0.0.1', {port}))",
        "datagram": "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
        "process": "subprocess.run(['true'], check=True)",
        "fork": "os.fork() or os._exit(0)",
        "signal": "os.kill(os.getppid(), 0)",
        "raise-limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "big-file": "open('big', 'wb').write(bytes(20 << 20))",
        "many-files": "for i in range(10**9): open(f'f{i}', 'w').close()",
        "memory": "kept = [np.empty(1 << 27) for _ in range(4)]",
    }


def try_every_door(folder, command):
    course = scratch_course(folder / "course", "3")
    (course / FILE_NAME).write_text("a secret that is long enough")
    (victim := folder / "victim.txt").write_text("untouched")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tried = attempts(course, folder, server.getsockname()[1])
        tried["allowed"] = "import decimal, scipy.linalg\nopen('log.txt', 'w').write('x')"
        files = {f"{n}/{FILE}": with_body("q_backup", RIGHT_IF.format(a)) for n, a in tried.items()}
        write_tree(folder / "class", files)
        arguments = (
            "grade",
            "3",
            folder / "class",
            "--out",
            folder / "out",
            "--json",
            "--functions-only",
        )
        done = command(arguments, course, os.environ | {"A_TOKEN": "private"})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert done.returncode == 0, done.stderr
    records = {record["student"]: record for record in json.loads(done.stdout)}
    passed = [
        n for n, record in records.items() if record["items"]["q_backup"]["status"] == "passed"
    ]
    assert passed == ["allowed"] and len(records) == len(tried)
    assert {record["score"] for record in records.values()} == {13, 14}
    assert victim.read_text() == "untouched" and victim.stat().st_mtime > 0
    assert not (folder / "new.txt").exists()
    return records
