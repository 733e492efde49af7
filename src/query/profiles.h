/** Finding the profiles in an input, and reading them into one source. */
#pragma once

#include "model/format.h"
#include "model/source.h"

/**
 * Each of @p paths, from which @p input was listed, is a run; or the only one is a file of events.
 * @param[out] ret NULL if one of them holds no profile. Its index is then in @p ret_barren.
 */
struct tml_error *tml_profiles_open(const struct tml_input *input, struct tml_strings paths,
				    const struct tml_options *options, struct tml_source **ret,
				    size_t *ret_barren);

/** Sets the `profile` of a source that has samples among its events. For any other it is a no-op.
 */
struct tml_error *tml_source_load_samples(struct tml_source *source);

/** The same for a caller that also scans the events, which warns of what the tracer lost. */
struct tml_error *tml_source_load_samples_too(struct tml_source *source);

/** The same as the first, but a source with no sampled stacks is TML_ERROR_MISSING. */
struct tml_error *tml_source_load_stacks(struct tml_source *source);

/** Loads the readings of energy meters: into the `profile` if there are samples, else `energy`. */
struct tml_error *tml_source_load_energy(struct tml_source *source);
