/** The system calls that act on a file or a futex, or that make or close a descriptor. */
#pragma once

#include "kernel/descriptors.h"

enum tml_call_action {
	TML_ACT_USE, /**< It names a descriptor, and may block on it. */
	TML_ACT_READ,
	TML_ACT_WRITE,
	TML_ACT_MESSAGES_IN, /**< Like READ, but it returns no count of bytes. */
	TML_ACT_MESSAGES_OUT,
	TML_ACT_COPY, /**< It reads FD, and writes OTHER. */
	TML_ACT_SYNC,
	TML_ACT_FUTEX, /**< FD is its address, OTHER its operation, and FLAGS its value. */
	TML_ACT_CONNECT,
	TML_ACT_CLOSE,
	TML_ACT_CLOSE_RANGE, /**< From FD to OTHER. */
	TML_ACT_CLONE,	     /**< FLAGS says what the child shares. */
	// What those below do depends on what they return.
	TML_ACT_EXEC,
	TML_ACT_UNSHARE,
	TML_ACT_OPEN,	/**< OTHER is a path, which may be relative to FD. */
	TML_ACT_SOCKET, /**< OTHER is its family, and FLAGS its type. */
	TML_ACT_ACCEPT,
	TML_ACT_MAKE, /**< Any other kind of descriptor. */
	TML_ACT_DUP,
	TML_ACT_FCNTL, /**< OTHER is its command, and FLAGS that command's argument. */
};

enum tml_call_argument {
	TML_ARG_FD,
	TML_ARG_OTHER,
	TML_ARG_FLAGS,
	TML_ARG_COUNT,
};

struct tml_call_shape {
	const char *name;
	enum tml_call_action action;
	/** Tracers give an argument by its name, or in an array. One with no name is absent. */
	struct {
		const char *name;
		unsigned position;
	} arguments[TML_ARG_COUNT];
	enum tml_file_kind kind; /**< Of what it makes. */
	/** Since Linux 5.1, new calls have one number everywhere. LTTng may know only that. */
	uint16_t number;
	/** Whether it closes on exec is not in FLAGS, so what it makes is forgotten then. */
	bool hides_flags;
	const char *made; /**< What to call that. */
	const char *pair; /**< The field of its exit that has two descriptors, or NULL. */
};

/** The last has no name. */
extern const struct tml_call_shape tml_call_shapes[];

/** A descriptor, and what it stood for when a call began. */
struct tml_descriptor {
	int32_t fd; /**< Negative if it is not known. */
	struct tml_open_file file;
};

/** What a call was given. */
struct tml_object {
	const struct tml_call_shape *shape;
	uint32_t call;			   /**< The thread's. */
	uint64_t hole_edges;		   /**< The machine's, at the entry. */
	uint64_t arguments[TML_ARG_COUNT]; /**< 0 where absent. */
	struct tml_descriptor descriptor;  /**< Of TML_ARG_FD; for an open, the path. */
	struct tml_descriptor target;	   /**< Of TML_ACT_COPY. */
};
