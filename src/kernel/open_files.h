/**
 * Which threads have which descriptors: from the state dump, and through fork, exec and exit. It
 * forgets whatever a missing event could have changed.
 */
#pragma once

#include "kernel/call_shapes.h"
#include "kernel/machine.h"

/** The traced kernel's numbers, which need not be this machine's. */
enum {
	TML_LINUX_O_CLOEXEC = 02000000,
	TML_LINUX_CLONE_FILES = 0x400,
};

/** Start from a zeroed one. It must not move. A lack of memory becomes the machine's error. */
struct tml_open_files {
	struct tml_machine *machine;
	bool has_closes; /**< Set it if they are traced. Without them, nothing is remembered. */
	struct tml_intern names; /**< Of files. */

	struct tml_descriptors descriptors;
	uint64_t hole_edges; /**< The machine's, when `descriptors` was last emptied. */
	struct tml_map
		strays; /**< The set of threads that have descriptors and no known process. */
	struct tml_map table_owners; /**< By the dump's address of a table. */
	bool is_in_dump;
	struct tml_map first_owners; /**< By table, while it is dumped. */
};

/** Call it before the machine's scan is opened. */
struct tml_error *tml_open_files_attach(struct tml_open_files *self, struct tml_machine *machine,
					const struct tml_source *source);

void tml_open_files_deinit(struct tml_open_files *self);

/** Returns 0 for an empty @p name. */
uint32_t tml_open_files_intern(struct tml_open_files *self, struct tml_text name);

struct tml_descriptor tml_open_files_get(struct tml_open_files *self,
					 const struct tml_thread *thread, int32_t fd);

void tml_open_files_set(struct tml_open_files *self, const struct tml_thread *thread, int32_t fd,
			struct tml_open_file file);

/** @p thread is NULL if it is not known. */
void tml_open_files_close(struct tml_open_files *self, const struct tml_thread *thread, int32_t fd);

void tml_open_files_close_range(struct tml_open_files *self, const struct tml_thread *thread,
				uint32_t first, uint32_t last);

/** Gives @p thread a copy of its table, which it shares with no other. */
void tml_open_files_unshare(struct tml_open_files *self, const struct tml_thread *thread);

/** An exec has succeeded. To be told twice of it does no harm. */
void tml_open_files_exec(struct tml_open_files *self, int32_t pid, int32_t caller_tid);

/** What a dump calls the table of @p thread. */
int64_t tml_open_files_address(struct tml_open_files *self, const struct tml_thread *thread);

/** Tells of the tables that the machine's threads use. */
void tml_open_files_dump(struct tml_open_files *self, struct tml_record_sink sink);
