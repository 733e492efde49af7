/** Locations as frames. */
#pragma once

#include "read/pprof/file.h"

/** The frames of a location, from the outermost to the innermost that was inlined into it. */
struct tml_pprof_site {
	size_t first, count;
	bool is_unnamed;
};

/** A zeroed one is empty. */
struct tml_pprof_sites {
	TML_VEC(struct tml_pprof_site) list; /**< In the order of the file's locations. */
	TML_VEC(uint32_t) frames;
};

struct tml_error *tml_pprof_resolve(struct tml_pprof_file *file, struct tml_pprof_sites *ret);

void tml_pprof_sites_deinit(struct tml_pprof_sites *sites);
