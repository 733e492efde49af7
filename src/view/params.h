/** The arguments of a request. Whatever is wrong with one is TML_ERROR_USAGE. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "model/options.h"
#include "model/request.h"

enum {
	TML_MAX_PARAMS = 256
};

struct tml_param {
	const char *name, *value;
};

/** A zeroed one is empty. All that it yields lives as long as it does. */
struct tml_params {
	TML_VEC(struct tml_param) list;
	struct tml_arena arena; /**< A route may use it too. */
};

/** Copies both texts, which are already decoded. An empty @p value counts as not given. */
struct tml_error *tml_params_add(struct tml_params *params, struct tml_text name,
				 struct tml_text value);

void tml_params_deinit(struct tml_params *params);

/** Returns the first value of @p name, or NULL. */
const char *tml_params_get(const struct tml_params *params, const char *name);

/** The same for one that must be there. */
struct tml_error *tml_params_need(const struct tml_params *params, const char *name,
				  const char **ret);

/** Every value of @p name, which may repeat. */
struct tml_error *tml_params_all(struct tml_params *params, const char *name,
				 struct tml_strings *ret);

/** The parts, between commas, of the first value of @p name; at most @p most of them. */
struct tml_error *tml_params_list(struct tml_params *params, const char *name, size_t most,
				  struct tml_strings *ret);

/** A decimal from @p least to @p most. Leaves @p ret alone if it is not given. */
struct tml_error *tml_params_int(const struct tml_params *params, const char *name, int64_t least,
				 int64_t most, int64_t *ret);

/**
 * Whole nanoseconds from @p origin_ns, as a time on the input's clock. Leaves @p ret alone if it is
 * not given.
 */
struct tml_error *tml_params_time(const struct tml_params *params, const char *name,
				  int64_t origin_ns, int64_t *ret);

/** `begin` and `end` as such times. One that is not given is as in TML_ALL_TIME. Never empty. */
struct tml_error *tml_params_range(const struct tml_params *params, int64_t origin_ns,
				   struct tml_range *ret);
