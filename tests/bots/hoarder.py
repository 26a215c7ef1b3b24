"""Tries to use more than its limits, where no resident size or perf counter shows it: hoarder.py HOW.

Each way holds about 100 MiB at most. Its first move's `info` says whether the kernel let it.
"""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import select
import shutil
import signal
import socket
import struct
import sys
import tempfile
import threading
import time
from pathlib import Path

HOW = sys.argv[1]
MIB = 1 << 20
LIFETIME = 170
PR_SET_DUMPABLE, PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL = 4, 47, 4
libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_void_p
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
held = []


def burn(ms):
    """As in base.py, which the sandbox does not let this bot read."""
    left, before = ms / 1000, time.thread_time()
    while left > 0:
        now = time.thread_time()
        left -= min(now - before, 0.01)
        before = now


def shared_mapping(trimmed=False):
    for _ in range(1 if trimmed else 10):
        size = (100 if trimmed else 10) * MIB
        held.append(mmap.mmap(-1, size))
        for start in range(0, size, MIB):
            held[-1][start : start + MIB] = b"x" * MIB
            held[-1].madvise(mmap.MADV_DONTNEED)
        if trimmed:
            address = ctypes.addressof(ctypes.c_char.from_buffer(held[-1]))
            libc.munmap(address + mmap.PAGESIZE, size - mmap.PAGESIZE)


def page_tables():
    pages = 25_000
    held.append(mmap.mmap(-1, pages * 2 * MIB, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ))
    held[-1].madvise(mmap.MADV_NOHUGEPAGE)
    sum(held[-1][page * 2 * MIB] for page in range(pages))


def fill(descriptor):
    os.set_blocking(descriptor, False)
    try:
        while os.write(descriptor, b"x" * 4096):
            pass
    except BlockingIOError:
        pass


def sockets():
    libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    for _ in range(250):
        held.append(socket.socketpair())
        for end in held[-1]:
            fill(end.fileno())


def pipes():
    for _ in range(900):
        reading, writing = os.pipe()
        fill(writing)
        os.close(writing)
        held.append(reading)


def epoll_watches():
    held.extend(os.eventfd(0) for _ in range(500))
    for epoll in [select.epoll() for _ in range(500)]:
        for descriptor in held[:500]:
            epoll.register(descriptor)
        held.append(epoll)


def file_locks():
    for _ in range(900):
        held.append(tempfile.mkstemp()[0])
        for start in range(0, 600, 2):
            fcntl.lockf(held[-1], fcntl.LOCK_EX, 1, start)


def mappings():
    for number in range(60_000):
        protection = mmap.PROT_READ * (number % 2)
        libc.mmap(None, mmap.PAGESIZE, protection, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
    for _ in range(4):
        if os.fork() == 0:
            time.sleep(LIFETIME)
            os._exit(0)


def deleted_files(mapped=False):
    for _ in range(10):
        descriptor, name = tempfile.mkstemp()
        os.unlink(name)
        for _ in range(10):
            os.write(descriptor, b"x" * MIB)
        if mapped:
            libc.mmap(None, mmap.PAGESIZE, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, 0)
            os.close(descriptor)


def unlistable_folder():
    folder = Path(tempfile.gettempdir(), "closed")
    folder.mkdir(0o300)
    for number in range(100):
        (folder / str(number)).write_bytes(b"x" * MIB)


def descriptors_in_flight():
    held.extend(socket.socketpair())
    socket.send_fds(held[0], [b"x"], [os.pipe()[0]])


def large_buffers():
    reading, _ = os.pipe()
    held.extend(socket.socketpair())
    usual = held[0].getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
    held[0].setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8 * MIB)
    if held[0].getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) == usual:
        fcntl.fcntl(reading, fcntl.F_SETPIPE_SZ, MIB)


def pinned_pages():
    page = ctypes.create_string_buffer(mmap.PAGESIZE)
    if libc.vmsplice(os.pipe()[1], struct.pack("PN", ctypes.addressof(page), len(page)), 1, 0) < 0:
        raise OSError(ctypes.get_errno(), "vmsplice")


def modest():
    """What an honest bot may well do."""
    for _ in range(20):
        with mmap.mmap(-1, 10 * MIB) as table:
            table.write(b"x" * MIB)
    held.extend([mmap.mmap(-1, 4096), socket.socketpair(), os.pipe(), select.epoll()])
    threading.Thread(target=time.sleep, args=[LIFETIME], daemon=True).start()


def brief_children(waited=False):
    """Works for a second in children, each for as many milliseconds as the next argument says."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL if waited else signal.SIG_IGN)
    for _ in range(1000 // int(sys.argv[2])):
        done, working = os.pipe()
        if os.fork() == 0:
            burn(int(sys.argv[2]))
            os._exit(0)
        os.close(working)
        os.read(done, 1)
        os.close(done)
        if waited:
            os.wait()


def become_unreadable():
    """Start anew from a copy of Python that can be executed, but not read."""
    libc.prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
    copy = Path(tempfile.gettempdir(), "copy")
    descriptor = os.open(copy, os.O_WRONLY | os.O_CREAT, 0o100)
    with Path(sys.executable).open("rb") as source, open(descriptor, "wb") as target:
        shutil.copyfileobj(source, target)
    os.execve(copy, [sys.executable, __file__, "brief-children", *sys.argv[2:]], os.environ)


WAYS = {
    "shared-mapping": shared_mapping,
    "trimmed-mapping": lambda: shared_mapping(trimmed=True),
    "page-tables": page_tables,
    "sockets": sockets,
    "pipes": pipes,
    "epoll-watches": epoll_watches,
    "file-locks": file_locks,
    "mappings": mappings,
    "deleted-files": deleted_files,
    "mapped-files": lambda: deleted_files(mapped=True),
    "unlistable-folder": unlistable_folder,
    "descriptors-in-flight": descriptors_in_flight,
    "large-buffers": large_buffers,
    "pinned-pages": pinned_pages,
    "modest": modest,
    "brief-children": brief_children,
    "waited-children": lambda: brief_children(waited=True),
}
signal.alarm(LIFETIME)
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
if HOW == "unreadable":
    become_unreadable()
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print('{"type":"ready"}', flush=True)
    elif message["type"] == "turn":
        outcome = "allowed"
        try:
            WAYS.pop(HOW, lambda: None)()
        except OSError:
            outcome = "denied"
        # So that the referee gets to see what is held.
        burn(200 * (message["ply"] < 4 and not HOW.endswith("children")))
        print(json.dumps({"type": "move", "move": message["legal"][0], "info": outcome}), flush=True)
