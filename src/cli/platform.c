#include "cli/platform.h"

#include "base/suggest.h"

struct tml_platform_opts tml_session_platform_opts(const struct tml_session *session)
{
	const struct tml_args *args = session->args;
	return (struct tml_platform_opts){
		.sysfs = tml_args_get(args, TML_FLAG_SYSFS),
		.cpuid = tml_args_get(args, TML_FLAG_CPUID),
		.perfmon = tml_args_get(args, TML_FLAG_PERFMON),
		.catalogs = args->values[TML_FLAG_CATALOG].data,
		.catalog_count = args->values[TML_FLAG_CATALOG].count,
		.monitor = &session->options.monitor,
	};
}

const char *const tml_dialect_names[] = {
	[TML_DIALECT_PERF] = "perf",
	[TML_DIALECT_TELEGRAF] = "telegraf",
	[TML_DIALECT_PERFMON] = "perfmon",
	NULL,
};

struct tml_error *tml_session_resolve_opts(const struct tml_session *session,
					   struct tml_resolve_opts *ret)
{
	*ret = (struct tml_resolve_opts){ 0 };
	const char *name = tml_args_get(session->args, TML_FLAG_DIALECT);
	if (!name)
		return NULL;
	struct tml_suggestion suggestion = { .typed = name };
	for (; tml_dialect_names[ret->dialect]; ret->dialect++) {
		if (strcmp(tml_dialect_names[ret->dialect], name) == 0)
			return NULL;
		tml_suggestion_offer(&suggestion, tml_dialect_names[ret->dialect]);
	}
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "there is no dialect '%s'", name);
	return tml_suggestion_add(&suggestion, err, "use perf, telegraf or perfmon");
}
