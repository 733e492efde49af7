/** What a trace.dat says that thread ids and kernel addresses stand for. */
#pragma once

#include "base/intern.h"
#include "read/ftrace/header.h"
#include "symbols/listing.h"

/** A zeroed one knows no name. */
struct tml_dat_names {
	struct tml_intern texts;
	struct tml_map threads, strings; /**< To ids in `texts`. */
	struct tml_listing symbols;
};

/** Loads one of the sections TML_DAT_CMDLINES, TML_DAT_PRINTK and TML_DAT_KALLSYMS, if present. */
struct tml_error *tml_dat_names_load(struct tml_dat_names *names,
				     const struct tml_dat_header *header,
				     enum tml_dat_option section);

/** The name that the thread had last, or the empty text. The list leaves out the idle task. */
static inline struct tml_text tml_dat_thread_name(const struct tml_dat_names *names, uint64_t tid)
{
	if (!tid)
		return tml_text_of("<idle>");
	return tml_intern_text(&names->texts, (uint32_t)tml_map_get(&names->threads, tid));
}

/** The function or string at @p address, by the @p section that lists such things; or NULL. */
const char *tml_dat_address_name(const struct tml_dat_names *names, enum tml_dat_option section,
				 uint64_t address);

void tml_dat_names_deinit(struct tml_dat_names *names);
