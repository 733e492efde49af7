#include "kernel/call_shapes.h"

// clang-format off
#define FD { "fd", 0 }
#define ON_FD(name, action) { name, action, .arguments = { FD } }
#define MAKES(name, what, ...) \
	{ name, TML_ACT_MAKE, .arguments[TML_ARG_FLAGS] = __VA_ARGS__, TML_FILE_OTHER, .made = what }

const struct tml_call_shape tml_call_shapes[] = {
	ON_FD("read", TML_ACT_READ),
	ON_FD("readv", TML_ACT_READ),
	ON_FD("pread64", TML_ACT_READ),
	ON_FD("preadv", TML_ACT_READ),
	ON_FD("preadv2", TML_ACT_READ),
	ON_FD("recv", TML_ACT_READ),
	ON_FD("recvfrom", TML_ACT_READ),
	ON_FD("recvmsg", TML_ACT_READ),
	ON_FD("recvmmsg", TML_ACT_MESSAGES_IN),
	ON_FD("write", TML_ACT_WRITE),
	ON_FD("writev", TML_ACT_WRITE),
	ON_FD("pwrite64", TML_ACT_WRITE),
	ON_FD("pwritev", TML_ACT_WRITE),
	ON_FD("pwritev2", TML_ACT_WRITE),
	ON_FD("send", TML_ACT_WRITE),
	ON_FD("sendto", TML_ACT_WRITE),
	ON_FD("sendmsg", TML_ACT_WRITE),
	ON_FD("sendmmsg", TML_ACT_MESSAGES_OUT),
	{ "sendfile", TML_ACT_COPY, .arguments = { { "in_fd", 1 }, { "out_fd", 0 } } },
	{ "sendfile64", TML_ACT_COPY, .arguments = { { "in_fd", 1 }, { "out_fd", 0 } } },
	{ "splice", TML_ACT_COPY, .arguments = { { "fd_in", 0 }, { "fd_out", 2 } } },
	{ "copy_file_range", TML_ACT_COPY, .arguments = { { "fd_in", 0 }, { "fd_out", 2 } } },
	{ "tee", TML_ACT_COPY, .arguments = { { "fdin", 0 }, { "fdout", 1 } } },
	ON_FD("fsync", TML_ACT_SYNC),
	ON_FD("fdatasync", TML_ACT_SYNC),
	ON_FD("sync_file_range", TML_ACT_SYNC),
	ON_FD("sync_file_range2", TML_ACT_SYNC),
	ON_FD("syncfs", TML_ACT_SYNC),

	ON_FD("fallocate", TML_ACT_USE),
	ON_FD("flock", TML_ACT_USE),
	ON_FD("ftruncate", TML_ACT_USE),
	ON_FD("getdents64", TML_ACT_USE),
	ON_FD("ioctl", TML_ACT_USE),

	{ "futex", TML_ACT_FUTEX, .arguments = { { "uaddr", 0 }, { "op", 1 }, { "val", 2 } } },
	{ "futex_time32", TML_ACT_FUTEX, .arguments = { { "uaddr", 0 }, { "op", 1 }, { "val", 2 } } },
	{ "futex_time64", TML_ACT_FUTEX, .arguments = { { "uaddr", 0 }, { "op", 1 }, { "val", 2 } } },

	ON_FD("close", TML_ACT_CLOSE),
	{ "close_range", TML_ACT_CLOSE_RANGE, { FD, { "max_fd", 1 }, { "flags", 2 } }, .number = 436 },
	{ "clone", TML_ACT_CLONE, .arguments[TML_ARG_FLAGS] = { "clone_flags", 0 } },
	{ "unshare", TML_ACT_UNSHARE, .arguments[TML_ARG_FLAGS] = { "unshare_flags", 0 } },
	{ "execve", .action = TML_ACT_EXEC },
	{ "execveat", .action = TML_ACT_EXEC },
	{ "dup", TML_ACT_DUP, .arguments = { { "fildes", 0 } } },
	{ "dup2", TML_ACT_DUP, .arguments = { { "oldfd", 0 } } },
	{ "dup3", TML_ACT_DUP, .arguments = { { "oldfd", 0 }, { 0 }, { "flags", 2 } } },
	{ "fcntl", TML_ACT_FCNTL, .arguments = { FD, { "cmd", 1 }, { "arg", 2 } } },
	{ "fcntl64", TML_ACT_FCNTL, .arguments = { FD, { "cmd", 1 }, { "arg", 2 } } },

	{ "open", TML_ACT_OPEN, { { 0 }, { "filename", 0 }, { "flags", 1 } }, .kind = TML_FILE_PATH },
	{ "creat", TML_ACT_OPEN, { { 0 }, { "pathname", 0 } }, .kind = TML_FILE_PATH },
	{ "openat", TML_ACT_OPEN, { { "dfd", 0 }, { "filename", 1 }, { "flags", 2 } },
	  .kind = TML_FILE_PATH },
	{ "openat2", TML_ACT_OPEN, { { "dfd", 0 }, { "filename", 1 } }, TML_FILE_PATH, .number = 437,
	  .hides_flags = true },

	{ "socket", TML_ACT_SOCKET, { { 0 }, { "family", 0 }, { "type", 1 } }, .kind = TML_FILE_SOCKET },
	{ "socketpair", TML_ACT_SOCKET, { { 0 }, { "family", 0 }, { "type", 1 } }, TML_FILE_SOCKET,
	  .pair = "socket" },
	ON_FD("connect", TML_ACT_CONNECT),
	{ "accept", TML_ACT_ACCEPT, { FD }, .kind = TML_FILE_SOCKET },
	{ "accept4", TML_ACT_ACCEPT, { FD, { 0 }, { "flags", 3 } }, .kind = TML_FILE_SOCKET },

	{ "pipe", TML_ACT_MAKE, .kind = TML_FILE_PIPE, .made = "pipe", .pair = "fildes" },
	{ "pipe2", TML_ACT_MAKE, .arguments[TML_ARG_FLAGS] = { "flags", 1 }, TML_FILE_PIPE,
	  .made = "pipe", .pair = "fildes" },
	MAKES("eventfd", "anon_inode:[eventfd]", { 0 }),
	MAKES("eventfd2", "anon_inode:[eventfd]", { "flags", 1 }),
	MAKES("inotify_init", "anon_inode:inotify", { 0 }),
	MAKES("inotify_init1", "anon_inode:inotify", { "flags", 0 }),
	{ "memfd_create", TML_ACT_MAKE, .kind = TML_FILE_OTHER, .made = "memfd",
	  .hides_flags = true },
	MAKES("signalfd", "anon_inode:[signalfd]", { 0 }),
	MAKES("signalfd4", "anon_inode:[signalfd]", { "flags", 3 }),
	MAKES("timerfd_create", "anon_inode:[timerfd]", { "flags", 1 }),
	{ 0 },
};
// clang-format on
