/** Code that a process compiled as it ran, and listed in /tmp/perf-PID.map. */
#pragma once

#include "model/options.h"
#include "symbols/listing.h"
#include "symbols/namer.h"

/** The module of all such code but scripts, so that a function is the same in every process. */
#define TML_JIT_MODULE "[jit]"

/** Reads the map that was at @p recorded_path. If there is none, @p ret stays empty. */
struct tml_error *tml_jit_load(const struct tml_options *options, const char *recorded_path,
			       struct tml_listing *ret);

/** Whether @p path is the kernel's name for memory with no file, where such code may be. */
bool tml_jit_is_anonymous(const char *path);

/** Whether @p path is one of the files that 'perf inject --jit' makes, one for each function. */
bool tml_jit_is_image(const char *path);

/** The function that a map calls @p name. All the tiers of a V8 function are the same one. */
struct tml_function tml_jit_function(struct tml_namer *namer, const char *name);
