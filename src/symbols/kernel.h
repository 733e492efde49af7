/** The symbols of the kernel that a recording was made on. */
#pragma once

#include "model/options.h"
#include "symbols/build_id.h"
#include "symbols/listing.h"

#define TML_KERNEL_MODULE "[kernel.kallsyms]"

/** What a recording says of its kernel. Zero is unknown. */
struct tml_kernel_facts {
	struct tml_build_id id;
	const char *release, *host; /**< As uname() gives them. */
	/** A symbol, such as "_text", and where it was in that boot. */
	const char *anchor;
	uint64_t anchor_address;
};

/** A zeroed one has no symbols. */
struct tml_kernel {
	struct tml_listing listing;
	uint64_t shift; /**< From a recorded address to a listed one. */
};

struct tml_build_id tml_kernel_running_id(void);

/** @p ret is zeroed. It gets no symbols if the running kernel hides them. */
struct tml_error *tml_kernel_list_running(struct tml_listing *ret);

/** Goes by the build ID; or, with neither that nor a symfs, by the release and the host. */
bool tml_kernel_is_running(const struct tml_kernel_facts *facts, const struct tml_options *options);

/** It is an error if the user's kallsyms is of no use, but not if there is none to be found. */
struct tml_error *tml_kernel_init(struct tml_kernel *kernel, const struct tml_kernel_facts *facts,
				  const struct tml_options *options);

/**
 * The function at @p address, which is empty if it is unknown.
 * @param module The path or bracketed name of the loadable module there, or NULL.
 */
struct tml_text tml_kernel_find(const struct tml_kernel *kernel, uint64_t address,
				const char *module);
