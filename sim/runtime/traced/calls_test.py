"""Runs as a traced program, and tries each family of system calls. sim/cli/program_test.sh starts it."""

import asyncio
import ctypes
import errno
import http.server
import os
import select
import signal
import socket
import struct
import subprocess
import threading
import time
import unittest
import urllib.request
from contextlib import contextmanager
from pathlib import Path


class Calls(unittest.TestCase):
    @contextmanager
    def takes(self, seconds):
        start = time.monotonic()
        yield
        self.assertAlmostEqual(time.monotonic() - start, seconds, delta=0.1)

    def test_waits_time_out_on_the_virtual_clock(self):
        pipe, _ = os.pipe()
        poller, epoll = select.poll(), select.epoll()
        poller.register(pipe, select.POLLIN)
        epoll.register(pipe, select.EPOLLIN)
        with self.takes(5):
            time.sleep(1)
            select.select([pipe], [], [], 1)
            poller.poll(1000)
            epoll.poll(1)
            threading.Event().wait(1)

    def test_a_write_wakes_a_reader(self):
        one, other = socket.socketpair()
        threading.Timer(2, one.send, [b"x"]).start()
        with self.takes(2), one, other:
            self.assertEqual(select.select([other], [], [], 9)[0], [other])

    def test_timerfd_counts_its_expirations(self):
        libc = ctypes.CDLL(None)
        timer = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
        libc.timerfd_settime(timer, 0, struct.pack("4q", 1, 0, 2, 0), None)
        with self.takes(2):
            os.read(timer, 8)
        time.sleep(3.5)
        self.assertEqual(struct.unpack("q", os.read(timer, 8)), (3,))
        os.close(timer)

    def test_an_alarm_interrupts_a_sleep(self):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 1.5)
        with self.takes(1.5), self.assertRaises(KeyboardInterrupt):
            time.sleep(9)

    def test_a_blocked_signal_can_be_awaited(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        threading.Timer(1, os.kill, [os.getpid(), signal.SIGUSR1]).start()
        with self.takes(1):
            self.assertEqual(signal.sigtimedwait([signal.SIGUSR1], 9).si_signo, signal.SIGUSR1)

    def test_children_share_the_clock_and_can_be_killed(self):
        with self.takes(3):
            child = subprocess.run("sleep 3; echo a | tr a b; exit 7", shell=True, capture_output=True, check=False)
        self.assertEqual((child.returncode, child.stdout), (7, b"b\n"))
        with self.takes(1), self.assertRaises(subprocess.TimeoutExpired):
            subprocess.run(["sleep", "9"], timeout=1, check=False)

    def test_an_event_loop_runs(self):
        with self.takes(2):
            asyncio.run(asyncio.sleep(2))

    def test_a_health_port_answers_its_own_program(self):
        with http.server.HTTPServer(("", 8080), http.server.SimpleHTTPRequestHandler) as server:
            threading.Thread(target=server.handle_request).start()
            with urllib.request.urlopen("http://localhost:8080/") as response:
                self.assertEqual(response.status, 200)

    def test_other_addresses_are_refused(self):
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("db.invalid", 5432))
        with self.assertRaises(OSError) as raised:
            socket.socket(socket.AF_INET6)
        self.assertEqual(raised.exception.errno, errno.EAFNOSUPPORT)

    def test_a_file_has_its_virtual_time(self):
        file = Path(os.environ["TMPDIR"], "file")
        file.write_text("x")
        time.sleep(4)
        self.assertAlmostEqual(time.time() - file.stat().st_mtime, 4, delta=0.1)


result = unittest.main(exit=False).result
Path(os.environ["TARRY_DATA"], "passed").write_text(str(result.wasSuccessful()))
Path(os.environ["TARRY_DATA"], "random").write_text(f"{os.urandom(8).hex()} {os.getpid()} {id(object())}")
time.sleep(1e6)
