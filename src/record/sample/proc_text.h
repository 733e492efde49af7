/** The text of a process's files in /proc. A function is false if the text is not for it. */
#pragma once

#include "record/sample/record.h"

enum {
	TML_THREAD_NAME_SIZE = 16
};

struct tml_thread_stat {
	char name[TML_THREAD_NAME_SIZE];
	int32_t parent_pid;
	int64_t born_ns; /**< Since boot. */
};

/** @p text is all of `stat`, which tells time in ticks of @p tick_ns. */
bool tml_proc_parse_stat(const char *text, int64_t tick_ns, struct tml_thread_stat *ret);

/** For the line of `timens_offsets` that is about CLOCK_MONOTONIC. */
bool tml_proc_parse_clock_lead(const char *line, int64_t *ret_ns);

/** For the line of `status` that has the PID in each namespace. Gives the innermost. */
bool tml_proc_parse_own_pid(const char *line, int32_t *ret);

/** For a line of `maps` that is about code. Leaves the PID 0. The path lives as @p line does. */
bool tml_proc_parse_code_mapping(const char *line, struct tml_mapping_record *ret);
